/* Run an equation from your own program, with no window and no graphics context:
 *
 *     fsc_field *field = fsc_field_open(&(fsc_field_desc){.source = "cahn-hilliard"});
 *     double energy;
 *     fsc_field_step(field, 1000);
 *     fsc_field_measure(field, "energy", &energy);
 *     fsc_field_close(field);
 *
 * Zero is the default of every struct member. Any thread may make any call; those on one field take turns,
 * and each has finished its work on the GPU when it returns. A call that fails gives a diagnostic, and leaves
 * the field usable. A forked child cannot use its parent's fields.
 *
 * A field file is code that runs in your process. A crash in it on the CPU is a crash of your program.
 */
#ifndef FIELDSCOPE_FIELD_H
#define FIELDSCOPE_FIELD_H

#include <fieldscope/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles: once closed or returned they are refused, never followed. */
typedef struct fsc_field fsc_field;
typedef struct fsc_loan fsc_loan;

typedef enum fsc_boundary {
    FSC_BOUNDARY_DEFAULT = 0, /* the checkpoint's, the file's, or else periodic */
    FSC_BOUNDARY_PERIODIC,
    FSC_BOUNDARY_CLAMP
} fsc_boundary;

typedef enum fsc_compute { FSC_COMPUTE_AUTO = 0, FSC_COMPUTE_CUDA, FSC_COMPUTE_CPU } fsc_compute;

/* These two come in arrays, and so will never grow. */
typedef struct fsc_parameter {
    const char *name;
    double value;
} fsc_parameter;

/* The start of one channel or input, which INIT sees and leaves alone. */
typedef struct fsc_start {
    const char *name;
    const fsc_array *array; /* of any type and strides, in any memory; it is copied. Or else: */
    const char *file;       /* as the program takes it, such as X.npy, X.tif or X.h5:/path */
} fsc_start;

typedef struct fsc_field_desc {
    const char *source; /* a built-in field's name, or a .field file; may be NULL to resume a built-in one */
    int64_t width, height; /* those of the starts, the checkpoint or the file, or else 256 x 256 */
    fsc_boundary boundary;
    uint32_t seed;
    const fsc_parameter *parameters;
    size_t parameter_count;
    const fsc_start *starts;
    size_t start_count;
    const char *resume; /* a checkpoint, as the program's --checkpoint or fsc_field_save wrote it */
    fsc_compute compute;
    int device; /* FSC_DEVICE(ordinal); by default that of the caller's context */
    /* While this is nonzero, as a signal handler may make it, fsc_field_step ends early, within about a tenth
     * of a second. */
    const volatile int *stop;
    /* Called on the caller's thread, just before the call at fault returns. It may call anything here. */
    fsc_diagnostic_fn on_diagnostic;
    void *user;
    int64_t depth; /* with the width and the height, for a 3D field */
} fsc_field_desc;

/* Its strings last until the field is closed. */
typedef struct fsc_field_info {
    const char *name;
    int64_t width, height;
    int64_t steps; /* done so far */
    fsc_boundary boundary;
    uint32_t seed;
    fsc_compute compute;
    int device;           /* the CUDA ordinal, or -1 */
    int fusion_depth;     /* the most steps in one pass over memory; 0 if each stage takes a pass */
    const char *shown;    /* the quantity that the file shows first */
    const char *warnings; /* about the field file, a line each */
    int64_t depth;        /* 0 in 2D */
} fsc_field_info;

typedef enum fsc_names {
    FSC_NAMES_CHANNELS,
    FSC_NAMES_INPUTS,
    FSC_NAMES_QUANTITIES, /* all that can be borrowed: SHOWs, channels, inputs and LETs */
    FSC_NAMES_PARAMETERS,
    FSC_NAMES_MEASURES /* and probes */
} fsc_names;

/* Compiles the equation, and sets the state. Returns NULL after a diagnostic. */
#define fsc_field_open(...)                                                                                  \
    fsc_field_open_at((__VA_ARGS__), sizeof(fsc_field_desc), sizeof(fsc_array), FSC_HERE)
FSC_API fsc_field *fsc_field_open_at(const fsc_field_desc *desc, size_t desc_size, size_t array_size,
                                     const char *where);

/* Accepts NULL. Memory that is on loan is freed when it has been returned. */
FSC_API void fsc_field_close(fsc_field *field);

#define fsc_field_query(...) fsc_field_query_at(__VA_ARGS__, sizeof(fsc_field_info))
FSC_API fsc_status fsc_field_query_at(fsc_field *field, fsc_field_info *out, size_t out_size);

/* In the order of the file; NULL past the last. The string lasts until the field is closed. */
FSC_API const char *fsc_field_name(fsc_field *field, fsc_names kind, size_t index);

/* The bits do not depend on how steps are shared among calls. A blow-up is no failure: it is diagnosed as
 * `non-finite`, at the end of a call that makes it 256 steps or more since the last look. */
FSC_API fsc_status fsc_field_step(fsc_field *field, int64_t steps);

/* Goes back to step 0, from INIT and these starts. Inputs that have been given keep their values. */
#define fsc_field_reset(...) fsc_field_reset_at(__VA_ARGS__, sizeof(fsc_array), FSC_HERE)
FSC_API fsc_status fsc_field_reset_at(fsc_field *field, const fsc_start *starts, size_t count,
                                      size_t array_size, const char *where);

/* The value is rounded to a float, and must be within the parameter's range. */
FSC_API fsc_status fsc_field_set_parameter(fsc_field *field, const char *name, double value);
FSC_API fsc_status fsc_field_get_parameter(fsc_field *field, const char *name, double *value);

/* A MEASURE or a PROBE of the present state. It fails for a probe that lies outside the field. */
FSC_API fsc_status fsc_field_measure(fsc_field *field, const char *name, double *value);

/* Copies an array of the field's size into a channel or an input, after the work now in its stream. */
#define fsc_field_write(...) fsc_field_write_at(__VA_ARGS__, sizeof(fsc_array), FSC_HERE)
FSC_API fsc_status fsc_field_write_at(fsc_field *field, const char *name, const fsc_array *array,
                                      size_t array_size, const char *where);

/* Describes a quantity as it is now, in the field's own memory: floats, with rows that may be padded. With a
 * NULL name it is the one shown first. Returns NULL after a diagnostic.
 *
 * The array is valid until the loan is returned, whatever becomes of the field. A channel or an input is not
 * copied, so writing to it changes the field, until the field next changes any of its kind. The field then
 * moves to new memory, at the cost of one copy, and the array keeps its old values. Before it uses memory
 * that has been on loan, the field waits for all work on its device. */
#define fsc_field_borrow(...) fsc_field_borrow_at(__VA_ARGS__, sizeof(fsc_array))
FSC_API fsc_loan *fsc_field_borrow_at(fsc_field *field, const char *name, fsc_array *out, size_t array_size);

/* Copies it to the host as dense rows. It fails unless `count` is the number of its cells. */
FSC_API fsc_status fsc_loan_read(fsc_loan *loan, float *values, size_t count);
FSC_API void fsc_loan_return(fsc_loan *loan); /* accepts NULL */

/* Writes a checkpoint, whole or not at all. A file there that holds other work is kept under another name,
 * which goes into `kept_as` if that is not NULL; otherwise it gets "". A field that has blown up replaces no
 * file. */
FSC_API fsc_status fsc_field_save(fsc_field *field, const char *path, char *kept_as, size_t size);

#ifdef __cplusplus
}
#endif
#endif
