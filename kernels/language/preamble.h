/* What goes before a field file's text: the macros that tell the runtime headers about the equation. */
#ifndef FSC_PREAMBLE_H
#define FSC_PREAMBLE_H

#include "stages.h"

/* Like snprintf, it returns the whole length even where `size` is too small or 0. */
size_t write_preamble(const equation_info *info, const preprocessed *seen, const outline *o,
                      const read_sets *reads, const row_windows *windows, char *out, size_t size);

#endif
