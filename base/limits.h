/* Fixed limits, the same at every party. Limits that an operator may set are in the config. */
#ifndef CV_BASE_LIMITS_H
#define CV_BASE_LIMITS_H

#include <stddef.h>

enum {
    CV_MAX_PARTIES = 17,
    CV_MAX_PARTS = 2, /* words that one party holds of one secret element */
    CV_MAX_RANK = 12,
    CV_MAX_NESTING = 32, /* of regions */
    CV_MAX_OPS = 1 << 22,
    CV_MAX_FRAME_BODY = 16 << 20, /* bytes in one frame between parties */
    CV_MAX_CONCURRENCY = 4096,    /* ops of one job in flight */
};

#define CV_MAX_ELEMENTS ((size_t)1 << 32) /* of one tensor */

#endif
