#include "daemon/run.h"

#include <inttypes.h>
#include <stdlib.h>

#include "crypto/random.h"
#include "runtime/parallel.h"

static void on_closed(uv_handle_t *timer) {
    cv_run *run = timer->data;
    LIST_REMOVE(run, siblings);
    cv_job_free(run->job);
    cv_request_free(&run->request);
    cv_wipe(&run->agreement, sizeof run->agreement);
    free(run);
}

/* A run keeps its slot for as long as it computes, so the limit on jobs bounds the load. */
static void free_if_spent(cv_run *run) {
    if (!run->is_over || run->is_busy)
        return;
    if (run->tag != 0)
        cv_roster_release(run->site->roster, run->tag);
    uv_close((uv_handle_t *)&run->timer, on_closed);
}

static bool is_peer(const cv_run *run, unsigned party) {
    return party != run->site->config->party;
}

static unsigned party_count(const cv_run *run) {
    return run->site->config->cluster.party_count;
}

static void tell_peers(const cv_run *run, const cv_control *control) {
    for (unsigned party = 0; party < party_count(run); party++)
        if (is_peer(run, party))
            cv_control_send(run->site->links, run->site->config, party, control);
}

bool cv_run_needs_peers(const cv_run *run) {
    return run->has_id && !run->is_over && run->stage != CV_STAGE_RESULTS;
}

void cv_run_abort(cv_run *run, const cv_failure *cause) {
    if (run->is_over)
        return;
    cv_log(CV_LOG_WARNING, "job %s of %s failed: %s: %s", run->name, run->request.client->name,
           cv_party_name(run->site->config, cause->party), cause->error.message);
    if (cv_run_needs_peers(run)) {
        cv_roster_remember(run->site->roster, &run->id, cause);
        tell_peers(run, &(cv_control){.kind = CV_CONTROL_ABORT, .id = run->id, .failure = *cause});
    }
    cv_reply_fail(&run->reply, cause);
    run->is_over = true;
    uv_timer_stop(&run->timer);
    if (run->is_busy && run->stage == CV_STAGE_EXECUTION)
        cv_job_cancel(run->job, &cause->error);
    else
        free_if_spent(run);
}

static void fail(cv_run *run, cv_status status) {
    cv_failure cause = cv_failure_here(run->site->config, status);
    cv_run_abort(run, &cause);
}

static cv_status refuse_id(void) {
    return CV_FAIL(CV_ERR_INPUT, "the job id has been used before; choose a new random one");
}

/* ---- Time limits */

static cv_status require_links(const cv_run *run) {
    for (unsigned party = 0; party < party_count(run); party++) {
        const char *trouble =
            is_peer(run, party) ? cv_links_trouble(run->site->links, party) : NULL;
        CV_REQUIRE(trouble == NULL, CV_ERR_PEER,
                   "there is no link to party %s (%s); see that its daemon runs, and try again",
                   cv_party_name(run->site->config, party), trouble);
    }
    return CV_OK;
}

/* A peer that has the job may take any time over it, since it watches its own client. */
static cv_status require_notices(const cv_run *run) {
    const cv_config *config = run->site->config;
    for (unsigned party = 0; party < party_count(run); party++)
        CV_REQUIRE(!is_peer(run, party) || run->peer_has_job[party], CV_ERR_PEER,
                   "party %s did not get the job within %u s; the client must call every party",
                   cv_party_name(config, party), config->timeouts.request);
    return CV_OK;
}

static cv_status timeout_verdict(const cv_run *run) {
    unsigned idle = run->site->config->timeouts.idle;
    switch (run->stage) {
    case CV_STAGE_LINKS:
        return require_links(run);
    case CV_STAGE_OFFERS:
        return require_notices(run);
    case CV_STAGE_EXECUTION:
        return CV_FAIL(CV_ERR_PEER, "the job has not ended %u s after a peer said it had", idle);
    default:
        return CV_FAIL(CV_ERR_CANCELLED, "the client has %s nothing for %u s",
                       run->stage == CV_STAGE_RESULTS ? "read" : "sent", idle);
    }
}

static void on_timeout(uv_timer_t *timer) {
    cv_run_proceed(timer->data, timeout_verdict(timer->data));
}

