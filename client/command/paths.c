#include "client/command/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

cv_status cv_path_format(char out[PATH_MAX], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PATH_MAX, format, arguments);
    va_end(arguments);
    CV_REQUIRE(length < PATH_MAX, CV_ERR_INPUT, "the path %.60s... is too long", out);
    return CV_OK;
}

static bool is_folder(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static cv_status make_folder(const char *path, unsigned *made) {
    if (mkdir(path, 0777) == 0) {
        ++*made;
        return CV_OK;
    }
    const char *why = errno == EEXIST ? "a file has that name" : strerror(errno);
    CV_REQUIRE(is_folder(path), CV_ERR_INPUT, "cannot make the folder %s: %s", path, why);
    return CV_OK;
}

cv_status cv_folders_make(const char *path, unsigned *made) {
    CV_REQUIRE(path[0] != 0, CV_ERR_INPUT, "the name of the folder is empty");
    char prefix[PATH_MAX];
    CV_TRY(cv_path_format(prefix, "%s/", path));
    for (char *slash = strchr(prefix + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        CV_TRY(make_folder(prefix, made));
        *slash = '/';
    }
    return CV_OK;
}

void cv_folders_unmake(const char *path, unsigned made) {
    char prefix[PATH_MAX];
    (void)snprintf(prefix, sizeof prefix, "%s/", path);
    for (char *slash; made > 0 && (slash = strrchr(prefix, '/')) != NULL;) {
        *slash = 0;
        made -= rmdir(prefix) == 0;
    }
}

/* Permissions alone do not tell, as on a read-only file system or for root. Returns an errno. */
static int try_file_beside(const char *path) {
    char trial[PATH_MAX];
    if (snprintf(trial, sizeof trial, "%s.XXXXXX", path) >= PATH_MAX)
        return ENAMETOOLONG;
    int file = mkstemp(trial);
    if (file < 0)
        return errno;
    unlink(trial);
    close(file);
    return 0;
}

cv_status cv_path_check_writable(const char *path) {
    CV_REQUIRE(!is_folder(path), CV_ERR_INPUT, "cannot write %s: it is a folder", path);
    struct stat found;
    int error = 0;
    if (lstat(path, &found) != 0 || S_ISREG(found.st_mode))
        error = try_file_beside(path);
    else if (access(path, W_OK) != 0 && errno != ENOENT)
        error = errno;
    CV_REQUIRE(error == 0, CV_ERR_INPUT, "cannot write %s: %s", path, strerror(error));
    return CV_OK;
}

bool cv_path_is_standard_output(const char *path) {
    struct stat named;
    struct stat output;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}
