#include "client/submit.h"

#include <signal.h>

#include "client/dialogue.h"
#include "net/grpc/channel.h"

enum {
    PATIENCE_MS = 2500, /* for a daemon that is not listening yet */
    GRACE_MS = 500,     /* that a failure which may be an echo waits for its cause */
};

typedef struct submission submission;

typedef struct party_call {
    submission *all;
    cv_dialogue dialogue;
    cv_channel *channel;
    cv_call *call; /* NULL once it has ended */
    bool has_failed, is_half_closed;
} party_call;

/* No call is cancelled before the cause is chosen, so the client's own leaving is never it. */
struct submission {
    uv_loop_t loop;
    uv_timer_t grace;
    cv_tls *tls;
    party_call parties[CV_MAX_PARTIES];
    unsigned party_count;
    cv_error cause;
    cv_weight weight;
};

static void finish(submission *all) {
    for (unsigned k = 0; k < all->party_count; k++) {
        cv_channel_close(all->parties[k].channel);
        all->parties[k].channel = NULL;
        all->parties[k].call = NULL;
    }
    if (!uv_is_closing((uv_handle_t *)&all->grace))
        uv_close((uv_handle_t *)&all->grace, NULL);
}

static void on_grace_over(uv_timer_t *timer) {
    finish(timer->data);
}

/* Of each party only the first failure counts. */
static void note_failure(party_call *party, cv_status status, cv_weight weight) {
    submission *all = party->all;
    if (status == CV_OK || party->has_failed)
        return;
    party->has_failed = true;
    if (all->weight == CV_WEIGHT_NONE)
        uv_timer_start(&all->grace, on_grace_over, GRACE_MS, 0);
    if (weight > all->weight) {
        all->weight = weight;
        all->cause.code = CV_OK;
        cv_error_keep(&all->cause, status);
    }
    if (weight == CV_WEIGHT_CAUSE)
        finish(all);
}

static cv_status send_request(void *call, const Covey__V1__RunRequest *request) {
    uint8_t *room;
    CV_TRY(cv_call_reserve(call, covey__v1__run_request__get_packed_size(request), &room));
    covey__v1__run_request__pack(request, room);
    return CV_OK;
}

static bool all_have_accepted(const submission *all) {
    for (unsigned k = 0; k < all->party_count; k++)
        if (!all->parties[k].dialogue.is_accepted)
            return false;
    return true;
}

/* Sends what may go now, until the call's queue is full. */
static cv_status send_more(party_call *party) {
    cv_dialogue *dialogue = &party->dialogue;
    while (!cv_dialogue_has_delivered(dialogue)) {
        if (!cv_call_is_writable(party->call) ||
            (cv_dialogue_has_offered(dialogue) && !all_have_accepted(party->all)))
            return CV_OK;
        CV_TRY(cv_dialogue_say(dialogue, send_request, party->call));
    }
    cv_call_half_close(party->call);
    party->is_half_closed = true;
    return CV_OK;
}

static void on_writable(void *context) {
    party_call *party = context;
    if (party->call != NULL && !party->is_half_closed && party->all->weight == CV_WEIGHT_NONE)
        note_failure(party, send_more(party), CV_WEIGHT_CAUSE);
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    party_call *party = context;
    cv_weight weight;
    cv_status status = cv_dialogue_hear(&party->dialogue, data, size, &weight);
    note_failure(party, status, weight);
    for (unsigned k = 0; k < party->all->party_count; k++)
        on_writable(&party->all->parties[k]);
}

static void on_closed(void *context, cv_status verdict, const char *text) {
    party_call *party = context;
    party->call = NULL;
    cv_weight weight;
    cv_status status = cv_dialogue_end(&party->dialogue, verdict, text, &weight);
    note_failure(party, status, weight);
    for (unsigned k = 0; k < party->all->party_count; k++)
        if (party->all->parties[k].call != NULL)
            return;
    finish(party->all);
}

static cv_status start(submission *all, cv_parcel *parcel, const cv_identity *identity) {
    static const cv_call_events events = {
        .message = on_message, .writable = on_writable, .closed = on_closed};
    CV_TRY(cv_tls_new(&all->loop, parcel->cluster, identity, &all->tls));
    for (unsigned k = 0; k < all->party_count; k++) {
        party_call *party = &all->parties[k];
        *party = (party_call){.all = all, .dialogue = {.parcel = parcel, .party = k}};
        CV_TRY(cv_channel_new(all->tls, k, PATIENCE_MS, &party->channel));
        CV_TRY(cv_channel_call(party->channel, "/covey.v1.Daemon/Run", 0, &events, party,
                               &party->call));
        CV_TRY(send_more(party));
    }
    return CV_OK;
}

/* A write to a lost daemon raises SIGPIPE, whose handling is the program's to choose. So this
 * thread holds it back, and drops what came meanwhile. */
static void run_without_sigpipe(uv_loop_t *loop) {
    sigset_t sigpipe;
    sigset_t before;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
    uv_run(loop, UV_RUN_DEFAULT);
    if (!sigismember(&before, SIGPIPE))
        sigtimedwait(&sigpipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static cv_job_stats total(const submission *all) {
    cv_job_stats sum = {0};
    for (unsigned k = 0; k < all->party_count; k++) {
        const cv_job_stats *stats = &all->parties[k].dialogue.stats;
        sum.seconds = CV_MAX(sum.seconds, stats->seconds);
        sum.rounds = CV_MAX(sum.rounds, stats->rounds);
        sum.bytes += stats->bytes;
    }
    return sum;
}

cv_status cv_submit(cv_parcel *parcel, const cv_identity *identity, cv_job_stats *out) {
    submission all = {.party_count = parcel->cluster->party_count};
    int error = uv_loop_init(&all.loop);
    CV_REQUIRE(error == 0, CV_ERR_IO, "cannot make an event loop: %s", uv_strerror(error));
    uv_timer_init(&all.loop, &all.grace);
    all.grace.data = &all;
    cv_error_keep(&all.cause, start(&all, parcel, identity));
    if (all.cause.code != CV_OK)
        finish(&all);
    run_without_sigpipe(&all.loop);
    cv_tls_free(all.tls);
    uv_loop_close(&all.loop);
    *out = total(&all);
    return cv_error_raise(&all.cause);
}
