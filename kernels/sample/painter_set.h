/* Runs the kernels of painters.h. */
#ifndef FSC_PAINTER_SET_H
#define FSC_PAINTER_SET_H

#include "device/device.h"
#include "painters.h"

#define PAINTER_ID(name, job_type, independent) PAINT_##name,
typedef enum { FSC_EACH_PAINTER(PAINTER_ID) PAINTERS } painter_id;

extern const kernel painters[PAINTERS]; /* their names and CPU code */

/* Zeroed but for the device. It loads a kernel when it first needs it, so plain pictures pay for none. */
typedef struct {
    const device *device;
    cu_module module;
    kernel kernels[PAINTERS];
} painter_set;

/* In the device's stream. */
fsc_status painter_run(painter_set *s, painter_id id, const void *job, int first, int count);
void painter_set_close(painter_set *s);

#endif
