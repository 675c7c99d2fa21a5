/* The file that `fieldscope check` and every process of the checked program map. What is written there
 * outlives a crash or a kill. */
#ifndef FSC_BOARD_H
#define FSC_BOARD_H

#include "diagnose/rules.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define BOARD_VARIABLE "FIELDSCOPE_CHECK_BOARD" /* holds the file's path */
#define BOARD_POSTS 1024
#define BOARD_FRAMES 14
#define BOARD_PYTHON_FRAMES 10

typedef struct {
    int depth;
    struct {
        char file[256], function[60];
        int line;
    } frames[BOARD_PYTHON_FRAMES];
} python_stack;

typedef struct {
    python_stack python;
    int depth;
    struct {
        char module[504];
        uint64_t address; /* of the call, as the module's own symbols count */
    } frames[BOARD_FRAMES];
} board_stack;

/* A post that is not certain stands if its count is above zero in the end. */
typedef enum {
    POST_CERTAIN,
    POST_DOUBTFUL, /* later calls may clear it */
    POST_LEAK      /* posted when its object is made, and counted down at the release */
} post_standing;

typedef struct {
    atomic_bool ready;
    post_standing standing;
    atomic_llong count;
    rule_id rule;
    char label[64], message[768], driver_error[96], fix[320];
    board_stack where, earlier;
} board_post;

enum { COUNT_REGISTER, COUNT_MAP, COUNT_UNMAP, COUNT_UNREGISTER, BOARD_COUNTS };
enum { UNSEEN_EXTERNAL = 1, UNSEEN_EGL_IMAGE = 2, UNSEEN_ARGUMENTS = 4, UNSEEN_CONTENTS = 8 };

typedef struct {
    bool leaks, deep;
    bool ignored[RULE_COUNT];
    atomic_uint processes;
    atomic_uint unseen; /* what the program did that cannot be checked */
    atomic_ullong calls[BOARD_COUNTS];
    atomic_uint taken; /* posts; it may pass BOARD_POSTS */
    board_post posts[BOARD_POSTS];
} board;

#endif
