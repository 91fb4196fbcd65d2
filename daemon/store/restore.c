/* A restore works inside the data folder, which may be a mount point. It builds the new store in a
 * folder of its own there, and then swaps the two under a mark that keeps a daemon out. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "crypto/random.h"
#include "daemon/store/archive.h"
#include "daemon/store/audit.h"

static const char *const store_names[] = {CV_KEY_ID_NAME, CV_CATALOGUE_NAME, CV_JOURNAL_NAME,
                                          CV_WAL_NAME,    CV_WAL_INDEX_NAME, CV_SEALED_NAME};

typedef struct restore {
    const cv_store_owner *owner;
    const char *folder;
    cv_label label;
    char incoming[PATH_MAX];
    cv_sqlite catalogue;
    cv_arena arena;
    cv_backup_report *report;
} restore;

/* ---- Building the new store ---- */

/* It is the copy that is checked, since the backup could change after a check. */
static cv_status copy_catalogue(restore *work) {
    cv_digest hash;
    CV_TRY(cv_archive_copy(work->folder, work->incoming, CV_CATALOGUE_NAME));
    CV_TRY(cv_archive_hash_catalogue(work->incoming, &hash));
    CV_REQUIRE(cv_digest_equal(&hash, &work->label.catalogue), CV_ERR_DAMAGED,
               "%s/" CV_CATALOGUE_NAME " is not what was written", work->folder);
    CV_TRY(cv_sqlite_open(&work->catalogue, work->incoming, SQLITE_OPEN_READONLY));
    return cv_sqlite_check_format(&work->catalogue, false);
}

static cv_status copy_files(restore *work) {
    char from[PATH_MAX], to[PATH_MAX];
    CV_TRY(cv_file_join(from, work->folder, CV_SEALED_NAME));
    CV_TRY(cv_file_join(to, work->incoming, CV_SEALED_NAME));
    CV_TRY(cv_store_folder_make(to));
    cv_rows named;
    CV_TRY(cv_archive_list(&work->catalogue, &work->arena, &named));
    for (size_t k = 0; k < named.count; k++) {
        const cv_cell *row = named.at[k];
        cv_id file = cv_cell_id(row[0]);
        cv_status status = cv_archive_copy_sealed(from, to, work->owner->key, &file);
        if (status == CV_ERR_DAMAGED && row[2].size > 0) {
            work->report->lacking++; /* as the backup knew */
            continue;
        }
        CV_TRY(status);
        work->report->files++;
        work->report->bytes += (size_t)row[1].number;
    }
    return cv_file_sync(to);
}

static cv_status add_record(const restore *work, cv_database *database) {
    CV_TRY(cv_audit_prepare(database));
    return cv_audit_add(database,
                        &(cv_audit_event){.actor = work->owner->party, .event = CV_EVENT_RESTORED},
                        "from the backup of %s in %s; later records of this party's own are not in "
                        "this log",
                        cv_time_name(work->label.time).text, work->folder);
}

static cv_status write_audit(const restore *work) {
    uv_loop_t loop;
    int error = uv_loop_init(&loop);
    CV_REQUIRE(error == 0, CV_ERR_IO, "cannot make an event loop: %s", uv_strerror(error));
    cv_database *database = NULL;
    cv_status status = cv_database_open(&loop, work->incoming, &database);
    if (status == CV_OK)
        status = add_record(work, database);
    cv_database_close(database);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return status;
}

static cv_status build(restore *work) {
    cv_archive_clear(work->incoming);
    CV_TRY(cv_store_folder_make(work->incoming));
    CV_TRY(copy_catalogue(work));
    CV_TRY(copy_files(work));
    cv_sqlite_close(&work->catalogue);
    CV_TRY(write_audit(work));
    return cv_store_folder_mark_key(work->incoming, work->owner->key);
}

/* ---- Swapping ---- */

static cv_status move_store(const char *from, const char *to) {
    for (size_t k = 0; k < CV_COUNT(store_names); k++) {
        char old_path[PATH_MAX], new_path[PATH_MAX];
        CV_TRY(cv_file_join(old_path, from, store_names[k]));
        CV_TRY(cv_file_join(new_path, to, store_names[k]));
        if (rename(old_path, new_path) != 0 && errno != ENOENT)
            return cv_file_failure(errno, "move", old_path);
    }
    CV_TRY(cv_file_sync(to));
    return cv_file_sync(from);
}

static cv_status move_aside(const char *data, char out[PATH_MAX]) {
    bool has_store = false;
    for (size_t k = 0; k < CV_COUNT(store_names); k++)
        has_store = has_store || cv_store_folder_has(data, store_names[k]);
    if (!has_store)
        return CV_OK;
    char name[64];
    struct tm date = {0};
    gmtime_r(&(time_t){time(NULL)}, &date);
    (void)strftime(name, sizeof name, "before-restore-%Y-%m-%d-XXXXXX", &date);
    CV_TRY(cv_file_join(out, data, name));
    if (mkdtemp(out) == NULL)
        return cv_file_failure(errno, "make a folder in", data);
    return move_store(data, out);
}

static cv_status swap(restore *work) {
    static const char warning[] = "A restore was interrupted. Run `covey restore` again.\n";
    const char *data = work->owner->data;
    char mark[PATH_MAX];
    CV_TRY(cv_file_join(mark, data, CV_RESTORING_NAME));
    CV_TRY(cv_file_keep(data, CV_RESTORING_NAME, warning, strlen(warning)));
    CV_TRY(move_aside(data, work->report->aside));
    CV_TRY(move_store(work->incoming, data));
    if (unlink(mark) != 0)
        return cv_file_failure(errno, "remove", mark);
    return cv_file_sync(data);
}

/* Files that another user wrote would be closed to the daemon. */
static cv_status check_place(const char *data) {
    struct stat found;
    CV_REQUIRE(stat(data, &found) != 0 || found.st_uid == geteuid(), CV_ERR_INPUT,
               "%s belongs to user %u; run the restore as that user", data, found.st_uid);
    CV_REQUIRE(!cv_store_folder_has(data, CV_BACKUP_NAME), CV_ERR_INPUT,
               "the config's data folder, %s, is itself a backup; name another", data);
    return CV_OK;
}

cv_status cv_backup_restore(const cv_store_owner *owner, const char *folder,
                            cv_backup_report *out) {
    restore work = {.owner = owner, .folder = folder, .report = out};
    int lock;
    CV_TRY(cv_crypto_init());
    CV_TRY(cv_label_read(owner, folder, &work.label));
    CV_TRY(cv_file_join(work.incoming, owner->data, "incoming"));
    CV_TRY(check_place(owner->data));
    CV_TRY(cv_store_folder_lock(owner->data, &lock));
    *out = (cv_backup_report){.time = work.label.time};
    cv_status status = cv_annotate(build(&work), "nothing was restored");
    if (status == CV_OK)
        status = swap(&work);
    cv_sqlite_close(&work.catalogue);
    cv_arena_free(&work.arena);
    cv_archive_clear(work.incoming);
    rmdir(work.incoming);
    close(lock);
    return status;
}
