/* The largest picture that a browser may ask for. The vertex buffer is made to suit it, and so is registered
 * once. */
#ifndef FSC_SERVED_SIZE_H
#define FSC_SERVED_SIZE_H

enum { SERVED_MOST_PIXELS = 3840 * 2160, SERVED_MOST_SIDE = 8192 };

#endif
