/* A field's rule: its declarations and its compiled code, built in or from a user's file. */
#ifndef FSC_RULE_H
#define FSC_RULE_H

#include "driver.h"
#include "guard.h"
#include "translate.h"

typedef enum { CPU_BASELINE, CPU_AVX2, CPU_AVX512, CPU_LEVELS } cpu_level;
cpu_level cpu_best_level(void); /* FIELDSCOPE_CPU=baseline|avx2 lowers it */
const char *cpu_level_name(cpu_level level);

typedef struct {
    const char *name;
    const fsc_cpu_rule *(*cpu[CPU_LEVELS])(void);
} builtin_field;
extern const builtin_field builtin_fields[]; /* ends with a NULL name */

/* The plain kernels compile in a moment and give the same values, so a reloaded rule runs on them until its
 * fused ones are ready. */
typedef enum { PART_PLAIN, PART_FUSED, RULE_PARTS } rule_part;

typedef struct {
    char name[128]; /* a built-in's, or the file's without folder and extension */
    char *path;
    char *program;
    uint64_t text_hash;
    rule_info info;
    bool builtin;
    const fsc_cpu_rule *cpu;
    void *library;
    guard *guard; /* for a file's CPU code; else NULL */
    const void *image[RULE_PARTS];
} rule;

/* What to compile for. Zeroed is the CPU. */
typedef struct {
    int architecture, driver_version;
} rule_target;

bool rule_is_builtin(const char *name);
fsc_status rule_open_builtin(const char *name, rule **out, failure *why);
fsc_status rule_open_file(const char *path, rule **out, failure *why); /* reads it, but does not compile it */
void rule_close(rule *r);                                              /* accepts NULL */
/* The hash of a file's text, as in rule.text_hash; 0 if it cannot be read just now. */
uint64_t rule_file_hash(const char *path);

/* Compiles one part, or takes it from the cache; on the CPU there is only one. FSC_ERROR_ARGUMENT is a
 * mistake in the file, and FSC_ERROR_UNAVAILABLE a missing compiler. Different rules may compile at the same
 * time. */
fsc_status rule_compile(rule *r, rule_target target, rule_part part, failure *why);
bool rule_has_nvrtc(int driver_version);

#endif
