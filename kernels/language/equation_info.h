/* What a field file declares, and what was noticed while reading it. */
#ifndef FSC_EQUATION_INFO_H
#define FSC_EQUATION_INFO_H

#include "base/support.h"
#include "runtime/fsc_abi.h"

#define EQUATION_NAME_SIZE 32
#define EQUATION_MAX_SHOWS 16
#define EQUATION_MAX_MEASURES 32 /* with the probes */
#define EQUATION_MAX_CAUSES 8

/* A cell's planes are its channels, then its inputs, then its LETs. The quantities, which can be shown, are
 * the SHOWs and then the planes. Blocks are numbered as the quantities, then the measures, STEP and INIT. */
#define EQUATION_MAX_PLANES (FSC_MAX_CHANNELS + FSC_MAX_INPUTS + FSC_MAX_LETS)
#define EQUATION_MAX_BLOCKS (EQUATION_MAX_SHOWS + EQUATION_MAX_PLANES + EQUATION_MAX_MEASURES + 2)

typedef struct {
    char name[EQUATION_NAME_SIZE];
    float value, low, high;
    int line;
} equation_param;

/* What DEFAULT(key, value) may suggest. The values are spelt as on the command line. */
typedef enum {
    HINT_SIZE,
    HINT_STEPS_PER_FRAME,
    HINT_SHOW,
    HINT_VIEW,
    HINT_COLORMAP,
    HINT_RANGE,
    HINT_RELIEF,
    HINT_LEVEL,
    HINT_BOUNDARY,
    HINT_SCALE,
    HINT_ARROWS,
    HINT_TRACERS,
    HINT_TRACER_STEP,
    HINT_HEIGHT,
    HINT_MASK,
    HINT_COUNT
} equation_hint;
extern const char *const equation_hint_names[HINT_COUNT];

typedef struct {
    char name[EQUATION_NAME_SIZE];
    fsc_reduction reduction;
    int quantity; /* of a probe */
    int line;
} equation_measure;

/* How the stages follow each other. A set of LETs has a bit for each, in the order of the file. */
typedef struct {
    int reach;                           /* of the furthest AT, and at least 1 */
    int step_reach;                      /* of a whole step, through its stages */
    int order[FSC_MAX_LETS];             /* each LET comes after those that it uses */
    int margins[FSC_MAX_LETS];           /* how far round a cell one step needs each */
    uint64_t needs[EQUATION_MAX_BLOCKS]; /* the LETs behind each block or plane */
    int columns;                         /* that one lane of a fused kernel owns */
    int deepest;                         /* the most steps that such a kernel may hold; 0 for none */
    /* In 3D: the threads of a block, the rows that each owns, and the vectors of shared memory that each has
     * for a step. */
    int threads, rows, ring_rows;
} equation_plan;

/* From DEFAULT(quantity.key, value). */
#define EQUATION_MAX_OWN_HINTS 64
typedef struct {
    char quantity[EQUATION_NAME_SIZE], key[16], value[48];
    int line;
} equation_own_hint;

/* A mistake that one compiler or both will refuse, in plainer words than theirs. */
typedef struct {
    int line, use_line; /* as in a token */
    char text[200];
} equation_cause;

typedef struct {
    char summary[160]; /* the first line of an opening comment */
    int channel_count, input_count, let_count, param_count, show_count, measure_count;
    bool is_3d, has_init, has_brush;
    uint64_t set_by_init; /* a bit for each input */
    char channels[FSC_MAX_CHANNELS][EQUATION_NAME_SIZE];
    char inputs[FSC_MAX_INPUTS][EQUATION_NAME_SIZE], lets[FSC_MAX_LETS][EQUATION_NAME_SIZE];
    int channels_line, input_lines[FSC_MAX_INPUTS], let_lines[FSC_MAX_LETS];
    equation_measure measures[EQUATION_MAX_MEASURES];
    equation_plan plan;
    char shows[EQUATION_MAX_SHOWS][EQUATION_NAME_SIZE];
    equation_param params[FSC_MAX_PARAMS];
    char hints[HINT_COUNT][96]; /* "" where there is none */
    int hint_lines[HINT_COUNT];
    equation_own_hint own_hints[EQUATION_MAX_OWN_HINTS];
    int own_hint_count;
    char warnings[4096]; /* lines of "PATH:LINE: warning: ...", each ending in a newline */
    equation_cause causes[EQUATION_MAX_CAUSES];
    int cause_count;
} equation_info;

int equation_stored_count(const equation_info *info); /* the planes that are channels or inputs */
int equation_plane_count(const equation_info *info);
const char *equation_plane_name(const equation_info *info, int plane);
int equation_plane_line(const equation_info *info, int plane);
int equation_quantity_count(const equation_info *info);
const char *equation_quantity_name(const equation_info *info, int index);
int equation_let_block(const equation_info *info, int let);
int equation_step_block(const equation_info *info);
int equation_init_block(const equation_info *info); /* the last */

/* These give -1 if there is none. */
int equation_find_plane(const equation_info *info, const char *name);
int equation_find_quantity(const equation_info *info, const char *name);
int equation_find_measure(const equation_info *info, const char *name);
int equation_find_param(const equation_info *info, const char *name);

bool equation_same_storage(const equation_info *a, const equation_info *b); /* channels and inputs */

/* The names of quantities [first, end), or of all measures, for a message; "none" if there are none. */
typedef struct {
    char text[1200];
} name_list;
name_list equation_list_quantities(const equation_info *info, int first, int end);
name_list equation_list_measures(const equation_info *info);
name_list equation_list_params(const equation_info *info);

/* Adds a line to the warnings, unless it is there already or they are full. */
void equation_warn(equation_info *info, const char *path, int line, const char *format, ...) PRINTF_LIKE(4);
/* Drops those that hold only while nothing gives that channel its start. */
void equation_withdraw_warnings(equation_info *info, const char *channel);
#define UNLESS_GIVEN " (unless --init %.*s=FILE gives it)"
#define TOO_SMALL_FOR_FLOAT                                                                                  \
    "%.*s is too small for a float, which ends at 1.2e-38, and counts as 0; rescale the equation"
#define NAME_IS_A_MACRO "'%s' is declared on line %d, so it cannot be a macro too"
#define NAME_IS_TAKEN "the name '%s' already means something to the compiler; choose another"

#endif
