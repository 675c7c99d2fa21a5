/* A running field: an equation, its state, and the engine that steps it. Failures are reported as
 * diagnostics. */
#ifndef FSC_FIELD_H
#define FSC_FIELD_H

#include "device/device.h"
#include "language/equation.h"

#define FIELD_MAX_SIDE 2000000000

typedef struct field field;

/* What may be changed between calls. */
typedef struct {
    float params[FSC_MAX_PARAMS];
    int shown; /* a quantity */
    unsigned seed;
    bool clamp;
    bool plain_only; /* step with the reference kernel: for tests and benchmarks */
} field_settings;

typedef struct {
    int width, height, channels; /* the height counts the rows of all layers */
    long long step;
    int fusion_depth; /* the most steps in one pass; 0 where there is only the plain kernel */
    int inputs;
    int layers; /* 0 in 2D */
} field_info;

/* A size is a width, a height and a depth, which is 0 in 2D. */
static inline long long size_rows(const int size[3])
{
    return (long long)size[1] * MAX(size[2], 1);
}

/* The memory that one plane takes; a double, because it may be beyond any machine. A field has two for each
 * channel and one for each input. One for each LET is added once they must be in memory. */
double field_plane_bytes(const int size[3]);
equation_target field_target(const device *d); /* what to compile an equation for */

/* The equation must be compiled for the device, and both must outlive the field. The parameters have their
 * defaults, and the state is not set yet. */
fsc_status field_open(field **out, const device *d, const equation *e, const int size[3]);
void field_close(field *f); /* accepts NULL */

field_info field_describe(const field *f);
field_settings field_get_settings(const field *f);
void field_set_settings(field *f, const field_settings *settings);
void field_set_step(field *f, long long step);

/* Swaps in an equation with the same channels and inputs, or picks up the fused part of the current one. The
 * state stays; so does the old equation's code if this fails. */
fsc_status field_use_equation(field *f, const equation *e);

/* These are asynchronous on the GPU. A start is made by clearing, writing the planes that are given, and
 * initialising the others, which lets INIT see those. Both sets have a bit for each channel and input. */
fsc_status field_clear(field *f, uint64_t kept);
fsc_status field_initialise(field *f, uint64_t given);
fsc_status field_reset(field *f); /* both, with nothing given */
/* FSC_ERROR_ARGUMENT, with nothing reported, if the equation crashed; the state is that of the step before.
 */
fsc_status field_advance(field *f, long long steps);
/* Paints along a segment, in cells of one layer. Without a BRUSH block, the channel that is shown moves
 * toward `ink`, or the first if no channel is. */
fsc_status field_paint(field *f, int layer, const double from[2], const double to[2], double radius,
                       float ink);
fsc_status field_write_cell(field *f, int x, int y, float value); /* of the first channel */
/* Moves the bytes that one step must, computes nothing, and leaves the state alone: a benchmark's ceiling. */
fsc_status field_copy_state(field *f);

bool field_has_crashed(const field *f);
/* FSC_ERROR_ARGUMENT, once, if the equation has crashed on the CPU since the last call. */
fsc_status field_take_crash(field *f, failure *why);
bool field_cell_reached_too_far(field *f, int x, int y); /* it is NaN because of an AT's offset */

/* Dense rows to and from the host. Rows are counted through the channels and then the inputs: plane *
 * height + y. */
fsc_status field_read(field *f, long long first_row, long long rows, float *to);
fsc_status field_write(field *f, long long first_row, long long rows, const float *from);
/* The shown quantity. Read row 0 first: that is when it is computed. */
fsc_status field_read_shown(field *f, long long first_row, long long rows, float *to);
/* The same from any plane of the device's that has the layout's width and pitch. */
fsc_status rows_read(const device *d, const fsc_pass *layout, const float *first, long long rows, float *to);

/* Waits, and gives each measure and probe in the file's order. A probe outside the field gives NaN and, if
 * `why` is not NULL, FSC_ERROR_ARGUMENT. */
fsc_status field_measure(field *f, double *values, failure *why);
fsc_status field_measure_one(field *f, int measure, double *value, failure *why);

/* Row 0 of any quantity in the device's memory, until the state changes. A SHOW is written to `room`, which
 * holds a plane; if that is NULL, it lasts only until the next call. */
fsc_status field_compute(field *f, int quantity, float *room, const float **plane);
bool field_needs_room(const field *f, int quantity); /* it is a SHOW */
long long field_pitch(const field *f);               /* floats from one row to the next */

/* The memory that holds the channels, or else the inputs. */
fsc_allocation field_storage(const field *f, bool inputs);
size_t field_storage_bytes(const field *f, bool inputs);
/* Moves them to `fresh`, which is as large, and which the field takes. The old memory is then the caller's.
 */
fsc_status field_move_storage(field *f, bool inputs, fsc_allocation fresh);

/* A row of a channel or input in the device's memory, until the state next changes. Rows are evenly spaced.
 */
const float *field_row(const field *f, int plane, int y);

/* Reduces a quantity. `on_cpu` is given the field and `g`, and field_shown_cells gives it that quantity. */
fsc_status field_gather(field *f, int quantity, launch_shape shape, const fsc_gather *g, cpu_kernel on_cpu);
/* Cells [x, x + count) of a row: in place unless they are a SHOW's, which go in `scratch`. */
const float *field_shown_cells(const field *f, int x, int y, int count, float *scratch);

#endif
