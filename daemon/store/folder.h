/* The names in a data folder, and the lock on it. Any thread may call; all of it blocks. */
#ifndef CV_DAEMON_STORE_FOLDER_H
#define CV_DAEMON_STORE_FOLDER_H

#include "base/file.h"
#include "base/id.h"
#include "crypto/hash.h"

#define CV_CATALOGUE_NAME "catalogue.db"
#define CV_JOURNAL_NAME CV_CATALOGUE_NAME "-journal"
#define CV_WAL_NAME CV_CATALOGUE_NAME "-wal"
#define CV_WAL_INDEX_NAME CV_CATALOGUE_NAME "-shm"
#define CV_RESERVE_NAME "reserve"
#define CV_SEALED_NAME "sealed"
#define CV_KEY_ID_NAME "key-id"

/* A folder that has one of these is no place for a daemon. */
#define CV_RESTORING_NAME "restoring"
#define CV_BACKUP_NAME "backup-label"
#define CV_UNFINISHED_NAME "backup-unfinished"

/* Makes a private folder for good, with its parents, unless it is there. */
cv_status cv_store_folder_make(const char *folder);

/* Makes the folder if need be, closes it to other users, and locks it until the caller closes the
 * descriptor `out_lock` or dies. */
cv_status cv_store_folder_lock(const char *folder, int *out_lock);

bool cv_store_folder_has(const char *folder, const char *name);

/* Refuses a storage key other than the one that the folder is marked with. */
cv_status cv_store_folder_check_key(const char *folder, const cv_digest *key);
cv_status cv_store_folder_mark_key(const char *folder, const cv_digest *key);

/* Appends the cv_id of each file in a folder of sealed files to `out`. Other names are passed
 * over. The caller frees `out` even on failure. */
cv_status cv_store_folder_list(const char *sealed, cv_bytes *out);

/* For qsort and bsearch. */
int cv_store_compare_ids(const void *a, const void *b);

#endif
