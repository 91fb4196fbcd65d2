/* Tells those who wait for a job, or for the ledger, that there is news. */
#include "daemon/order/state.h"

void cv_order_watch(cv_order *order, cv_watcher *watcher) {
    cv_order_unwatch(order, watcher);
    LIST_INSERT_HEAD(&order->watchers, watcher, link);
    watcher->is_watching = true;
}

void cv_order_unwatch(cv_order *order, cv_watcher *watcher) {
    (void)order;
    if (watcher->is_watching)
        LIST_REMOVE(watcher, link);
    watcher->is_watching = false;
}

static bool concerns(const cv_watcher *watcher, const cv_id *job) {
    return job != NULL ? watcher->has_job && cv_id_equal(&watcher->job, job) : !watcher->has_job;
}

/* With neither, it is a change. */
typedef struct news {
    const char *line;
    const double *fraction;
} news;

static bool listens(const cv_watcher *watcher, news told) {
    return (told.line == NULL || watcher->log != NULL) &&
           (told.fraction == NULL || watcher->progress != NULL);
}

/* Those concerned wait their turn in a list of their own, from which a callback may take any. */
static void call_each(cv_order *order, const cv_id *job, news told) {
    cv_watchers due = {0};
    for (cv_watcher *next, *at = LIST_FIRST(&order->watchers); at != NULL; at = next) {
        next = LIST_NEXT(at, link);
        if (concerns(at, job) && listens(at, told)) {
            LIST_REMOVE(at, link);
            LIST_INSERT_HEAD(&due, at, link);
        }
    }
    while (!LIST_EMPTY(&due)) {
        cv_watcher *watcher = LIST_FIRST(&due);
        cv_order_watch(order, watcher);
        if (told.line != NULL)
            watcher->log(watcher, told.line);
        else if (told.fraction != NULL)
            watcher->progress(watcher, *told.fraction);
        else
            watcher->changed(watcher);
    }
}

void cv_watchers_call(cv_order *order, const cv_id *job) {
    call_each(order, job, (news){0});
}

void cv_watchers_log(void *order, const cv_id *job, const char *line) {
    call_each(order, job, (news){.line = line});
}

void cv_watchers_progress(void *order, const cv_id *job, double fraction) {
    call_each(order, job, (news){.fraction = &fraction});
}
