/* The calls into HDF5 1.10.2 or later, and its errors. Callers take turns. */
#ifndef FSC_HDF5_LIBRARY_H
#define FSC_HDF5_LIBRARY_H

#include "reader_library.h"

#include <stddef.h>
#include <stdint.h>

typedef int64_t hid;

typedef struct {
    hid error_class, major, minor;
    unsigned line;
    const char *function, *file, *text;
} hdf5_error;

typedef int (*hdf5_printer)(hid, void *);

#define HDF5_FUNCTIONS(X)                                                                                    \
    X(int, H5open, (void))                                                                                   \
    X(int, H5Eget_auto2, (hid, hdf5_printer *, void **))                                                     \
    X(int, H5Eset_auto2, (hid, hdf5_printer, void *))                                                        \
    X(int, H5Ewalk2, (hid, int, int (*)(unsigned, const hdf5_error *, void *), void *))                      \
    X(hid, H5Fopen, (const char *, unsigned, hid))                                                           \
    X(int, H5Lvisit, (hid, int, int, int (*)(hid, const char *, const void *, void *), void *))              \
    X(int, H5Aexists, (hid, const char *))                                                                   \
    X(hid, H5Dopen2, (hid, const char *, hid))                                                               \
    X(hid, H5Dget_space, (hid))                                                                              \
    X(hid, H5Dget_type, (hid))                                                                               \
    X(int, H5Dread, (hid, hid, hid, hid, hid, void *))                                                       \
    X(int, H5Sget_simple_extent_dims, (hid, uint64_t *, uint64_t *))                                         \
    X(int, H5Sselect_hyperslab,                                                                              \
      (hid, int, const uint64_t *, const uint64_t *, const uint64_t *, const uint64_t *))                    \
    X(hid, H5Screate_simple, (int, const uint64_t *, const uint64_t *))                                      \
    X(hid, H5Tget_native_type, (hid, int))                                                                   \
    X(int, H5Tget_class, (hid))                                                                              \
    X(int, H5Tget_nmembers, (hid))                                                                           \
    X(int, H5Tget_member_index, (hid, const char *))                                                         \
    X(hid, H5Tget_member_type, (hid, unsigned))                                                              \
    X(int, H5Tget_sign, (hid))                                                                               \
    X(size_t, H5Tget_size, (hid))                                                                            \
    X(int, H5Aexists_by_name, (hid, const char *, const char *, hid))                                        \
    X(hid, H5Aopen, (hid, const char *, hid))                                                                \
    X(hid, H5Aget_type, (hid))                                                                               \
    X(uint64_t, H5Aget_storage_size, (hid))                                                                  \
    X(int, H5Aread, (hid, hid, void *))                                                                      \
    X(int, H5Tis_variable_str, (hid))                                                                        \
    X(hid, H5Iget_file_id, (hid))                                                                            \
    X(ptrdiff_t, H5Fget_name, (hid, char *, size_t))                                                         \
    X(hid, H5Dget_create_plist, (hid))                                                                       \
    X(hid, H5Dget_access_plist, (hid))                                                                       \
    X(int64_t, H5Sget_select_npoints, (hid))                                                                 \
    X(int, H5Pget_external_count, (hid))                                                                     \
    X(int, H5Pget_external, (hid, unsigned, size_t, char *, int64_t *, uint64_t *))                          \
    X(ptrdiff_t, H5Pget_efile_prefix, (hid, char *, size_t))                                                 \
    X(int, H5Pget_virtual_count, (hid, size_t *))                                                            \
    X(hid, H5Pget_virtual_srcspace, (hid, size_t))                                                           \
    X(int, H5Sget_select_type, (hid))                                                                        \
    X(int, H5Sget_select_bounds, (hid, uint64_t *, uint64_t *))                                              \
    X(hid, H5Pget_virtual_vspace, (hid, size_t))                                                             \
    X(ptrdiff_t, H5Pget_virtual_filename, (hid, size_t, char *, size_t))                                     \
    X(ptrdiff_t, H5Pget_virtual_dsetname, (hid, size_t, char *, size_t))                                     \
    X(ptrdiff_t, H5Pget_virtual_prefix, (hid, char *, size_t))                                               \
    X(int, H5Idec_ref, (hid))

typedef struct {
    HDF5_FUNCTIONS(LIBRARY_MEMBER)
} hdf5_functions;

extern hdf5_functions hdf5; /* filled in by the first visit */

/* While it lasts, HDF5 prints no errors. */
typedef struct {
    hdf5_printer printer; /* which a host may have set */
    void *printer_data;
    hid file; /* negative if it could not be opened */
} hdf5_visit;

fsc_status hdf5_begin_visit(const char *path, hdf5_visit *v, failure *why);
void hdf5_end_visit(const hdf5_visit *v);
void hdf5_release(const hid *ids, size_t count); /* passes over those that are not positive */

/* These two come straight after the call that failed. */
fsc_status hdf5_refuse(const char *name, failure *why);
bool hdf5_is_unreadable(void); /* there is a dataset of that name, which is damaged, or too new */

#endif
