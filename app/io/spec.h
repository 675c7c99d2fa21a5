/* How an array in a file is named: PATH[:MEMBER][[INDEX]]. */
#ifndef FSC_SPEC_H
#define FSC_SPEC_H

#include "base/files.h"
#include "base/support.h"

/* The parts that are not there are empty. */
typedef struct {
    char path[OS_PATH_MAX], member[1024], index[256];
} spec_parts;

/* A file whose own name has a colon or brackets is taken whole. */
void spec_split(const char *spec, spec_parts *out);
bool spec_has_known_extension(const char *path);

#endif
