/* The table `announcements` has a row for each pending job that has awaited this organisation, so
 * that a restart neither repeats a command that has ended nor loses one that has not. */
#include "daemon/service/hook.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/order/order.h"
#include "daemon/service/herald.h"

enum { MAX_COMMANDS = 4 };
enum { DUE, RUNNING, ENDED };

typedef struct command_slot {
    cv_hook *hook;
    cv_herald *herald; /* NULL if the slot is free */
    cv_id job;
} command_slot;

struct cv_hook {
    cv_watcher watcher; /* first, so that it leads back to the hook */
    cv_site *site;
    bool is_current; /* the table reflects the ledger up to `position` */
    uint64_t position;
    command_slot slots[MAX_COMMANDS];
};

static bool awaits(const Covey__V1__JobInfo *job, const cv_config *config) {
    for (size_t i = 0; i < job->n_awaits; i++)
        if (strcmp(job->awaits[i], config->cluster.parties[config->party].organisation) == 0)
            return true;
    return false;
}

/* Sets `out` to NULL unless the job is pending. */
static cv_status find_pending(cv_site *site, const cv_id *id, cv_arena *arena, cv_job_record **out,
                              Covey__V1__JobInfo **out_info) {
    CV_TRY(cv_ledger_find_job(site->ledger, id, arena, out));
    if (*out != NULL && (*out)->state == CV_JOB(PENDING))
        return cv_ledger_describe_job(site->ledger, *out, arena, out_info);
    *out = NULL;
    return cv_sql_run(site->database,
                      CV_SQL("DELETE FROM announcements WHERE job = ?", cv_id_cell(id)));
}

static cv_status review(cv_site *site, const cv_id *id, cv_arena *arena) {
    cv_job_record *job;
    Covey__V1__JobInfo *info;
    CV_TRY(find_pending(site, id, arena, &job, &info));
    if (job == NULL || job->changed_at > cv_order_position(site->order) ||
        !awaits(info, site->config))
        return CV_OK;
    return cv_sql_run(site->database, CV_SQL("INSERT OR IGNORE INTO announcements VALUES (?, ?)",
                                             cv_id_cell(id), cv_number_cell(DUE)));
}

static cv_status review_one(cv_site *site, cv_id id) {
    cv_arena arena = {0};
    cv_status status = review(site, &id, &arena);
    cv_arena_free(&arena);
    return status;
}

static cv_status review_ledger(cv_hook *hook, cv_arena *arena) {
    cv_site *site = hook->site;
    uint64_t position = cv_order_position(site->order);
    cv_rows known = {0};
    cv_id_list jobs;
    if (hook->is_current) {
        CV_TRY(cv_ledger_changed_jobs(site->ledger, hook->position, position, arena, &jobs));
    } else {
        CV_TRY(cv_sql_rows(site->database, CV_PLAIN_SQL("SELECT job FROM announcements"), arena,
                           &known));
        CV_TRY(cv_ledger_jobs_in_state(site->ledger, CV_JOB(PENDING), arena, &jobs));
    }
    for (size_t i = 0; i < known.count; i++)
        CV_TRY(review_one(site, cv_cell_id(known.at[i][0])));
    for (size_t i = 0; i < jobs.count; i++)
        CV_TRY(review_one(site, jobs.at[i]));
    hook->position = position;
    hook->is_current = true;
    return CV_OK;
}

static cv_status mark(cv_site *site, const cv_id *job, unsigned state) {
    return cv_sql_run(site->database, CV_SQL("UPDATE announcements SET state = ? WHERE job = ?",
                                             cv_number_cell(state), cv_id_cell(job)));
}

static cv_status conclude(command_slot *slot, cv_status status) {
    if (status != CV_OK)
        cv_log(CV_LOG_WARNING, "job %s was not announced, since the hook failed: %s",
               cv_id_short(&slot->job).text, cv_message());
    slot->herald = NULL;
    return mark(slot->hook->site, &slot->job, ENDED);
}

static void on_changed(cv_watcher *watcher);

static void on_ended(void *context, cv_status status) {
    command_slot *slot = context;
    if (conclude(slot, status) != CV_OK)
        cv_log(CV_LOG_WARNING, "the hook will run again after a restart: %s", cv_message());
    on_changed(&slot->hook->watcher);
}

static cv_status announce(command_slot *slot, cv_arena *arena) {
    cv_site *site = slot->hook->site;
    cv_job_record *job;
    Covey__V1__JobInfo *info;
    CV_TRY(find_pending(site, &slot->job, arena, &job, &info));
    if (job == NULL)
        return CV_OK;
    CV_TRY(mark(site, &slot->job, RUNNING));
    cv_status status = cv_herald_start(site, job, on_ended, slot, &slot->herald);
    return status == CV_OK ? CV_OK : conclude(slot, status);
}

static cv_status fill(command_slot *slot, cv_arena *arena) {
    while (slot->herald == NULL) {
        cv_rows due;
        cv_arena_free(arena);
        CV_TRY(cv_sql_rows(
            slot->hook->site->database,
            CV_SQL("SELECT job FROM announcements WHERE state = ? ORDER BY rowid LIMIT 1",
                   cv_number_cell(DUE)),
            arena, &due));
        if (due.count == 0)
            break;
        slot->job = cv_cell_id(due.at[0][0]);
        CV_TRY(announce(slot, arena));
    }
    return CV_OK;
}

static void on_changed(cv_watcher *watcher) {
    cv_hook *hook = (cv_hook *)watcher;
    if (hook->site->config->hook == NULL) {
        hook->is_current = false; /* a reload may bring one */
        return;
    }
    cv_arena arena = {0};
    cv_status status = review_ledger(hook, &arena);
    for (size_t i = 0; i < MAX_COMMANDS && status == CV_OK; i++)
        status = fill(&hook->slots[i], &arena);
    if (status != CV_OK)
        cv_log(CV_LOG_WARNING, "the hook must wait for the ledger's next change: %s", cv_message());
    cv_arena_free(&arena);
}

cv_status cv_hook_start(cv_site *site, cv_hook **out) {
    CV_TRY(cv_database_script(site->database,
                              "CREATE TABLE IF NOT EXISTS announcements (job BLOB PRIMARY KEY, "
                              "state INTEGER NOT NULL)"));
    CV_TRY(cv_sql_run(site->database, CV_SQL("UPDATE announcements SET state = ? WHERE state = ?",
                                             cv_number_cell(DUE), cv_number_cell(RUNNING))));
    cv_hook *hook = *out = calloc(1, sizeof *hook);
    CV_REQUIRE_MEMORY(hook);
    hook->site = site;
    hook->watcher.changed = on_changed;
    for (size_t i = 0; i < MAX_COMMANDS; i++)
        hook->slots[i].hook = hook;
    cv_order_watch(site->order, &hook->watcher);
    on_changed(&hook->watcher);
    return CV_OK;
}

void cv_hook_close(cv_hook *hook) {
    if (hook == NULL)
        return;
    cv_order_unwatch(hook->site->order, &hook->watcher);
    for (size_t i = 0; i < MAX_COMMANDS; i++)
        cv_herald_abandon(hook->slots[i].herald);
    free(hook);
}
