#include "daemon/store/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/store/disk_file.h"

enum { PIECE_SIZE = 64 << 10 };

/* Passes a file to `out`, which is a hash, or else a descriptor with its path. */
typedef struct sink {
    cv_hash *hash;
    int descriptor;
    const char *path;
} sink;

static cv_status pour_from(int source, const char *path, sink out) {
    uint8_t piece[PIECE_SIZE];
    for (size_t size = 0;;) {
        ssize_t got = read(source, piece + size, sizeof piece - size);
        CV_REQUIRE(got >= 0 || errno == EINTR, CV_ERR_DAMAGED, "cannot read %s: %s", path,
                   strerror(errno));
        size += (size_t)CV_MAX(got, 0);
        if (got != 0 && size < sizeof piece)
            continue; /* the hash depends on where the pieces end */
        if (out.hash != NULL)
            cv_hash_add(out.hash, piece, size);
        else
            CV_TRY(cv_file_put(out.descriptor, out.path, piece, size));
        if (got == 0)
            return CV_OK;
        size = 0;
    }
}

static cv_status pour(const char *folder, const char *name, sink out) {
    char path[PATH_MAX];
    CV_TRY(cv_file_join(path, folder, name));
    int source = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source < 0) {
        CV_REQUIRE(errno != ENOENT, CV_ERR_DAMAGED, "%s is missing", path);
        return cv_file_failure(errno, "read", path);
    }
    cv_status status = pour_from(source, path, out);
    close(source);
    return status;
}

cv_status cv_archive_hash_catalogue(const char *folder, cv_digest *out) {
    cv_hash hash;
    cv_hash_start(&hash, "covey backup catalogue v1");
    CV_TRY(pour(folder, CV_CATALOGUE_NAME, (sink){.hash = &hash}));
    *out = cv_hash_finish(&hash);
    return CV_OK;
}

cv_status cv_archive_list(cv_sqlite *catalogue, cv_arena *arena, cv_rows *out) {
    return cv_sqlite_ask(catalogue,
                         CV_PLAIN_SQL("SELECT file, size, trouble FROM holdings WHERE file NOT "
                                      "NULL AND slip IS NULL ORDER BY file"),
                         (cv_sql_answer){.arena = arena, .rows = out});
}

static void remove_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX)
        (void)remove(path);
}

cv_status cv_archive_copy(const char *from, const char *to, const char *name) {
    char path[PATH_MAX];
    CV_TRY(cv_file_join(path, to, name));
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        return cv_file_failure(errno, "write", path);
    cv_status status = pour(from, name, (sink){.descriptor = copy, .path = path});
    if (status == CV_OK && fsync(copy) != 0)
        status = cv_file_failure(errno, "write", path);
    close(copy);
    if (status != CV_OK)
        unlink(path);
    return status;
}

cv_status cv_archive_copy_sealed(const char *from, const char *to, const cv_digest *key,
                                 const cv_id *file) {
    cv_id_text name = cv_id_name(file);
    CV_TRY(cv_archive_copy(from, to, name.text));
    if (cv_disk_file_verify(to, key, file) == CV_OK)
        return CV_OK;
    remove_in(to, name.text);
    CV_TRY(cv_disk_file_verify(from, key, file));
    return CV_FAIL(CV_ERR_IO, "%s/%s is whole, but its copy in %s is not; check that disk", from,
                   name.text, to);
}

static cv_status remove_entry(void *folder, const char *name) {
    remove_in(folder, name);
    return CV_OK;
}

void cv_archive_clear(const char *folder) {
    static const char *const names[] = {CV_BACKUP_NAME,  CV_SEALED_NAME, CV_CATALOGUE_NAME,
                                        CV_JOURNAL_NAME, CV_WAL_NAME,    CV_WAL_INDEX_NAME,
                                        CV_RESERVE_NAME, CV_KEY_ID_NAME, CV_UNFINISHED_NAME};
    char sealed[PATH_MAX];
    if (cv_store_folder_has(folder, CV_SEALED_NAME) &&
        cv_file_join(sealed, folder, CV_SEALED_NAME) == CV_OK)
        (void)cv_file_each(sealed, remove_entry, sealed);
    for (size_t k = 0; k < CV_COUNT(names); k++)
        remove_in(folder, names[k]);
}
