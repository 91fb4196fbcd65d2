/* What this party has on its own disk, and for which job. The ledger says what should exist; this
 * says where it is. All of it belongs to the loop's thread.
 *
 * A file is finished before its row is written, and erased only once the removal of its row is
 * durable, so a crash leaves at worst a file without a row, which the next start erases. */
#ifndef CV_DAEMON_STORE_HOLDINGS_H
#define CV_DAEMON_STORE_HOLDINGS_H

#include "daemon/store/database.h"
#include "daemon/store/vault.h"

typedef struct cv_holdings cv_holdings;

typedef enum cv_holding_kind {
    /* A job as its client sent it. The file has the graph's size as 8 bytes, the graph, and this
     * party's piece of each input that is not stored. `name` is the upload's id in hexadecimal, and
     * `details` the encoded Manifest that this party made of it. */
    CV_HOLDING_UPLOAD = 1,

    /* That an attempt ended well here. The file has this party's piece of each released result, and
     * `details` is an encoded Outcome. `name` is "". */
    CV_HOLDING_OUTCOME = 2,

    /* This party's piece of the version of `name` that the job writes. The file has a byte of flags
     * and then the piece, in the form of an input. */
    CV_HOLDING_VALUE = 3,
} cv_holding_kind;

/* Found by its kind, job and name. */
typedef struct cv_holding {
    cv_holding_kind kind;
    cv_id job;
    const char *name;
    unsigned attempt; /* 0 for an upload */
    bool has_file;    /* false if there were no bytes to keep, or they were discarded */
    cv_id file;
    ProtobufCBinaryData slip; /* the file itself, if it is one; see vault.h */
    size_t size;
    ProtobufCBinaryData details;
    uint64_t time;       /* set when it is added, as cv_now gives it */
    const char *trouble; /* why the file is of no use; "" or NULL if nothing is known against it */
} cv_holding;

typedef struct cv_holding_list {
    cv_holding *at;
    size_t count;
} cv_holding_list;

/* Opens its file or slip, as cv_unsealer_new does. Any thread may call. */
cv_status cv_holding_open(cv_vault *vault, const cv_holding *holding, bool is_last_use,
                          cv_unsealer **out);

/* Erases every file that has no row, notes trouble in each row that has lost its file, and clears
 * it where the file is whole again. Borrows both arguments. */
cv_status cv_holdings_open(cv_database *database, cv_vault *vault, cv_holdings **out);

/* Before the database. Accepts NULL. */
void cv_holdings_close(cv_holdings *holdings);

/* Refuses one that is there already. If it fails, or a transaction around it does, the caller
 * erases the file. */
cv_status cv_holdings_add(cv_holdings *holdings, const cv_holding *holding);

/* Sets `out` to NULL if there is none. Whatever these two give lives in `arena`. */
cv_status cv_holdings_find(cv_holdings *holdings, cv_holding_kind kind, const cv_id *job,
                           const char *name, cv_arena *arena, cv_holding **out);
cv_status cv_holdings_of_job(cv_holdings *holdings, const cv_id *job, cv_arena *arena,
                             cv_holding_list *out);

/* Those of a kind that were added before `time`, oldest first, without details or slip. */
cv_status cv_holdings_older(cv_holdings *holdings, cv_holding_kind kind, uint64_t time,
                            cv_arena *arena, cv_holding_list *out);

/* The file goes once the removal is durable, and before any waiter that asks after this call runs.
 * It stays if a transaction around this call fails. */
cv_status cv_holdings_remove(cv_holdings *holdings, const cv_holding *holding);

cv_status cv_holdings_note_trouble(cv_holdings *holdings, const cv_holding *holding,
                                   const char *trouble);

/* Notes that a recipient has fetched a job's outcome. Once `recipients` different ones have, its
 * file goes as above, and its row stays. */
cv_status cv_holdings_note_fetched(cv_holdings *holdings, const cv_id *job, const char *recipient,
                                   size_t recipients);

#endif
