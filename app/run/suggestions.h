/* The look that a field file suggests. */
#ifndef FSC_SUGGESTIONS_H
#define FSC_SUGGESTIONS_H

#include "sim/simulation.h"
#include "view/look.h"

/* For one quantity; a mistake in any of them is an error. */
fsc_status suggestions_read(const equation *e, int quantity, look_choices *out, failure *why);
/* Changes a look for the quantity that is now shown, from that of the one `before`. */
void suggestions_follow(const simulation *s, int before, const look_choices *asked, look *l);

#endif
