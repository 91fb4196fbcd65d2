#include "daemon/task.h"

#include "runtime/parallel.h"

static void report(cv_deferred *deferred) {
    cv_task *task = (cv_task *)deferred;
    task->is_busy = false;
    task->done(task->owner, cv_error_raise(&task->error));
}

static void await_worker(void *argument) {
    cv_task *task = argument;
    cv_error_keep(&task->error, cv_offload(task->work, task->owner));
    cv_scheduler_defer(cv_fiber_scheduler(cv_fiber_self()), &task->deferred);
}

cv_status cv_task_start(cv_task *task, cv_scheduler *scheduler, cv_status (*work)(void *owner),
                        void (*done)(void *owner, cv_status status), void *owner) {
    task->deferred = (cv_deferred){.run = report};
    task->work = work;
    task->done = done;
    task->owner = owner;
    task->error.code = CV_OK;
    CV_TRY(cv_fiber_spawn(scheduler, await_worker, task));
    task->is_busy = true;
    return CV_OK;
}
