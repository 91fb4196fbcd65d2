#include "daemon/store/backup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "crypto/random.h"
#include "daemon/store/archive.h"
#include "daemon/store/holdings.h"

/* A value that is replaced between the snapshot and its copy is in neither version. A new snapshot
 * mends that, and is quick since the copies so far are kept, but a busy daemon may never hold
 * still.
 */
enum { MOST_SNAPSHOTS = 5 };

typedef struct backup {
    const cv_store_owner *owner;
    const char *folder;
    char from[PATH_MAX], to[PATH_MAX]; /* the folders of sealed files */
    cv_sqlite live, snapshot;
    cv_arena arena;
    cv_bytes copies;
    cv_rows named;
    bool has_missed_a_value;
    cv_backup_report *report;
} backup;

static cv_status check_integrity(backup *work) {
    cv_rows rows;
    CV_TRY(cv_sqlite_ask(&work->snapshot, CV_PLAIN_SQL("PRAGMA integrity_check(1)"),
                         (cv_sql_answer){.arena = &work->arena, .rows = &rows}));
    CV_REQUIRE(rows.count == 1 && strcmp(rows.at[0][0].text, "ok") == 0, CV_ERR_DAMAGED,
               "%s is damaged, so no backup was made; see `covey restore --help`", work->live.path);
    return CV_OK;
}

/* In one step, and so in one read transaction, which holds up no writer. The daemon's log is then
 * synced, so that a backup never knows of a commit that the daemon could yet lose. */
static cv_status take_snapshot(backup *work) {
    cv_sqlite_close(&work->snapshot);
    CV_TRY(cv_file_keep(work->folder, CV_CATALOGUE_NAME, "", 0));
    CV_TRY(cv_sqlite_open(&work->snapshot, work->folder, SQLITE_OPEN_READWRITE));
    *work->report = (cv_backup_report){.time = cv_now()};
    sqlite3_backup *copy =
        sqlite3_backup_init(work->snapshot.handle, "main", work->live.handle, "main");
    if (copy == NULL)
        return cv_sqlite_failure(&work->snapshot, sqlite3_extended_errcode(work->snapshot.handle));
    int code = sqlite3_backup_step(copy, -1);
    sqlite3_backup_finish(copy);
    if (code != SQLITE_DONE)
        return cv_annotate(cv_sqlite_failure(&work->snapshot, code), "cannot copy %s",
                           work->live.path);
    char log[PATH_MAX];
    CV_TRY(cv_file_join(log, work->owner->data, CV_WAL_NAME));
    CV_TRY(cv_file_sync(log));
    return cv_sqlite_script(&work->snapshot, "PRAGMA user_version; PRAGMA journal_mode = DELETE");
}

static cv_status kind_of(cv_sqlite *catalogue, const cv_id *file, uint64_t *out) {
    return cv_sqlite_ask(catalogue,
                         CV_SQL("SELECT kind FROM holdings WHERE file = ?", cv_id_cell(file)),
                         (cv_sql_answer){.number = out});
}

/* The daemon erases a file only after its row, so one that still has a row is damaged. */
static cv_status note_lack(backup *work, const cv_id *file) {
    cv_error why = {0};
    cv_error_keep(&why, CV_ERR_DAMAGED);
    uint64_t kind_now, kind_then;
    CV_TRY(kind_of(&work->live, file, &kind_now));
    CV_TRY(kind_of(&work->snapshot, file, &kind_then));
    work->report->lacking++;
    work->has_missed_a_value |= kind_now == 0 && kind_then == CV_HOLDING_VALUE;
    if (kind_now != 0 && work->report->damaged++ == 0)
        work->report->damage = why;
    const char *trouble = kind_now != 0 ? why.message : "it was erased while the backup was made";
    return cv_sqlite_run(&work->snapshot, CV_SQL("UPDATE holdings SET trouble = ? WHERE file = ?",
                                                 cv_text_cell(trouble), cv_id_cell(file)));
}

static cv_status copy_file(backup *work, const cv_cell *row) {
    cv_id file = cv_cell_id(row[0]);
    cv_status status = cv_store_folder_has(work->to, cv_id_name(&file).text)
                           ? CV_OK
                           : cv_archive_copy_sealed(work->from, work->to, work->owner->key, &file);
    if (status == CV_ERR_DAMAGED)
        return note_lack(work, &file);
    work->report->files++;
    work->report->bytes += (size_t)row[1].number;
    return status;
}

static cv_status copy_all(backup *work) {
    cv_arena_free(&work->arena);
    work->has_missed_a_value = false;
    CV_TRY(take_snapshot(work));
    CV_TRY(cv_archive_list(&work->snapshot, &work->arena, &work->named));
    for (size_t k = 0; k < work->named.count; k++)
        CV_TRY(copy_file(work, work->named.at[k]));
    return CV_OK;
}

