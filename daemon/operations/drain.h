/* Lets a daemon finish what it has begun before it stops. It belongs to the loop's thread. */
#ifndef CV_DAEMON_OPERATIONS_DRAIN_H
#define CV_DAEMON_OPERATIONS_DRAIN_H

#include "daemon/service/service.h"

/* Embed it, with the first four fields set and the rest zeroed. */
typedef struct cv_drain {
    cv_site *site;
    const cv_service *service;

    /* Called from the loop once no job runs and no client waits for a result that it can get, or
     * after timeouts.drain. It closes the drain. */
    void (*ended)(void *owner);
    void *owner;

    uv_timer_t timer;
    uint64_t deadline;
} cv_drain;

/* From now on the party takes no job, and tells its peers so. */
void cv_drain_start(cv_drain *drain);

/* It must stay in place until the loop has run dry. Accepts one that was never started. */
void cv_drain_close(cv_drain *drain);

#endif
