/* What the kernels of sampler.cu and the field's gather do, for the CPU and for arrays in host memory. */
#ifndef FSC_CPU_KERNELS_H
#define FSC_CPU_KERNELS_H

void gather_field_on_cpu(const void *field, const void *g);
void gather_array_on_cpu(const void *array, const void *g);
void convert_on_cpu(const void *array, const void *target);
void count_digits_on_cpu(const void *array, const void *counting);
void warp_on_cpu(const void *warp, const void *bins);
void find_detail_on_cpu(const void *mesh, const void *unused);
void write_vertices_on_cpu(const void *mesh, const void *unused);
void pick_on_cpu(const void *mesh, const void *ray);

#endif
