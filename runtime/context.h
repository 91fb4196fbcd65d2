/* Switching between stacks on one thread, without a system call and in view of the sanitizers.
 * The signal mask and the floating-point modes belong to the thread and are not switched. */
#ifndef CV_RUNTIME_CONTEXT_H
#define CV_RUNTIME_CONTEXT_H

#include "base/status.h"

typedef struct cv_context_side {
    void *stack_pointer;
    const void *stack; /* this and the rest only for the sanitizers */
    size_t stack_size;
    void *race_state;
} cv_context_side;

typedef struct cv_context {
    cv_context_side own, caller;
    void (*body)(void *);
    void *argument;
    bool has_ended;
} cv_context;

/* Prepares `body(argument)` to run on `size` bytes at `stack`. Both are multiples of 16. */
void cv_context_start(cv_context *context, void *stack, size_t size, void (*body)(void *),
                      void *argument);

/* Runs `context` until it yields or ends. */
void cv_context_resume(cv_context *context);

/* Returns from the cv_context_resume that runs `context`, which must be the running one. */
void cv_context_yield(cv_context *context);

#endif
