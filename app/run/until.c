#include "until.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *until_read(reading *r, condition_list *list)
{
    if (list->count == MOST_CONDITIONS) {
        TEXT_SET(r->expected, "at most %d conditions", MOST_CONDITIONS);
        return r->expected;
    }
    condition *c = &list->items[list->count];
    const char *name = r->text + strspn(r->text, " "), *end = name + strspn(name, NAME_CHARACTERS);
    const char *sign = end + strspn(end, " ");
    if (end == name || (*sign != '<' && *sign != '>'))
        return "NAME<VALUE or NAME>VALUE, in quotes for the shell, such as 'residual<1e-6'";
    *c = (condition){.above = *sign == '>', .or_equal = sign[1] == '='};
    const char *value = sign + 1 + c->or_equal;
    if (!parse_number(value + strspn(value, " "), &c->limit))
        return "a finite number after the sign, such as 'residual<1e-6'";
    TEXT_SET(c->text, "%s", r->text);
    TEXT_SET(c->name, "%.*s", (int)(end - name), name);
    list->count++;
    return NULL;
}

fsc_status until_check(const condition_list *list, const simulation *s, failure *why)
{
    const equation *e = simulation_describe(s).equation;
    for (const condition *c = list->items; c < list->items + list->count; c++)
        if (strcmp(c->name, "step") != 0 && equation_find_measure(&e->info, c->name) < 0)
            return FAIL(why, FSC_ERROR_ARGUMENT, "--until '%s': %s has no MEASURE or PROBE '%s'; it has %s",
                        c->text, e->name, c->name, equation_list_measures(&e->info).text);
    return FSC_OK;
}

/* NaN for a measure that a reload has taken away. */
static double value_of(const condition *c, const simulation *s)
{
    const simulation_info now = simulation_describe(s);
    const int measure = equation_find_measure(&now.equation->info, c->name);
    return measure >= 0 ? now.measures[measure] : strcmp(c->name, "step") == 0 ? (double)now.field.step : NAN;
}

const condition *until_met(const condition_list *list, const simulation *s)
{
    for (const condition *c = list->items; c < list->items + list->count; c++) {
        const double value = value_of(c, s);
        if ((c->above ? value > c->limit : value < c->limit) || (c->or_equal && value == c->limit))
            return c;
    }
    return NULL;
}

bool until_sees_only_nan(const condition_list *list, const simulation *s)
{
    bool only = true;
    for (const condition *c = list->items; c < list->items + list->count; c++)
        only = only && isnan(value_of(c, s));
    return only;
}
