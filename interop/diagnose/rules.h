/* The rules, in the order of fsc_rule_at, and the faults: those of them that the lab can make. */
#ifndef FSC_RULES_H
#define FSC_RULES_H

#include <stdbool.h>

typedef enum {
    RULE_REGISTER_EVERY_FRAME,
    RULE_BUFFER_OVERRUN,
    RULE_DRAW_WHILE_MAPPED,
    RULE_CONTEXT_DESTROYED_FIRST,
    RULE_DOUBLE_RELEASE,
    RULE_WRONG_THREAD,
    RULE_STALE_STATE,
    RULE_DIVERGENT_BARRIER,
    RULE_ILLEGAL_ADDRESS,
    RULE_BAD_LAUNCH,
    RULE_KERNEL_TIMEOUT,
    RULE_DOUBLE_MAP,
    RULE_UNMAP_UNMAPPED,
    RULE_DOUBLE_REGISTER,
    RULE_UNREGISTER_WHILE_MAPPED,
    RULE_WRITE_AFTER_UNMAP,
    RULE_BUFFER_REALLOCATED,
    RULE_BUFFER_DELETED_FIRST,
    RULE_UNWRITTEN_VERTICES,
    RULE_LEAKED_REGISTRATION,
    RULE_LEAKED_ALLOCATION,
    RULE_NON_FINITE,
    RULE_OUT_OF_MEMORY,
    RULE_STALE_HANDLE,
    RULE_BAD_ARGUMENT,
    RULE_BAD_ARRAY,
    RULE_MAP_IN_CAPTURE,
    RULE_UNCHECKED_ERROR,
    RULE_KERNEL_FAULT,
    RULE_DEVICE_LOST,
    RULE_DRIVER_ERROR,
    RULE_UNAVAILABLE,
    RULE_WRITE_FAILED,
    RULE_WRONG_RESOURCE_KIND,
    RULE_MAPPED_BY_GRAPHICS,
    RULE_IMAGE_FORMAT,
    RULE_UNORDERED_STREAM,
    RULE_WRONG_DEVICE,
    RULE_COUNT
} rule_id;

/* A released rule keeps its index, so the faults lie in two ranges of the list: up to out-of-memory, and from
 * wrong-resource-kind to unordered-stream. The viewer's keys 1 to 9 toggle the first nine. */
enum {
    EARLY_FAULTS = RULE_OUT_OF_MEMORY + 1,
    FAULT_COUNT = EARLY_FAULTS + RULE_UNORDERED_STREAM - RULE_WRONG_RESOURCE_KIND + 1
};

static inline bool rule_is_fault(rule_id rule)
{
    return rule <= RULE_OUT_OF_MEMORY || (rule >= RULE_WRONG_RESOURCE_KIND && rule <= RULE_UNORDERED_STREAM);
}

/* `place` is in the list of faults, below FAULT_COUNT. */
static inline rule_id fault_at(int place)
{
    return (rule_id)(place < EARLY_FAULTS ? place : place - EARLY_FAULTS + RULE_WRONG_RESOURCE_KIND);
}

static inline int fault_place(rule_id fault)
{
    return fault <= RULE_OUT_OF_MEMORY ? (int)fault : (int)fault - RULE_WRONG_RESOURCE_KIND + EARLY_FAULTS;
}

#endif