static int compare_with_row(const void *file, const void *row) {
    cv_id named = cv_cell_id((*(cv_cell *const *)row)[0]);
    return cv_store_compare_ids(file, &named);
}

/* Those that only an earlier snapshot named. */
static cv_status remove_other_copies(backup *work) {
    CV_TRY(cv_store_folder_list(work->to, &work->copies));
    const cv_id *files = (const cv_id *)work->copies.data;
    for (size_t k = 0; k < work->copies.size / sizeof *files; k++) {
        if (work->named.count > 0 && bsearch(&files[k], work->named.at, work->named.count,
                                             sizeof *work->named.at, compare_with_row) != NULL)
            continue;
        char path[PATH_MAX];
        CV_TRY(cv_file_join(path, work->to, cv_id_name(&files[k]).text));
        if (unlink(path) != 0)
            return cv_file_failure(errno, "remove", path);
    }
    return cv_file_sync(work->to);
}

static cv_status finish(backup *work) {
    cv_sqlite_close(&work->snapshot);
    char path[PATH_MAX];
    CV_TRY(cv_file_join(path, work->folder, CV_CATALOGUE_NAME));
    CV_TRY(cv_file_sync(path));
    cv_label label = {.time = work->report->time};
    CV_TRY(cv_archive_hash_catalogue(work->folder, &label.catalogue));
    CV_TRY(cv_label_write(work->owner, work->folder, &label));
    CV_TRY(cv_file_join(path, work->folder, CV_UNFINISHED_NAME));
    if (unlink(path) != 0)
        return cv_file_failure(errno, "remove", path);
    return cv_file_sync(work->folder);
}

static cv_status fill(backup *work) {
    static const char warning[] = "This backup is being written, or was interrupted.\n";
    CV_TRY(cv_file_keep(work->folder, CV_UNFINISHED_NAME, warning, strlen(warning)));
    CV_TRY(cv_store_folder_make(work->to));
    unsigned snapshots = 0;
    do
        CV_TRY(copy_all(work));
    while (work->has_missed_a_value && ++snapshots < MOST_SNAPSHOTS);
    CV_TRY(check_integrity(work));
    CV_TRY(remove_other_copies(work));
    return finish(work);
}

static cv_status open_source(backup *work) {
    const char *data = work->owner->data;
    CV_TRY(cv_file_join(work->from, data, CV_SEALED_NAME));
    CV_TRY(cv_file_join(work->to, work->folder, CV_SEALED_NAME));
    CV_REQUIRE(!cv_store_folder_has(data, CV_RESTORING_NAME), CV_ERR_INPUT,
               "a restore into %s has not finished", data);
    CV_REQUIRE(cv_store_folder_has(data, CV_KEY_ID_NAME), CV_ERR_INPUT,
               "found no store in %s: coveyd has never run there, or this is not the daemon's user",
               data);
    CV_TRY(cv_store_folder_check_key(data, work->owner->key));
    CV_TRY(cv_sqlite_open(&work->live, data, SQLITE_OPEN_READONLY));
    return cv_sqlite_check_format(&work->live, false);
}

static cv_status refuse_entry(void *folder, const char *name) {
    return CV_FAIL(CV_ERR_INPUT, "%s is not empty (it has %s); give each backup a new folder",
                   (const char *)folder, name);
}

/* It looks first so as to leave another folder's mode alone, and again once no other can enter. */
static cv_status claim(const char *folder, int *out_lock) {
    if (cv_store_folder_has(folder, "."))
        CV_TRY(cv_file_each(folder, refuse_entry, (void *)folder));
    CV_TRY(cv_store_folder_lock(folder, out_lock));
    return cv_file_each(folder, refuse_entry, (void *)folder);
}

cv_status cv_backup_make(const cv_store_owner *owner, const char *folder, cv_backup_report *out) {
    CV_TRY(cv_crypto_init());
    backup work = {.owner = owner, .folder = folder, .report = out};
    int lock = -1;
    cv_status status = open_source(&work);
    if (status == CV_OK)
        status = claim(folder, &lock);
    bool is_ours = status == CV_OK;
    if (is_ours)
        status = fill(&work);
    cv_sqlite_close(&work.snapshot);
    cv_sqlite_close(&work.live);
    cv_arena_free(&work.arena);
    cv_bytes_free(&work.copies);
    if (is_ours && status != CV_OK)
        cv_archive_clear(folder);
    if (lock >= 0)
        close(lock);
    return status;
}