static bool some_peer_is_done(const cv_run *run) {
    for (unsigned party = 0; party < party_count(run); party++)
        if (run->peer_is_done[party])
            return true;
    return false;
}

/* In seconds, or 0 for none. */
static unsigned time_limit(const cv_run *run) {
    const cv_config *config = run->site->config;
    switch (run->stage) {
    case CV_STAGE_CHECK:
        return 0;
    case CV_STAGE_LINKS:
        return config->timeouts.link;
    case CV_STAGE_OFFERS:
        return config->timeouts.request;
    case CV_STAGE_EXECUTION:
        return some_peer_is_done(run) ? config->timeouts.idle : 0;
    default:
        return config->timeouts.idle;
    }
}

void cv_run_enter(cv_run *run, cv_stage stage) {
    run->stage = stage;
    unsigned seconds = time_limit(run);
    if (seconds == 0)
        uv_timer_stop(&run->timer);
    else
        uv_timer_start(&run->timer, on_timeout, (uint64_t)seconds * 1000, 0);
}

/* ---- The check, on a worker */

/* Returns whether the run goes on. */
static bool come_back(cv_run *run) {
    run->is_busy = false;
    free_if_spent(run);
    return !run->is_over;
}

static void after_check(cv_deferred *deferred) {
    cv_run *run = (cv_run *)((char *)deferred - offsetof(cv_run, after_check));
    if (!come_back(run))
        return;
    cv_run_enter(run, CV_STAGE_LINKS);
    cv_run_proceed(run, cv_error_raise(&run->check_error));
}

static cv_status check_request(void *request) {
    return cv_request_check(request);
}

static void await_check(void *argument) {
    cv_run *run = argument;
    cv_error_keep(&run->check_error, cv_offload(check_request, &run->request));
    cv_scheduler_defer(run->site->scheduler, &run->after_check);
}

static cv_status start_check(cv_run *run) {
    run->after_check.run = after_check;
    CV_TRY(cv_fiber_spawn(run->site->scheduler, await_check, run));
    run->is_busy = true;
    cv_run_enter(run, CV_STAGE_CHECK);
    return CV_OK;
}

/* ---- The job */

static void send_frame(void *self, unsigned peer, const uint8_t head[CV_FRAME_HEAD_SIZE],
                       const void *body, size_t body_size) {
    const cv_run *run = self;
    if (!run->is_over)
        cv_data_send(run->site->links, peer, run->agreement.received[peer].tag, head, body,
                     body_size);
}

static void on_log(void *owner, const char *line) {
    cv_run *run = owner;
    cv_reply_log(&run->reply, line);
}

static void release_results(cv_run *run) {
    cv_job_stats stats = cv_job_measure(run->job);
    cv_log(CV_LOG_INFO, "job %s done: %.3f s, %" PRIu64 " rounds, %" PRIu64 " bytes sent",
           run->name, stats.seconds, stats.rounds, stats.bytes);
    cv_failure verdict = cv_failure_here(run->site->config, refuse_id());
    cv_roster_remember(run->site->roster, &run->id, &verdict);
    tell_peers(run, &(cv_control){.kind = CV_CONTROL_DONE, .id = run->id});
    cv_run_enter(run, CV_STAGE_RESULTS);
}

static void on_ended(void *owner, const cv_error *error) {
    cv_run *run = owner;
    if (!come_back(run))
        return;
    if (error == NULL)
        release_results(run);
    cv_run_proceed(run, error == NULL ? CV_OK : cv_error_raise(error));
}

static cv_status accept_job(cv_run *run) {
    const cv_config *config = run->site->config;
    cv_job_setup setup = {
        .graph = run->request.graph,
        .options = run->request.options,
        .limits = config->limits.job,
        .party = config->party,
        .parties = party_count(run),
        .party_names = run->site->party_names,
        .scheduler = run->site->scheduler,
        .transport = {.send = send_frame, .self = run, .frame_overhead = CV_DATA_OVERHEAD},
        .log = on_log,
        .ended = on_ended,
        .owner = run,
    };
    CV_TRY(cv_job_new(&setup, &run->job));
    cv_run_enter(run, CV_STAGE_INPUTS);
    return cv_reply_accept(&run->reply);
}

