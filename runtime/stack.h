/* Guarded stacks for fibers, bounded in number across the process. */
#ifndef CV_RUNTIME_STACK_H
#define CV_RUNTIME_STACK_H

#include "base/status.h"

enum {
    CV_STACK_SIZE = 256 << 10,
    CV_MAX_STACKS = 24000,     /* each is two mappings, and Linux allows 65530 by default */
    CV_MAX_IDLE_STACKS = 2048, /* in one pool */
};

/* Stacks kept for reuse, the latest first. A zeroed pool is empty. Not thread-safe. */
typedef struct cv_stack_pool {
    void *idle[CV_MAX_IDLE_STACKS];
    size_t count;
} cv_stack_pool;

/* Points `out` at the lowest of CV_STACK_SIZE bytes. Touching the bytes below them is a fault. */
cv_status cv_stack_take(cv_stack_pool *pool, void **out);

void cv_stack_give_back(cv_stack_pool *pool, void *stack);

/* Frees the idle stacks. */
void cv_stack_pool_empty(cv_stack_pool *pool);

#endif
