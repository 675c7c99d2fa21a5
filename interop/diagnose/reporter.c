#include "reporter.h"

#include <stdio.h>
#include <string.h>

const char *fsc_version(void)
{
    return FSC_VERSION_TEXT;
}

const char *fsc_status_name(fsc_status status)
{
    static const char *const names[] = {"ok",          "bad argument",  "misuse",
                                        "unavailable", "out of memory", "driver error",
                                        "device lost", "timeout",       "write failed"};
    return (size_t)status < COUNT(names) ? names[status] : "unknown status";
}

void fsc_diagnostic_format(const fsc_diagnostic *d, char *text, size_t size)
{
    if (!d || !text || size == 0)
        return;
    text_format(text, size, "fieldscope: %s [%s] ", d->severity == FSC_SEVERITY_WARNING ? "warning" : "error",
                d->rule);
    if (*d->label)
        text_append(text, size, "'%s': ", d->label);
    text_append(text, size, "%s\n", d->message);
    const char *const lines[][2] = {
        {"at", d->where}, {"earlier", d->earlier}, {"driver", d->driver_error}, {"fix", d->fix}};
    for (size_t i = 0; i < COUNT(lines); i++)
        if (*lines[i][1])
            text_append(text, size, "  %-8s%s\n", lines[i][0], lines[i][1]);
}

static fsc_status status_of(rule_id rule)
{
    switch (rule) {
    case RULE_BAD_ARGUMENT:
    case RULE_BAD_ARRAY:
    case RULE_WRONG_RESOURCE_KIND:
    case RULE_IMAGE_FORMAT:
        return FSC_ERROR_ARGUMENT;
    case RULE_OUT_OF_MEMORY:
        return FSC_ERROR_MEMORY;
    case RULE_ILLEGAL_ADDRESS:
    case RULE_KERNEL_FAULT:
    case RULE_DEVICE_LOST:
        return FSC_ERROR_LOST;
    case RULE_KERNEL_TIMEOUT:
        return FSC_ERROR_TIMEOUT;
    case RULE_DRIVER_ERROR:
        return FSC_ERROR_DRIVER;
    case RULE_UNAVAILABLE:
    case RULE_WRONG_DEVICE:
        return FSC_ERROR_UNAVAILABLE;
    case RULE_WRITE_FAILED:
        return FSC_ERROR_IO;
    default:
        return FSC_ERROR_MISUSE;
    }
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

rule_id diagnostic_rule(const fsc_diagnostic *d)
{
    return (rule_id)(fsc_rule_find(d->rule) - fsc_rule_at(0));
}

uint64_t diagnostic_key(const fsc_diagnostic *d)
{
    const rule_id rule = diagnostic_rule(d);
    uint64_t key = hash_bytes(hash_bytes(rule, d->where, strlen(d->where)), d->label, strlen(d->label));
    /* From bad-argument on, one rule can stand for different mistakes at one line, so a repeat must also have
     * the same message. */
    if (rule >= RULE_BAD_ARGUMENT)
        key = hash_bytes(key, d->message, strlen(d->message));
    /* Leaks are all found at the close, and differ in where they were made. */
    if (rule == RULE_LEAKED_ALLOCATION || rule == RULE_LEAKED_REGISTRATION)
        key = hash_bytes(key, d->earlier, strlen(d->earlier));
    return key;
}

void diagnostic_print(const fsc_diagnostic *d)
{
    char text[4096];
    if (d->count > 1)
        return;
    fsc_diagnostic_format(d, text, sizeof text);
    fputs(text, stderr);
    fflush(stderr); /* which Windows buffers when it is a file */
}

void place_copy(char *to, size_t size, const char *place)
{
    const size_t length = strlen(place);
    const char *end = length < size ? place : place + length - (size - sizeof "...");
    while (end != place && (*end & 0xC0) == 0x80) /* within a UTF-8 character */
        end++;
    text_format(to, size, "%s%s", end == place ? "" : "...", end);
}

static uint64_t count_occurrence(reporter *r, const fsc_diagnostic *d)
{
    const uint64_t key = diagnostic_key(d);
    for (size_t i = 0; i < r->distinct; i++)
        if (r->seen[i].key == key)
            return ++r->seen[i].count;
    size_t slot = r->distinct < COUNT(r->seen) ? r->distinct++ : COUNT(r->seen) - 1;
    r->seen[slot].key = key;
    r->seen[slot].rule = diagnostic_rule(d);
    place_copy(r->seen[slot].where, sizeof r->seen[slot].where, d->where);
    return r->seen[slot].count = 1;
}

void reporter_relay(void *user, const fsc_diagnostic *diagnostic)
{
    reporter *r = user;
    fsc_diagnostic counted = *diagnostic;
    counted.count = count_occurrence(r, diagnostic);
    if (r->callback)
        r->callback(r->user, &counted);
    else
        diagnostic_print(&counted);
}

fsc_status report(reporter *r, finding what, const char *format, ...)
{
    char message[1536];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(message, sizeof message, format, arguments);
    va_end(arguments);

    const fsc_rule *rule = fsc_rule_at(what.rule);
    fsc_diagnostic diagnostic = {.rule = rule->name,
                                 .severity = rule->severity,
                                 .message = message,
                                 .label = or_empty(what.label),
                                 .where = or_empty(what.where ? what.where : r->where),
                                 .earlier = or_empty(what.earlier),
                                 .driver_error = or_empty(what.driver_error),
                                 .fix = what.fix ? what.fix : rule->fix};
    reporter_relay(r, &diagnostic);
    return status_of(what.rule);
}

fsc_status report_failure(reporter *r, fsc_status status, const failure *why)
{
    rule_id rule = status == FSC_ERROR_ARGUMENT      ? RULE_BAD_ARGUMENT
                   : status == FSC_ERROR_MEMORY      ? RULE_OUT_OF_MEMORY
                   : status == FSC_ERROR_UNAVAILABLE ? RULE_UNAVAILABLE
                   : status == FSC_ERROR_IO          ? RULE_WRITE_FAILED
                                                     : RULE_DRIVER_ERROR;
    report(r, (finding){.rule = rule}, "%s", why->text);
    return status;
}

void reporter_print_repeats(const reporter *r)
{
    for (size_t i = 0; i < r->distinct; i++)
        if (r->seen[i].count > 1)
            fprintf(stderr, "fieldscope: [%s] at %s happened %llu times\n",
                    fsc_rule_at(r->seen[i].rule)->name, r->seen[i].where,
                    (unsigned long long)r->seen[i].count);
}
