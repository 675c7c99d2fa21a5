#include "element.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>

#define ROW(constant, name, kind, bytes) {name, kind, bytes},
const element_type element_types[FSC_TYPES] = {FSC_EACH_TYPE(ROW)};

number element_of_key(int type, unsigned long long key)
{
    if (element_types[type].kind == 'u')
        return (number)key;
    if (element_types[type].kind == 'i')
        return (number)(long long)(key ^ FSC_TOP_BIT);
    const unsigned long long bits = key & FSC_TOP_BIT ? key ^ FSC_TOP_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

number element_value(int type, const void *at)
{
    return fsc_is_wide(type) ? element_of_key(type, fsc_wide_key(type, at)) : fsc_narrow_element(type, at);
}

number_text element_format(int type, number value)
{
    const bool wide = fsc_is_wide(type);
    number_text out = {"nan"}; /* without the sign that printf may give it */
    if (isnan(value))
        return out;
    if (wide && type != FSC_F64 && value == floorl(value) && fabsl(value) < 1e20L) {
        TEXT_SET(out.text, "%.0Lf", value);
        return out;
    }
    for (int digits = wide ? 15 : 7; digits <= (wide ? 17 : 9); digits++) {
        TEXT_SET(out.text, "%.*Lg", digits, value);
        if (wide ? text_to_double(out.text, NULL) == (double)value : text_to_float(out.text) == (float)value)
            break;
    }
    return out;
}
