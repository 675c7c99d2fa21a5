/* Which of the instruction sets that equations are built for this processor runs. */
#include "equation.h"

#include <stdlib.h>
#include <string.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <windows.h>
#define HAS_AVX2 IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)
#define HAS_AVX512 IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE)
#elif defined(__x86_64__)
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define HAS_AVX512 (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"))
#else
#define HAS_AVX2 false
#define HAS_AVX512 false
#endif

const char *cpu_level_name(cpu_level level)
{
    static const char *const names[CPU_LEVELS] = {"baseline", "avx2", "avx512"};
    return names[level];
}

cpu_level cpu_best_level(void)
{
    const cpu_level best = !HAS_AVX2 ? CPU_BASELINE : HAS_AVX512 ? CPU_AVX512 : CPU_AVX2;
    const char *limit = getenv("FIELDSCOPE_CPU");
    for (cpu_level level = CPU_BASELINE; limit && level < best; level++)
        if (strcmp(limit, cpu_level_name(level)) == 0)
            return level;
    return best;
}
