/* Whole files. Messages name the path. These block, so a daemon calls them only as it starts. */
#ifndef CV_BASE_FILE_H
#define CV_BASE_FILE_H

#include <sys/types.h>

#include "base/bytes.h"

/* Appends the file, which may be a pipe, to `out`. The caller frees `out` even on failure. */
cv_status cv_file_read(const char *path, size_t max_size, cv_bytes *out);

/* Writes the file whole or not at all, with permissions `mode` less the umask. A path that names
 * a device, a pipe or a link is written through instead. */
cv_status cv_file_write(const char *path, const void *data, size_t size, mode_t mode);

#endif
