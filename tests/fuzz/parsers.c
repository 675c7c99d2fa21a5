/* libFuzzer's entry to the parsers written here: .npy, field files and compiler logs, and, through a file,
 * .npz archives, checkpoints and PNGs. */
#include "io/checkpoint.h"
#include "io/data.h"
#include "language/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void as_file(const uint8_t *bytes, size_t count)
{
    char path[64];
    failure why;
    data array;
    checkpoint saved;
    const int file = memfd_create("input", 0);
    if (file < 0 || write(file, bytes, count) != (ssize_t)count)
        abort();
    TEXT_SET(path, "/proc/self/fd/%d", file);
    if (data_load(path, NULL, count % 2 ? AS_EXACT : AS_FLOAT32, &array, &why) == FSC_OK) {
        /* The last value must be there to read. */
        const size_t total = (size_t)array.slices * (size_t)array.height * (size_t)array.width;
        const volatile number last = element_value(array.type, data_element(&array, total - 1));
        (void)last;
        free(array.values);
    }
    data inputs;
    if (count > 0 && bytes[0] == 'P' && checkpoint_read(path, &saved, &array, &inputs, &why) == FSC_OK) {
        free(array.values);
        free(inputs.values);
    }
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    failure why;
    equation e = {.path = "fuzzed.field"};
    as_file(bytes, count);
    translate_equation(e.path, (const char *)bytes, count, &e.info, &e.program, &why);
    free(e.program);
    char *log = strndup((const char *)bytes, count);
    if (log)
        explain_log(&e, log, &why);
    free(log);
    return 0;
}
