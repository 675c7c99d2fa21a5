/* An equation: its declarations and its compiled code, built in or from a user's file. */
#ifndef FSC_EQUATION_H
#define FSC_EQUATION_H

#include "translate.h"

typedef enum { CPU_BASELINE, CPU_AVX2, CPU_AVX512, CPU_LEVELS } cpu_level;
cpu_level cpu_best_level(void); /* FIELDSCOPE_CPU=baseline|avx2 lowers it */
const char *cpu_level_name(cpu_level level);

typedef struct {
    const char *name;
    const fsc_cpu_code *(*cpu[CPU_LEVELS])(void);
} builtin_field;
extern const builtin_field builtin_fields[]; /* ends with a NULL name */

/* The plain kernels compile in a moment and give the same values, so a reloaded equation runs on them until
 * its fused ones are ready. */
typedef enum { PART_PLAIN, PART_FUSED, EQUATION_PARTS } equation_part;

typedef struct {
    char name[128]; /* a built-in's, or the file's without folder and extension */
    char *path;
    char *program;
    uint64_t text_hash;
    equation_info info;
    bool builtin;
    const fsc_cpu_code *cpu;
    void *library;
    const void *image[EQUATION_PARTS];
} equation;

/* What to compile for. Zeroed is the CPU. */
typedef struct {
    int architecture, driver_version;
} equation_target;

bool equation_is_builtin(const char *name);
fsc_status equation_open_builtin(const char *name, equation **out, failure *why);
/* These two do not compile it. The second only names it by `path`. */
fsc_status equation_open_file(const char *path, equation **out, failure *why);
fsc_status equation_open_text(const char *path, const char *text, size_t length, equation **out,
                              failure *why);
void equation_close(equation *e); /* accepts NULL */
/* The hash of a file's text, as in equation.text_hash; 0 if it cannot be read just now. */
uint64_t equation_file_hash(const char *path);

/* Compiles one part, or takes it from the cache; on the CPU there is only one. FSC_ERROR_ARGUMENT is a
 * mistake in the file, and FSC_ERROR_UNAVAILABLE a missing compiler. Different equations may compile at the
 * same time. */
fsc_status equation_compile(equation *e, equation_target target, equation_part part, failure *why);
bool equation_is_compiled(const equation *e, equation_target target, equation_part part);
/* Moves a compiled part over from another copy of the same text. */
void equation_take_part(equation *e, equation *from, equation_part part);
/* An error at the line of that DEFAULT, unless `expected` is NULL. */
fsc_status equation_refuse_hint(const equation *e, equation_hint hint, const char *expected, failure *why);
/* Whether a field file can be compiled for that GPU, found by compiling a small kernel. */
fsc_status equation_try_nvrtc(equation_target target, failure *why);
#define NVRTC_CURE                                                                                           \
    "Install the CUDA toolkit, or NVIDIA's wheel: `FIELDSCOPE_TOOLKIT=wheels scripts/run` in a checkout, "   \
    "or `pip install nvidia-cuda-nvrtc-cu12` beside a fieldscope from pip."

#endif
