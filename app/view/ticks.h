/* Round, distinct and true labels for a range of numbers. */
#ifndef FSC_TICKS_H
#define FSC_TICKS_H

#include "base/element.h"

#include <stdbool.h>
#include <stddef.h>

#define MOST_TICKS 8
#define TICK_CHARACTERS 10

typedef struct {
    double place; /* from 0 at the low end to 1 */
    number_text label;
} tick;

typedef struct {
    int count;
    tick at[MOST_TICKS];
    /* If the labels would be too long, they are counted from this; otherwise it is 0, and its label empty. */
    number base;
    number_text base_label;
    int last_digit;  /* the power of ten that the ticks are multiples of */
    bool in_decades; /* instead */
} tick_set;

/* From 1 to `most` ticks, which is 2 to MOST_TICKS. `low` must be below `high`. */
tick_set ticks_choose(number low, number high, int most);
/* Any other value in the ticks' manner, with two more digits where they fit. */
number_text ticks_label(const tick_set *ticks, number value);
/* With the base in front, for an axis that has no head to put that at. */
void ticks_label_whole(const tick_set *ticks, int index, char *text, size_t size);
/* With enough digits to place it within a range that is `span` wide. */
number_text ticks_spell_within(number value, number span);
number_text ticks_spell(number value, int digits); /* significant ones, at most */

#endif
