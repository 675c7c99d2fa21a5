/* Windows only: the program has no Direct3D 9 renderer, so `doctor` makes a device just for its round trip.
 */
#ifndef FSC_DOCTOR_H
#define FSC_DOCTOR_H

typedef struct {
    void *device;  /* an IDirect3DDevice9Ex, or NULL */
    void *context; /* a CUDA context made for it and left current, or NULL */
} d3d9_pair;

d3d9_pair doctor_make_d3d9(void);
void doctor_release_d3d9(d3d9_pair pair);

#endif
