#include "daemon/store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/store/flusher.h"
#include "daemon/store/sqlite.h"

struct cv_database {
    cv_sqlite sqlite;
    cv_flusher *flusher; /* NULL in memory */
    int lock;
    bool is_closed;

    unsigned depth;  /* of transactions */
    cv_error undone; /* why the open transaction is gone, though its callers have not returned */
    bool was_full;

    uv_async_t wake;
    uint64_t generation; /* grows with each commit */
    TAILQ_HEAD(cv_durables, cv_durable) waiters;
    size_t waiter_count;
};

/* ---- Waiting for the disk ---- */

static uint64_t durable_generation(cv_database *database) {
    return database->flusher != NULL ? cv_flusher_synced(database->flusher) : UINT64_MAX;
}

/* Outside a transaction. A waiter may have counted on a commit that did not come about. */
static void request_sync(cv_database *database) {
    uint64_t wanted = TAILQ_LAST(&database->waiters, cv_durables)->generation;
    database->generation = CV_MAX(database->generation, wanted);
    if (wanted <= durable_generation(database))
        uv_async_send(&database->wake);
    else
        cv_flusher_request(database->flusher, wanted);
}

void cv_database_when_durable(cv_database *database, cv_durable *waiter) {
    if (waiter->is_waiting || database->is_closed)
        return;
    waiter->is_waiting = true;
    waiter->generation = database->generation + (database->depth > 0);
    TAILQ_INSERT_TAIL(&database->waiters, waiter, link);
    database->waiter_count++;
    uv_ref((uv_handle_t *)&database->wake);
    if (database->depth == 0)
        request_sync(database);
}

void cv_database_forget(cv_database *database, cv_durable *waiter) {
    if (!waiter->is_waiting)
        return;
    waiter->is_waiting = false;
    TAILQ_REMOVE(&database->waiters, waiter, link);
    if (--database->waiter_count == 0)
        uv_unref((uv_handle_t *)&database->wake);
}

/* No more than waited at first, so that one who always asks again cannot starve the loop. */
static void run_waiters(uv_async_t *wake) {
    cv_database *database = wake->data;
    uint64_t durable = durable_generation(database);
    for (size_t left = database->waiter_count; left > 0 && !database->is_closed; left--) {
        cv_durable *waiter = TAILQ_FIRST(&database->waiters);
        if (waiter == NULL || waiter->generation > durable)
            return;
        cv_database_forget(database, waiter);
        waiter->run(waiter);
    }
}

/* As SQLite's WAL hook, it also takes the place of the automatic checkpoint. */
static int note_commit(void *argument, sqlite3 *handle, const char *name, int pages) {
    (void)handle, (void)name;
    cv_database *database = argument;
    database->generation++;
    cv_flusher_note_commit(database->flusher, pages);
    return SQLITE_OK;
}

/* ---- Opening ---- */

