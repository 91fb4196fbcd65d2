#include "runtime/stack.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* A whole page on any machine, and as far as -fstack-clash-protection lets a frame step. */
enum { GUARD_SIZE = 64 << 10, MAPPING_SIZE = GUARD_SIZE + CV_STACK_SIZE };

static atomic_size_t mapped;

static cv_status map(void **out) {
    uint8_t *start =
        mmap(NULL, MAPPING_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (start != MAP_FAILED &&
        mprotect(start + GUARD_SIZE, CV_STACK_SIZE, PROT_READ | PROT_WRITE) == 0) {
        *out = start + GUARD_SIZE;
        return CV_OK;
    }
    cv_set_message("no memory for a fiber's stack: %s", strerror(errno));
    if (start != MAP_FAILED)
        munmap(start, MAPPING_SIZE);
    return CV_ERR_MEMORY;
}

static void unmap(void *stack) {
    munmap((uint8_t *)stack - GUARD_SIZE, MAPPING_SIZE);
    mapped--;
}

cv_status cv_stack_take(cv_stack_pool *pool, void **out) {
    if (pool->count > 0) {
        *out = pool->idle[--pool->count];
        return CV_OK;
    }
    cv_status status = mapped++ < CV_MAX_STACKS
                           ? map(out)
                           : CV_FAIL(CV_ERR_LIMIT,
                                     "all %d fibers are in use; run fewer jobs at once, or "
                                     "lower --concurrency",
                                     CV_MAX_STACKS);
    if (status != CV_OK)
        mapped--;
    return status;
}

void cv_stack_give_back(cv_stack_pool *pool, void *stack) {
    if (pool->count < CV_MAX_IDLE_STACKS)
        pool->idle[pool->count++] = stack;
    else
        unmap(stack);
}

void cv_stack_pool_empty(cv_stack_pool *pool) {
    while (pool->count > 0)
        unmap(pool->idle[--pool->count]);
}
