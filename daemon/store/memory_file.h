/* What a vault in memory has for a file: blocks in the clear, each made as its first byte comes,
 * and wiped as it goes. For daemon/store/ alone. One thread writes it; then any number may read. */
#ifndef CV_DAEMON_STORE_MEMORY_FILE_H
#define CV_DAEMON_STORE_MEMORY_FILE_H

#include <sys/queue.h>

#include "base/id.h"

typedef struct cv_memory_file {
    LIST_ENTRY(cv_memory_file) link;
    cv_id name;
    size_t size;
    _Atomic unsigned users; /* its writer or the vault's table, and each reader */
    uint8_t *blocks[];
} cv_memory_file;

/* With one user. */
cv_status cv_memory_file_new(const cv_id *name, size_t size, cv_memory_file **out);
void cv_memory_file_free(cv_memory_file *file);

/* The caller keeps within the size. A NULL `out` skips the bytes. A reader that is the only user
 * frees each block that it leaves behind. */
cv_status cv_memory_file_write(cv_memory_file *file, size_t at, const uint8_t *data, size_t size);
void cv_memory_file_read(cv_memory_file *file, size_t at, uint8_t *out, size_t size);

#endif