static void send_offer(const cv_run *run, unsigned peer) {
    cv_control control = {
        .kind = CV_CONTROL_OFFER, .id = run->id, .offer = run->agreement.sent[peer]};
    cv_control_send(run->site->links, run->site->config, peer, &control);
    cv_wipe(&control.offer, sizeof control.offer);
}

void cv_run_introduce(cv_run *run, unsigned peer) {
    cv_control notice = {.kind = CV_CONTROL_NOTICE, .id = run->id};
    cv_control_send(run->site->links, run->site->config, peer, &notice);
    if (run->stage == CV_STAGE_OFFERS && run->peer_has_job[peer])
        send_offer(run, peer);
}

static void offer_job(cv_run *run) {
    cv_offer terms = {.digest = cv_request_digest(&run->request),
                      .window = cv_job_window(run->job),
                      .tag = run->tag};
    cv_agreement_propose(&run->agreement, run->site->config, &terms);
    cv_run_enter(run, CV_STAGE_OFFERS);
    for (unsigned party = 0; party < party_count(run); party++)
        if (run->peer_has_job[party])
            send_offer(run, party);
}

static cv_status start_if_agreed(cv_run *run) {
    const cv_config *config = run->site->config;
    CV_TRY(cv_agreement_check(&run->agreement, config));
    if (!cv_agreement_is_complete(&run->agreement, config))
        return CV_OK;
    cv_job_agreement keys;
    cv_agreement_conclude(&run->agreement, config, &keys);
    cv_status status = cv_job_start(run->job, &keys);
    cv_wipe(&keys, sizeof keys);
    CV_TRY(status);
    run->is_busy = true;
    cv_run_enter(run, CV_STAGE_EXECUTION);
    cv_log(CV_LOG_INFO, "job %s of %s started", run->name, run->request.client->name);
    return CV_OK;
}

static cv_status send_results(cv_run *run) {
    CV_TRY(cv_reply_results(&run->reply, run->job));
    run->is_over = run->reply.call == NULL;
    free_if_spent(run);
    return CV_OK;
}

/* ---- From stage to stage */

static cv_status advance(cv_run *run) {
    if (run->stage == CV_STAGE_GRAPH && cv_request_has_graph(&run->request))
        CV_TRY(start_check(run));
    if (run->stage == CV_STAGE_LINKS && require_links(run) == CV_OK)
        CV_TRY(accept_job(run));
    if (run->stage == CV_STAGE_INPUTS && cv_request_has_inputs(&run->request))
        offer_job(run);
    if (run->stage == CV_STAGE_OFFERS)
        CV_TRY(start_if_agreed(run));
    if (run->stage == CV_STAGE_RESULTS)
        CV_TRY(send_results(run));
    bool needs_more = run->stage <= CV_STAGE_GRAPH || run->stage == CV_STAGE_INPUTS;
    CV_REQUIRE(!needs_more || !run->client_has_finished, CV_ERR_INPUT,
               "the client closed its side of the call before it had sent the whole job");
    return CV_OK;
}

void cv_run_proceed(cv_run *run, cv_status status) {
    if (status == CV_OK && !run->is_over)
        status = advance(run);
    if (status != CV_OK)
        fail(run, status);
}

cv_status cv_run_admit(cv_run *run, const cv_job_id *id) {
    sodium_bin2hex(run->name, sizeof run->name, id->bytes, sizeof run->name / 2);
    if (cv_roster_knows(run->site->roster, id))
        return refuse_id();
    run->id = *id;
    run->has_id = true;
    return cv_roster_admit(run->site->roster, id, run, &run->tag);
}

cv_status cv_run_new(cv_site *site, const cv_member *client, cv_call *call, cv_run **out) {
    cv_run *run = aligned_alloc(_Alignof(cv_run), sizeof *run);
    CV_REQUIRE_MEMORY(run);
    *run = (cv_run){.site = site,
                    .name = "-",
                    .request = {.config = site->config, .client = client},
                    .reply = {.call = call, .request = &run->request}};
    uv_timer_init(site->loop, &run->timer);
    run->timer.data = run;
    LIST_INSERT_HEAD(&site->runs, run, siblings);
    cv_run_enter(run, CV_STAGE_HEADER);
    *out = run;
    return CV_OK;
}
