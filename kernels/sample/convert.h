/* Copies an array of any type and strides into a field. */
#ifndef FSC_CONVERT_H
#define FSC_CONVERT_H

#include "sampler.h"

/* Zeroed but for the device. It loads its kernel when it first needs it. */
typedef struct {
    const device *device;
    cu_module module;
    kernel convert;
} converter;

/* The array has the field's size, and lies in host memory or the device's. It waits. */
fsc_status converter_write(converter *c, const source *from, field *to, int plane);
void converter_close(converter *c);

#endif
