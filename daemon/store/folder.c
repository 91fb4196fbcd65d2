#include "daemon/store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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
