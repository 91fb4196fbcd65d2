#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 1 << 16 };

static cv_status read_all(int file, const char *path, size_t max_size, uint8_t *chunk,
                          cv_bytes *out) {
    for (size_t total = 0;;) {
        ssize_t got = read(file, chunk, CHUNK_SIZE);
        if (got < 0 && errno == EINTR)
            continue;
        CV_REQUIRE(got >= 0, CV_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
        total += (size_t)got;
        CV_REQUIRE(total <= max_size, CV_ERR_INPUT, "%s is larger than the limit of %zu bytes",
                   path, max_size);
        CV_TRY(cv_bytes_append(out, chunk, (size_t)got));
        if (got == 0)
            return CV_OK;
    }
}

cv_status cv_file_read(const char *path, size_t max_size, cv_bytes *out) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    CV_REQUIRE(file >= 0, CV_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    uint8_t chunk[CHUNK_SIZE];
    cv_status status = read_all(file, path, max_size, chunk, out);
    explicit_bzero(chunk, sizeof chunk); /* the file may be a key */
    close(file);
    return status;
}

/* Returns 0 or an errno. */
static int write_all(const char *path, int flags, const uint8_t *data, size_t size, mode_t mode) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
    if (file < 0)
        return errno;
    int error = 0;
    for (size_t done = 0; done < size && error == 0;) {
        ssize_t put = write(file, data + done, size - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            error = errno;
    }
    return close(file) != 0 && error == 0 ? errno : error;
}

static int replace(const char *path, const void *data, size_t size, mode_t mode) {
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.%d.part", path, getpid()) >= (int)sizeof draft)
        return ENAMETOOLONG;
    int error = write_all(draft, O_EXCL, data, size, mode);
    if (error == 0 && rename(draft, path) != 0)
        error = errno;
    if (error != 0 && error != EEXIST)
        unlink(draft);
    return error;
}

cv_status cv_file_write(const char *path, const void *data, size_t size, mode_t mode) {
    struct stat found;
    bool is_special = lstat(path, &found) == 0 && !S_ISREG(found.st_mode);
    int error =
        is_special ? write_all(path, O_TRUNC, data, size, mode) : replace(path, data, size, mode);
    CV_REQUIRE(error == 0, CV_ERR_IO, "cannot write %s: %s", path, strerror(error));
    return CV_OK;
}
