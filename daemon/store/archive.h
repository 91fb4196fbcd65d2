/* What making and restoring a backup share. For daemon/store/ alone. All of it blocks.
 *
 * A backup is a catalogue, the sealed files that it names, and a label, which is written last. The
 * label has the catalogue's hash and is authenticated with the storage key, as each file is. */
#ifndef CV_DAEMON_STORE_ARCHIVE_H
#define CV_DAEMON_STORE_ARCHIVE_H

#include "daemon/store/backup.h"
#include "daemon/store/sqlite.h"

typedef struct cv_label {
    uint64_t time;
    cv_digest catalogue;
} cv_label;

cv_status cv_label_write(const cv_store_owner *owner, const char *folder, const cv_label *label);

/* Refuses an unfinished or altered backup, a newer format, and another party's or key's. */
cv_status cv_label_read(const cv_store_owner *owner, const char *folder, cv_label *out);

/* No connection of this process may have the catalogue open. */
cv_status cv_archive_hash_catalogue(const char *folder, cv_digest *out);

/* A row for each sealed file that a catalogue names: its cv_id, size and trouble, by id. */
cv_status cv_archive_list(cv_sqlite *catalogue, cv_arena *arena, cv_rows *out);

/* Each makes a new private file in the folder `to` and syncs it, or leaves none. A source that is
 * missing or unreadable is CV_ERR_DAMAGED. The second takes folders of sealed files, and
 * authenticates its copy. */
cv_status cv_archive_copy(const char *from, const char *to, const char *name);
cv_status cv_archive_copy_sealed(const char *from, const char *to, const cv_digest *key,
                                 const cv_id *file);

/* Removes a store's own files from a folder that a backup or a restore was writing. */
void cv_archive_clear(const char *folder);

#endif
