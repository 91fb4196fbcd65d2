/* Backups of a data folder. Each call blocks, and runs outside the daemon. */
#ifndef CV_DAEMON_STORE_BACKUP_H
#define CV_DAEMON_STORE_BACKUP_H

#include "base/file.h"
#include "crypto/hash.h"

/* Whose store it is. Borrows all three. */
typedef struct cv_store_owner {
    const char *party, *data;
    const cv_digest *key;
} cv_store_owner;

typedef struct cv_backup_report {
    uint64_t time;        /* of the snapshot, as cv_now gives it */
    size_t files, bytes;  /* sealed files that were copied */
    size_t lacking;       /* files that the catalogue names and the backup lacks */
    size_t damaged;       /* those of them that are damaged or missing in the data folder */
    cv_error damage;      /* of the first such */
    char aside[PATH_MAX]; /* where a restore moved what was there, or "" */
} cv_backup_report;

/* Writes a backup into a new or empty folder, whether or not the daemon runs. A damaged file does
 * not stop it. On failure it removes what it wrote. */
cv_status cv_backup_make(const cv_store_owner *owner, const char *folder, cv_backup_report *out);

/* Refuses while a daemon has the data folder. Nothing there changes until all of the backup has
 * been copied and authenticated. */
cv_status cv_backup_restore(const cv_store_owner *owner, const char *folder, cv_backup_report *out);

#endif
