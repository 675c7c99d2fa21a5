#ifndef FSC_LAUNCHING_H
#define FSC_LAUNCHING_H

#include <fieldscope/interop.h>

unsigned launching_count(void); /* of this thread's launches that have reached the driver */
/* Reports a grid or a block that no device allows, if it is one. It needs the layer's lock. */
bool launching_explain_shape(const fsc_launch_desc *shape);

#endif
