#include "painter_set.h"

#define LOOP(name, job_type, independent)                                                                    \
    static void name##_on_cpu(const void *job, const void *range)                                            \
    {                                                                                                        \
        const fsc_items items = *(const fsc_items *)range;                                                   \
        const int threads = (independent) ? cpu_threads_for(4.0 * items.count) : 1;                          \
        _Pragma("omp parallel for schedule(dynamic, 4096) num_threads(threads)") for (int i = 0;             \
                                                                                      i < items.count; i++)  \
            fsc_##name(job, items.first + i);                                                                \
    }
FSC_EACH_PAINTER(LOOP)

#define ROW(name, job_type, independent) {"fsc_each_" #name, name##_on_cpu},
const kernel painters[PAINTERS] = {FSC_EACH_PAINTER(ROW)};

fsc_status painter_run(painter_set *s, painter_id id, const void *job, int first, int count)
{
    const fsc_items items = {first, count};
    kernel found;
    if (count <= 0)
        return FSC_OK;
    if (!s->module)
        TRY(device_load(s->device, "painters", &s->module));
    if (!s->kernels[id].name) {
        TRY(device_find(s->device, s->module, painters[id].name, painters[id].on_cpu, &found));
        s->kernels[id] = found;
    }
    return device_launch(s->device, s->kernels[id], shape_for_items((size_t)count), job, &items);
}

void painter_set_close(painter_set *s)
{
    if (s->module)
        device_wait(s->device);
    device_unload(s->device, &s->module);
}
