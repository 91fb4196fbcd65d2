/* The way of an entry through this party: written, synced, and only then acted on. */
#include "daemon/order/state.h"

static void log_change(cv_site *site, const cv_job_record *job) {
    const char *submitter = job->terms->manifest->submitter;
    const Covey__V1__Failure *failure = job->failure;
    cv_id_text name = cv_id_short(&job->id);
    const char *party = failure != NULL ? failure->party : "", *colon = party[0] != 0 ? ": " : "";
    if (job->state == CV_JOB(DONE)) {
        site->totals.jobs_done++;
        cv_log(CV_LOG_INFO, "job %s of %s done", name.text, submitter);
    } else if (job->state == CV_JOB(FAILED) && failure != NULL) {
        site->totals.jobs_failed++;
        cv_log(CV_LOG_WARNING, "job %s of %s failed: %s%s%s", name.text, submitter, party, colon,
               failure->message);
    } else if (job->state == CV_JOB(QUEUED) && failure != NULL) {
        cv_log(CV_LOG_WARNING, "job %s of %s was cut off, and will run again: %s%s%s", name.text,
               submitter, party, colon, failure->message);
    } else if (job->state == CV_JOB(PENDING)) {
        cv_log(CV_LOG_INFO, "job %s of %s awaits consent", name.text, submitter);
    }
    site->totals.retries += job->state == CV_JOB(RUNNING) && job->attempt > 1;
}

static cv_status follow_job(cv_order *order, const cv_id *id, cv_arena *arena) {
    cv_job_record *job;
    CV_TRY(cv_ledger_find_job(order->site->ledger, id, arena, &job));
    cv_ballots_forget(order, job);
    CV_TRY(cv_runs_follow(order->site->runs, job));
    log_change(order->site, job);
    return CV_OK;
}

/* A job that has changed again since is left for when that change is on the disk. */
static cv_status act(cv_order *order, uint64_t until, cv_arena *arena) {
    cv_id_list changed;
    CV_TRY(cv_ledger_changed_jobs(order->site->ledger, order->position, until, arena, &changed));
    for (size_t i = 0; i < changed.count; i++) {
        cv_arena scratch = {0};
        cv_status status = follow_job(order, &changed.at[i], &scratch);
        cv_arena_free(&scratch);
        CV_TRY(status);
    }
    order->position = until;
    CV_EACH_PEER(peer, order) {
        cv_entries_send(order, peer);
    }
    cv_order_wake(order, true);
    for (size_t i = 0; i < changed.count; i++)
        cv_watchers_call(order, &changed.at[i]);
    return CV_OK;
}

static void on_synced(cv_durable *synced);

void cv_journal_sync(cv_order *order) {
    if (order->synced.is_waiting || order->position == order->head.position)
        return;
    order->syncing = order->head.position;
    order->synced.run = on_synced;
    cv_database_when_durable(order->site->database, &order->synced);
}

static void on_synced(cv_durable *synced) {
    cv_order *order = (cv_order *)((char *)synced - offsetof(cv_order, synced));
    cv_arena arena = {0};
    if (act(order, order->syncing, &arena) == CV_OK)
        cv_journal_sync(order);
    else
        cv_log(CV_LOG_ERROR, "cannot act on the ledger: %s", cv_message());
    cv_arena_free(&arena);
}

typedef struct writing {
    cv_order *order;
    cv_status (*work)(void *, cv_arena *);
    void *argument;
    cv_arena arena;
    cv_ledger_head head;
} writing;

static cv_status write_and_tidy(void *argument) {
    writing *self = argument;
    uint64_t before = self->order->head.position;
    CV_TRY(self->work(self->argument, &self->arena));
    CV_TRY(cv_ledger_read_head(self->order->site->ledger, &self->head));
    if (self->head.position == before)
        return CV_OK;
    return cv_tidy_after(self->order, before, self->head.position, &self->arena);
}

/* The peers hear when this party can no longer write, and when it can again. */
static void note_trouble(cv_order *order, cv_status status) {
    bool is_news = (status == CV_OK) != (order->trouble.code == CV_OK);
    order->trouble.code = CV_OK;
    cv_error_keep(&order->trouble, status);
    if (!is_news)
        return;
    if (status != CV_OK)
        cv_log(CV_LOG_ERROR, "cannot write the ledger: %s", order->trouble.message);
    else
        cv_log(CV_LOG_INFO, "the ledger can be written again");
    CV_EACH_PEER(peer, order) {
        cv_progress_send(order, peer, status == CV_OK);
    }
    cv_order_wake(order, true);
}

cv_status cv_journal_write(cv_order *order, cv_status (*work)(void *, cv_arena *), void *argument) {
    writing self = {.order = order, .work = work, .argument = argument};
    cv_status status = cv_database_transact(order->site->database, write_and_tidy, &self);
    cv_arena_free(&self.arena);
    if (status == CV_ERR_PEER) /* the entry is at fault, not this party */
        return status;
    if (status == CV_OK)
        order->head = self.head;
    note_trouble(order, status);
    cv_journal_sync(order);
    return cv_error_raise(&order->trouble);
}
