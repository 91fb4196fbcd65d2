#include "daemon/operations/drain.h"

#include "daemon/order/order.h"

enum { LOOK_EVERY_MS = 20 };

/* Without the sequencer no job can be committed, so it is no use to wait for one. */
static bool hears_sequencer(const cv_site *site) {
    unsigned sequencer = site->config->cluster.sequencer;
    return sequencer == site->config->party || cv_links_trouble(site->links, sequencer) == NULL;
}

static bool is_busy(const cv_drain *drain, uint64_t *out_running) {
    const cv_site *site = drain->site;
    cv_ledger_head head;
    if (cv_ledger_count_jobs(site->ledger, CV_JOB(RUNNING), out_running) != CV_OK ||
        cv_ledger_read_head(site->ledger, &head) != CV_OK)
        return true;
    if (*out_running > 0)
        return hears_sequencer(site);
    return cv_order_position(site->order) < head.position ||
           cv_service_is_delivering(drain->service);
}

static void look(uv_timer_t *timer) {
    cv_drain *drain = timer->data;
    uint64_t running = 0;
    bool is_cut_short = is_busy(drain, &running);
    if (is_cut_short && uv_now(timer->loop) < drain->deadline)
        return;
    if (is_cut_short || running > 0)
        cv_log(CV_LOG_WARNING, "stopping, since %s; %ju running jobs are cut off, to be run again",
               is_cut_short ? "timeouts.drain has passed" : "the sequencer cannot be reached",
               (uintmax_t)running);
    else
        cv_log(CV_LOG_INFO, "drained, and stopping");
    drain->ended(drain->owner);
}

void cv_drain_start(cv_drain *drain) {
    cv_site *site = drain->site;
    unsigned seconds = site->config->timeouts.drain;
    site->is_draining = true;
    cv_order_announce(site->order);
    cv_log(CV_LOG_INFO, "draining on SIGTERM, for at most %u s; a second signal stops at once",
           seconds);
    drain->deadline = uv_now(site->loop) + 1000 * (uint64_t)seconds;
    /* Neither can fail on a timer that is not closing. */
    (void)uv_timer_init(site->loop, &drain->timer);
    drain->timer.data = drain;
    (void)uv_timer_start(&drain->timer, look, LOOK_EVERY_MS, LOOK_EVERY_MS);
}

void cv_drain_close(cv_drain *drain) {
    if (drain->timer.data != NULL)
        uv_close((uv_handle_t *)&drain->timer, NULL);
    drain->timer.data = NULL;
}
