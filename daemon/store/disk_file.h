/* A sealed file on the disk, as it is written or read once from its start. For daemon/store/ alone,
 * and for one thread at a time. All of it blocks. */
#ifndef CV_DAEMON_STORE_DISK_FILE_H
#define CV_DAEMON_STORE_DISK_FILE_H

#include "base/file.h"
#include "crypto/seal.h"

typedef struct cv_disk_file {
    char path[PATH_MAX];
    int descriptor;
    cv_seal seal;
    uint8_t *chunk;  /* in the clear, with room for a tag */
    size_t capacity; /* of that, without the tag */
    size_t at, end;  /* in the chunk: the next byte, and when reading how many it has */
    size_t rest;     /* the bytes that are not yet on the disk, or not yet taken from it */
    cv_error failure;
} cv_disk_file;

/* `folder` holds the sealed files. After these two the caller ends the file, even on failure. */
cv_status cv_disk_file_create(cv_disk_file *file, const char *folder, const cv_digest *key,
                              const cv_id *name, size_t size);
cv_status cv_disk_file_open(cv_disk_file *file, const char *folder, const cv_digest *key,
                            const cv_id *name);

/* The caller keeps within the size. After one failure, each later call fails alike. */
cv_status cv_disk_file_write(cv_disk_file *file, const uint8_t *data, size_t size);
cv_status cv_disk_file_read(cv_disk_file *file, uint8_t *out, size_t size);

/* After the last byte. Syncs the file, but not its folder. */
cv_status cv_disk_file_finish(cv_disk_file *file);

/* How many bytes are still to be read. */
size_t cv_disk_file_left(const cv_disk_file *file);

/* Wipes it, and hands the caller its descriptor to close, or -1. */
int cv_disk_file_end(cv_disk_file *file);

/* Authenticates all of a file. */
cv_status cv_disk_file_verify(const char *folder, const cv_digest *key, const cv_id *name);

#endif
