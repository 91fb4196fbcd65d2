#include "daemon/store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crypto/seal.h"

cv_status cv_store_folder_make(const char *folder) {
    if (access(folder, F_OK) == 0)
        return CV_OK;
    if (errno != ENOENT || folder[0] == 0)
        return cv_file_failure(errno, "make the folder", folder);
    char copy[PATH_MAX];
    CV_TRY(cv_file_join(copy, folder, ""));
    const char *parent = dirname(copy);
    CV_TRY(cv_store_folder_make(parent));
    if (mkdir(folder, 0700) != 0 && errno != EEXIST)
        return cv_file_failure(errno, "make the folder", folder);
    return cv_file_sync(parent);
}

/* Unlike a POSIX lock, that of flock is not lost when another descriptor of the folder closes. */
static cv_status claim(int lock, const char *folder) {
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        CV_REQUIRE(errno != EWOULDBLOCK, CV_ERR_INPUT,
                   "%s is in use by a running coveyd or a restore; stop that first. Each daemon "
                   "needs a data folder of its own",
                   folder);
        return cv_file_failure(errno, "lock", folder);
    }
    struct stat found;
    bool is_private = fstat(lock, &found) == 0 && (found.st_mode & 077) == 0;
    CV_REQUIRE(is_private || fchmod(lock, 0700) == 0, CV_ERR_INPUT,
               "cannot close %s to other users: %s; it must belong to the daemon's user", folder,
               strerror(errno));
    return CV_OK;
}

cv_status cv_store_folder_lock(const char *folder, int *out_lock) {
    CV_TRY(cv_store_folder_make(folder));
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return cv_file_failure(errno, "open the folder", folder);
    cv_status status = claim(lock, folder);
    if (status == CV_OK)
        *out_lock = lock;
    else
        close(lock);
    return status;
}

bool cv_store_folder_has(const char *folder, const char *name) {
    char path[PATH_MAX];
    return cv_file_join(path, folder, name) == CV_OK && access(path, F_OK) == 0;
}

static cv_status compare_key(const char *folder, const char *path, const cv_digest *key,
                             cv_bytes *text) {
    CV_TRY(cv_file_read(path, PATH_MAX, text));
    const char *found = (const char *)text->data;
    cv_id id = cv_seal_key_id(key);
    size_t digits = strspn(found, "0123456789abcdef");
    CV_REQUIRE(digits == (size_t)2 * CV_ID_SIZE, CV_ERR_DAMAGED,
               "%s is damaged; remove it, and the daemon writes it again as it starts", path);
    CV_REQUIRE(memcmp(found, cv_id_name(&id).text, digits) == 0, CV_ERR_INPUT,
               "%s was sealed with another storage key (%.12s) than the config names (%s); put "
               "that key back, since nothing else opens it",
               folder, found, cv_id_short(&id).text);
    return CV_OK;
}

cv_status cv_store_folder_check_key(const char *folder, const cv_digest *key) {
    char path[PATH_MAX];
    CV_TRY(cv_file_join(path, folder, CV_KEY_ID_NAME));
    cv_bytes text = {0};
    cv_status status = compare_key(folder, path, key, &text);
    cv_bytes_free(&text);
    return status;
}

cv_status cv_store_folder_mark_key(const char *folder, const cv_digest *key) {
    cv_id id = cv_seal_key_id(key);
    cv_id_text line = cv_id_name(&id);
    line.text[sizeof line.text - 1] = '\n';
    return cv_file_keep(folder, CV_KEY_ID_NAME, line.text, sizeof line.text);
}

static cv_status add_id(void *list, const char *name) {
    cv_id id = {0};
    bool is_id = sodium_hex2bin(id.bytes, CV_ID_SIZE, name, strlen(name), NULL, NULL, NULL) == 0 &&
                 strcmp(cv_id_name(&id).text, name) == 0;
    return is_id ? cv_bytes_append(list, &id, sizeof id) : CV_OK;
}

cv_status cv_store_folder_list(const char *sealed, cv_bytes *out) {
    return cv_file_each(sealed, add_id, out);
}

int cv_store_compare_ids(const void *a, const void *b) {
    return memcmp(a, b, CV_ID_SIZE);
}
