#include "daemon/peers.h"

#include "base/buffer.h"
#include "crypto/random.h"

static void take_notice(cv_run *run, unsigned peer) {
    if (run->peer_has_job[peer])
        return;
    /* The peer dropped this party's notice if it came before the job did. */
    run->peer_has_job[peer] = true;
    cv_run_introduce(run, peer);
}

static cv_status take_offer(cv_run *run, unsigned peer, const cv_offer *offer) {
    CV_REQUIRE(run->peer_has_job[peer], CV_ERR_PEER, "%s sent an offer before its notice",
               cv_party_name(run->site->config, peer));
    return cv_agreement_receive(&run->agreement, run->site->config, peer, offer);
}

static cv_status take_done(cv_run *run, unsigned peer) {
    CV_REQUIRE(run->stage == CV_STAGE_EXECUTION && !run->peer_is_done[peer], CV_ERR_PEER,
               "%s said out of turn that the job was done", cv_party_name(run->site->config, peer));
    run->peer_is_done[peer] = true;
    cv_run_enter(run, CV_STAGE_EXECUTION);
    return CV_OK;
}

static void take_abort(cv_run *run, unsigned peer, const cv_failure *cause) {
    if (cause->party != peer)
        cv_log(CV_LOG_INFO, "job %s: %s passes on the failure below", run->name,
               cv_party_name(run->site->config, peer));
    cv_run_abort(run, cause);
}

static void answer_late_notice(cv_site *site, unsigned peer, const cv_job_id *id) {
    cv_control answer = {.kind = CV_CONTROL_ABORT, .id = *id};
    if (cv_roster_take_verdict(site->roster, id, peer, &answer.failure))
        cv_control_send(site->links, site->config, peer, &answer);
}

static void dispatch(cv_site *site, unsigned peer, const cv_control *control) {
    cv_run *run = cv_roster_find(site->roster, &control->id);
    if (run == NULL || !cv_run_needs_peers(run)) {
        if (control->kind == CV_CONTROL_NOTICE)
            answer_late_notice(site, peer, &control->id);
    } else if (control->kind == CV_CONTROL_NOTICE) {
        take_notice(run, peer);
    } else if (control->kind == CV_CONTROL_OFFER) {
        cv_run_proceed(run, take_offer(run, peer, &control->offer));
    } else if (control->kind == CV_CONTROL_DONE) {
        cv_run_proceed(run, take_done(run, peer));
    } else {
        take_abort(run, peer, &control->failure);
    }
}

static cv_status take_control(cv_site *site, unsigned peer, void *body, size_t size) {
    cv_control control;
    cv_status status = cv_control_read(site->config, body, size, &control);
    cv_buffer_free(body);
    if (status == CV_OK)
        dispatch(site, peer, &control);
    cv_wipe(&control.offer, sizeof control.offer);
    return status;
}

/* Takes `body`. A peer that has every offer may start, and send, before this party has. */
static cv_status deliver(cv_run *run, unsigned peer, const uint8_t *head, void *body, size_t size) {
    if (run->stage >= CV_STAGE_OFFERS && run->agreement.has_received[peer])
        return cv_job_deliver(run->job, peer, head, body, size);
    cv_buffer_free(body);
    return CV_FAIL(CV_ERR_PEER, "%s sent data before the job was agreed",
                   cv_party_name(run->site->config, peer));
}

static cv_status take_data(cv_site *site, unsigned peer, const uint8_t *head, size_t head_size,
                           void *body, size_t body_size) {
    uint32_t tag;
    const uint8_t *job_head;
    cv_status status = cv_data_read(head, head_size, &tag, &job_head);
    cv_run *run = status == CV_OK ? cv_roster_find_tag(site->roster, tag) : NULL;
    if (run != NULL && cv_run_needs_peers(run))
        cv_run_proceed(run, deliver(run, peer, job_head, body, body_size));
    else
        cv_buffer_free(body);
    return status;
}

static void on_frame(void *context, unsigned peer, const uint8_t *head, size_t head_size,
                     void *body, size_t body_size) {
    cv_site *site = context;
    cv_status status = head_size == 0 ? take_control(site, peer, body, body_size)
                                      : take_data(site, peer, head, head_size, body, body_size);
    if (cv_annotate(status, "it broke the protocol") != CV_OK)
        cv_links_drop(site->links, peer, cv_message());
}

static void on_up(void *context, unsigned peer) {
    cv_site *site = context;
    cv_log(CV_LOG_INFO, "linked to %s", cv_party_name(site->config, peer));
    for (cv_run *run = LIST_FIRST(&site->runs); run != NULL; run = LIST_NEXT(run, siblings)) {
        if (cv_run_needs_peers(run) && !run->peer_has_job[peer]) {
            cv_run_introduce(run, peer);
            cv_run_proceed(run, CV_OK);
        }
    }
}

/* A run that is not yet accepted, and has heard nothing from the peer, can wait for a new link. */
static bool depends_on_link(const cv_run *run, unsigned peer) {
    return cv_run_needs_peers(run) && !run->peer_is_done[peer] &&
           (run->peer_has_job[peer] || run->stage > CV_STAGE_LINKS);
}

static void on_down(void *context, unsigned peer, const char *reason) {
    cv_site *site = context;
    cv_log(CV_LOG_WARNING, "lost party %s (%s)", cv_party_name(site->config, peer), reason);
    for (cv_run *run = LIST_FIRST(&site->runs); run != NULL; run = LIST_NEXT(run, siblings))
        if (depends_on_link(run, peer))
            cv_run_proceed(run, CV_FAIL(CV_ERR_PEER,
                                        "lost party %s (%s); run the job again once it is back",
                                        cv_party_name(site->config, peer), reason));
}

cv_status cv_peers_start(cv_tls *tls, cv_site *site) {
    static const cv_link_events events = {.up = on_up, .down = on_down, .frame = on_frame};
    return cv_links_start(tls, site->scheduler, site->config->party, &events, site, &site->links);
}
