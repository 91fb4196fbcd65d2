/* The parties' votes on running attempts. The sequencer counts them in memory alone, since a party
 * repeats its own on each new link. */
#include <stdlib.h>

#include "daemon/order/state.h"

static cv_status is_running(cv_order *order, const cv_attempt *attempt, bool *out) {
    cv_arena arena = {0};
    cv_job_record *job = NULL;
    cv_status status = cv_ledger_find_job(order->site->ledger, &attempt->job, &arena, &job);
    *out = status == CV_OK && job != NULL && job->state == CV_JOB(RUNNING) &&
           job->attempt == attempt->number;
    cv_arena_free(&arena);
    return status;
}

/* Sets `out` to NULL if the attempt is not running. */
static cv_status find_ballot(cv_order *order, const cv_attempt *attempt, cv_ballot **out) {
    for (*out = LIST_FIRST(&order->ballots); *out != NULL; *out = LIST_NEXT(*out, link))
        if (cv_attempt_equal(&(*out)->against.attempt, attempt))
            return CV_OK;
    bool is_open;
    CV_TRY(is_running(order, attempt, &is_open));
    if (!is_open)
        return CV_OK;
    *out = calloc(1, sizeof **out);
    CV_REQUIRE_MEMORY(*out);
    (*out)->against.attempt = *attempt;
    LIST_INSERT_HEAD(&order->ballots, *out, link);
    return CV_OK;
}

/* A failure that another attempt would meet again outweighs a lost link. */
static cv_status count(cv_order *order, unsigned party, const cv_vote *vote) {
    cv_ballot *ballot;
    CV_TRY(find_ballot(order, &vote->attempt, &ballot));
    if (ballot == NULL)
        return CV_OK;
    cv_vote *against = &ballot->against;
    ballot->is_prepared[party] = vote->failure.error.code == CV_OK;
    if (!ballot->is_prepared[party] &&
        (against->failure.error.code == CV_OK || (against->was_cut_off && !vote->was_cut_off)))
        *against = *vote;
    cv_order_wake(order, false);
    return CV_OK;
}

void cv_vote_cast(void *context, const cv_vote *vote) {
    cv_order *order = context;
    const cv_config *config = order->config;
    if (cv_is_sequencer(order)) {
        order->has_lost_vote |= count(order, config->party, vote) != CV_OK;
        return;
    }
    Covey__V1__PeerAttempt attempt = cv_attempt_message(&vote->attempt);
    Covey__V1__Failure failure = cv_failure_encode(config, &vote->failure);
    Covey__V1__PeerVote message = COVEY__V1__PEER_VOTE__INIT;
    message.attempt = &attempt;
    message.failure = vote->failure.error.code != CV_OK ? &failure : NULL;
    message.was_cut_off = vote->was_cut_off;
    cv_control_send(order->site->links, config->cluster.sequencer,
                    CV_CONTROL(VOTE, vote, &message));
}

cv_status cv_vote_take(cv_order *order, unsigned peer, const Covey__V1__PeerVote *message) {
    CV_REQUIRE(cv_is_sequencer(order), CV_ERR_PEER, "a vote for a party that is not the sequencer");
    cv_vote vote = {.was_cut_off = message->was_cut_off};
    CV_TRY(cv_attempt_read(message->attempt, &vote.attempt));
    if (message->failure != NULL)
        CV_TRY(cv_failure_decode(order->config, message->failure, &vote.failure));
    vote.failure.party = peer; /* no party speaks for another */
    return count(order, peer, &vote);
}

void cv_ballots_forget(cv_order *order, const cv_job_record *job) {
    for (cv_ballot *next, *at = LIST_FIRST(&order->ballots); at != NULL; at = next) {
        const cv_attempt *attempt = &at->against.attempt;
        next = LIST_NEXT(at, link);
        if (job != NULL && (!cv_id_equal(&attempt->job, &job->id) ||
                            (job->state == CV_JOB(RUNNING) && job->attempt == attempt->number)))
            continue;
        LIST_REMOVE(at, link);
        free(at);
    }
}
