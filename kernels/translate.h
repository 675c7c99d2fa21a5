/* Reads a field file's declarations, and wraps its text into a program for either compiler. */
#ifndef FSC_TRANSLATE_H
#define FSC_TRANSLATE_H

#include "rule/fsc_abi.h"
#include "support.h"

#define RULE_NAME_SIZE 32
#define RULE_MAX_SHOWS 16
#define RULE_MAX_BYTES (1 << 20)
/* The file name that the compiler sees. No path then needs quoting, and a moved file stays cached. */
#define RULE_STAND_IN "fsc_user_field"

typedef struct {
    char name[RULE_NAME_SIZE];
    float value, low, high;
} rule_param;

/* What DEFAULT(key, value) may suggest. The values are spelt as on the command line. */
typedef enum {
    HINT_SIZE,
    HINT_STEPS_PER_FRAME,
    HINT_SHOW,
    HINT_VIEW,
    HINT_COLORMAP,
    HINT_RANGE,
    HINT_RELIEF,
    HINT_COUNT
} rule_hint;
extern const char *const rule_hint_names[HINT_COUNT];

typedef struct {
    char summary[160]; /* the first line of an opening comment */
    int channel_count, param_count, show_count;
    char channels[FSC_MAX_CHANNELS][RULE_NAME_SIZE];
    char shows[RULE_MAX_SHOWS][RULE_NAME_SIZE];
    rule_param params[FSC_MAX_PARAMS];
    char hints[HINT_COUNT][48]; /* "" where there is none */
    int hint_lines[HINT_COUNT];
} rule_info;

/* Errors name `path` and a line. Free *program. */
fsc_status translate_rule(const char *path, const char *text, size_t length, rule_info *info, char **program,
                          failure *why);

/* The quantities that can be shown are the SHOWs, then the channels. */
int rule_quantity_count(const rule_info *info);
const char *rule_quantity_name(const rule_info *info, int index);
int rule_find_quantity(const rule_info *info, const char *name); /* -1 if there is none */
int rule_find_param(const rule_info *info, const char *name);
bool rule_same_channels(const rule_info *a, const rule_info *b);

#endif