/* SQLite gives the WAL and its index the mode of the database. */
static cv_status claim_folder(cv_database *database, const char *folder) {
    CV_TRY(cv_store_folder_lock(folder, &database->lock));
    CV_REQUIRE(!cv_store_folder_has(folder, CV_RESTORING_NAME), CV_ERR_INPUT,
               "a restore into %s was interrupted; run `covey restore` again", folder);
    CV_REQUIRE(!cv_store_folder_has(folder, CV_BACKUP_NAME) &&
                   !cv_store_folder_has(folder, CV_UNFINISHED_NAME),
               CV_ERR_INPUT, "%s is a backup and not a data folder; see `covey restore --help`",
               folder);
    cv_flusher_make_way(database->lock);
    if (cv_store_folder_has(folder, CV_CATALOGUE_NAME))
        return CV_OK;
    CV_REQUIRE(!cv_store_folder_has(folder, CV_KEY_ID_NAME), CV_ERR_DAMAGED,
               "%s has lost its " CV_CATALOGUE_NAME "; put it back, or see `covey restore --help`",
               folder);
    int file = openat(database->lock, CV_CATALOGUE_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return cv_file_failure(errno, "make a catalogue in", folder);
    close(file);
    return CV_OK;
}

static cv_status open_on_disk(cv_database *database, const char *folder) {
    CV_TRY(claim_folder(database, folder));
    CV_TRY(cv_sqlite_open(&database->sqlite, folder, SQLITE_OPEN_READWRITE));
    /* An empty catalogue beside a vault was cut, and starting afresh would erase every file. */
    CV_TRY(cv_sqlite_check_format(&database->sqlite, !cv_store_folder_has(folder, CV_KEY_ID_NAME)));
    CV_TRY(cv_sqlite_script(&database->sqlite,
                            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                            "PRAGMA journal_size_limit = 33554432; PRAGMA cache_size = -16384;"
                            "PRAGMA user_version"));
    CV_TRY(cv_flusher_start(folder, database->lock, &database->wake, &database->flusher));
    sqlite3_wal_hook(database->sqlite.handle, note_commit, database);
    return CV_OK;
}

static cv_status open_catalogue(cv_database *database, uv_loop_t *loop, const char *folder) {
    if (folder != NULL)
        CV_TRY(open_on_disk(database, folder));
    else
        CV_TRY(cv_sqlite_open(&database->sqlite, NULL, SQLITE_OPEN_READWRITE));
    int error = uv_async_init(loop, &database->wake, run_waiters);
    CV_REQUIRE(error == 0, CV_ERR_IO, "cannot open the catalogue: %s", uv_strerror(error));
    database->wake.data = database;
    uv_unref((uv_handle_t *)&database->wake);
    return CV_OK;
}

static void close_files(cv_database *database) {
    cv_flusher_stop(database->flusher);
    cv_sqlite_close(&database->sqlite);
    if (database->lock >= 0)
        close(database->lock);
}

cv_status cv_database_open(uv_loop_t *loop, const char *folder, cv_database **out) {
    cv_database *database = calloc(1, sizeof *database);
    CV_REQUIRE_MEMORY(database);
    database->lock = -1;
    TAILQ_INIT(&database->waiters);
    cv_status status = open_catalogue(database, loop, folder);
    if (status != CV_OK) {
        close_files(database);
        free(database);
        return status;
    }
    *out = database;
    return CV_OK;
}

static void free_database(uv_handle_t *wake) {
    free(wake->data);
}

void cv_database_close(cv_database *database) {
    if (database == NULL)
        return;
    database->is_closed = true;
    close_files(database);
    uv_close((uv_handle_t *)&database->wake, free_database);
}

/* ---- Statements and transactions ---- */

static void relieve_if_full(cv_database *database) {
    if (database->was_full && database->flusher != NULL)
        cv_flusher_relieve(database->flusher);
    database->was_full = false;
}

/* On some failures SQLite rolls back the whole transaction, savepoints and all. A caller who went
 * on would then commit each later statement by itself, so all fail until the outermost has ended.
 */
static cv_status settle(cv_database *database, cv_status status) {
    database->was_full |= status == CV_ERR_LIMIT;
    if (database->depth == 0)
        relieve_if_full(database);
    else if (status != CV_OK && sqlite3_get_autocommit(database->sqlite.handle))
        cv_error_keep(&database->undone, status);
    return status;
}

static cv_status ask_once(cv_database *database, cv_sql sql, cv_sql_answer answer) {
    CV_TRY(cv_error_raise(&database->undone));
    return settle(database, cv_sqlite_ask(&database->sqlite, sql, answer));
}

/* A statement by itself that found the disk full has done nothing, and now has the reserve. */
static cv_status ask(cv_database *database, cv_sql sql, cv_sql_answer answer) {
    cv_status status = ask_once(database, sql, answer);
    return status == CV_ERR_LIMIT && database->depth == 0 ? ask_once(database, sql, answer)
                                                          : status;
}

cv_status cv_sql_run(cv_database *database, cv_sql sql) {
    return ask(database, sql, (cv_sql_answer){0});
}

cv_status cv_sql_rows(cv_database *database, cv_sql sql, cv_arena *arena, cv_rows *out) {
    return ask(database, sql, (cv_sql_answer){.arena = arena, .rows = out});
}

cv_status cv_sql_number(cv_database *database, cv_sql sql, uint64_t *out) {
    return ask(database, sql, (cv_sql_answer){.number = out});
}

cv_status cv_database_script(cv_database *database, const char *sql) {
    CV_TRY(cv_error_raise(&database->undone));
    return settle(database, cv_sqlite_script(&database->sqlite, sql));
}

/* Leaves the thread's message alone. A savepoint that cannot be undone dooms all around it. */
static void roll_back(cv_database *database, cv_status why) {
    sqlite3 *handle = database->sqlite.handle;
    if (database->depth > 1 && database->undone.code == CV_OK &&
        sqlite3_exec(handle, "ROLLBACK TO inner_work; RELEASE inner_work", NULL, NULL, NULL) ==
            SQLITE_OK)
        return;
    cv_error_keep(&database->undone, why);
    if (!sqlite3_get_autocommit(handle))
        sqlite3_exec(handle, "ROLLBACK", NULL, NULL, NULL);
}

static void end_outermost(cv_database *database) {
    database->undone.code = CV_OK;
    relieve_if_full(database);
    if (database->waiter_count > 0)
        request_sync(database);
}

cv_status cv_database_transact(cv_database *database, cv_status (*work)(void *), void *argument) {
    bool is_outermost = database->depth == 0;
    CV_TRY(cv_sql_run(database, is_outermost ? CV_PLAIN_SQL("BEGIN IMMEDIATE")
                                             : CV_PLAIN_SQL("SAVEPOINT inner_work")));
    database->depth++;
    cv_status status = work(argument);
    if (status == CV_OK)
        status = cv_sql_run(database, is_outermost ? CV_PLAIN_SQL("COMMIT")
                                                   : CV_PLAIN_SQL("RELEASE inner_work"));
    if (status != CV_OK)
        roll_back(database, status);
    if (--database->depth == 0)
        end_outermost(database);
    return status;
}
