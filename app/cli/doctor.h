/* Windows only: the program has no Direct3D 9 renderer, so `doctor` makes a device just for its round trip.
 */
#ifndef FSC_DOCTOR_H
#define FSC_DOCTOR_H

void *doctor_make_d3d9(void); /* an IDirect3DDevice9Ex, or NULL */
void doctor_release_d3d9(void *device);

#endif
