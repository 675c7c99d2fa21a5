/* An array from a file, to look at a slice at a time; or a series of files, one at a time. Its slices are
 * also what a field starts from. */
#ifndef FSC_DATASET_H
#define FSC_DATASET_H

#include "io/data.h"
#include "io/npy.h"
#include "io/spec_list.h"
#include "sample/sampler.h"

typedef struct dataset dataset;

typedef struct {
    const char *name; /* the file's, without its folder */
    int width, height, slices, slice;
    float_loss loss; /* in a dump */
    bool is_series;
    int places, place; /* the files of a series, and otherwise the slices */
    const char *spec;  /* of the present file, in full */
    int components;
    bool is_complex, was_whole;
    const array_shape *stored;
} dataset_info;

/* `size` may be zero; if not, it must suit the file. `first`, which may be NULL, is the one whose index it
 * may share. It borrows the list, and touches no device. */
fsc_status dataset_load(const spec_list *files, const raw_layout *raw, const int size[3], data_kind kind,
                        const dataset *first, dataset **out, failure *why);
fsc_status dataset_choose_slice(dataset *d, long long slice,
                                failure *why); /* before the start; accepts UNSET */
/* The device must outlive the dataset. With an empty `why`, a failure has been reported as a diagnostic. */
fsc_status dataset_start(dataset *d, const device *on, failure *why);
void dataset_close(dataset *d); /* accepts NULL */

dataset_info dataset_describe(const dataset *d);
source dataset_source(const dataset *d, int component);
/* From now on that source is all the slices, as a 3D array; or the present one again. */
fsc_status dataset_show_all(dataset *d, bool all, failure *why);
/* A file that cannot be read, or is of another size, changes nothing. */
fsc_status dataset_move(dataset *d, int place, failure *why);
float_array dataset_all(const dataset *d);
float_array dataset_shown(const dataset *d);

source data_as_source(const data *d, long long slice); /* of float32, where it lies */

/* That an option agrees with the array that was read from `name`. `option` is what the message calls the
 * size. */
fsc_status check_slice(const data *d, long long slice, const char *name, failure *why);
fsc_status check_size(const data *d, const int size[3], const char *option, const char *name, failure *why);

#endif
