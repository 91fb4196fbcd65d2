/* A commit erases what its job replaces, so a party takes none on the sequencer's word: it must
 * have voted for it. Only a party that has lost its memory cannot know. Either its operator has
 * said so, by restoring it, or every other party has the entry, and one of them has checked it. */
#include <inttypes.h>

#include "daemon/order/state.h"
#include "daemon/store/audit.h"

cv_status cv_recovery_start(cv_order *order) {
    CV_TRY(cv_audit_is_recovering(order->site->database, &order->is_recovering));
    order->is_recovering |= order->head.position == 0;
    return CV_OK;
}

cv_status cv_recovery_check_commit(cv_order *order, const Covey__V1__LedgerEntry *entry,
                                   cv_arena *arena) {
    cv_id job;
    cv_holding *outcome;
    if (order->is_recovering || entry->kind_case != COVEY__V1__LEDGER_ENTRY__KIND_COMMIT)
        return CV_OK;
    CV_REQUIRE(cv_id_read(entry->commit->job_id, "job id", &job) == CV_OK, CV_ERR_PEER, "%s",
               cv_message());
    CV_TRY(cv_holdings_find(order->site->holdings, CV_HOLDING_OUTCOME, &job, "", arena, &outcome));
    if (outcome != NULL && outcome->attempt == entry->commit->attempt)
        return CV_OK;
    CV_EACH_PEER(peer, order) {
        const cv_peer *other = &order->peers[peer];
        CV_REQUIRE(
            other->position >= entry->position, CV_ERR_DENIED,
            "entry %" PRIu64 " commits job %s, which this party did not run and %s does not "
            "confirm; if this party's disk was put back to an earlier day, see `covey restore "
            "--help`",
            entry->position, cv_id_short(&job).text, cv_party_name(order->config, peer));
    }
    return CV_OK;
}

/* The sequencer may have been restored too, so it takes every party to tell. */
void cv_recovery_end_if_in_step(cv_order *order) {
    CV_EACH_PEER(peer, order) {
        if (!order->peers[peer].has_progress)
            return;
    }
    if (!order->is_recovering || cv_require_in_step(order) != CV_OK)
        return;
    bool was_restored = false;
    cv_audit_event event = {.actor = cv_party_name(order->config, order->config->party),
                            .event = CV_EVENT_RECOVERED};
    cv_status status = cv_audit_is_recovering(order->site->database, &was_restored);
    if (status == CV_OK && was_restored)
        status = cv_audit_add(order->site->database, &event,
                              "has caught up with the ledger's %" PRIu64 " entries",
                              order->head.position);
    order->is_recovering = status != CV_OK;
}

void cv_recovery_tell_peers(cv_order *order) {
    CV_EACH_PEER(peer, order) {
        if (!cv_is_sequencer(order) && order->told != order->head.position)
            cv_progress_send(order, peer, false);
    }
    order->told = order->head.position;
}
