/* Blocking work that the loop's thread hands to a worker. */
#ifndef CV_DAEMON_TASK_H
#define CV_DAEMON_TASK_H

#include "runtime/fiber.h"

/* Embed it zeroed. Its owner must not be freed while it is busy. */
typedef struct cv_task {
    cv_deferred deferred;
    cv_status (*work)(void *owner);
    void (*done)(void *owner, cv_status status);
    void *owner;
    cv_error error;
    bool is_busy; /* from the start until just before `done` */
} cv_task;

/* Runs `work` on a worker, and then `done` on the loop's thread, outside any fiber, with the work's
 * status and message. `done` may start the task again or free it. On failure neither is called. */
cv_status cv_task_start(cv_task *task, cv_scheduler *scheduler, cv_status (*work)(void *owner),
                        void (*done)(void *owner, cv_status status), void *owner);

#endif
