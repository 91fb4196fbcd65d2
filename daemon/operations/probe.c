#include "daemon/operations/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

#define SOCKET_NAME "health.sock"

enum { PATIENCE_SECONDS = 10 };

/* A socket's path holds about 100 bytes, so it goes through a descriptor of the folder. */
typedef struct place {
    int folder;
    struct sockaddr_un address;
} place;

static bool find(const char *folder, place *out) {
    *out = (place){open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC), {.sun_family = AF_UNIX}};
    (void)snprintf(out->address.sun_path, sizeof out->address.sun_path,
                   "/proc/self/fd/%d/" SOCKET_NAME, out->folder);
    return out->folder >= 0;
}

void cv_probe_remove(const char *folder) {
    place at;
    if (!find(folder, &at))
        return;
    (void)unlinkat(at.folder, SOCKET_NAME, 0);
    close(at.folder);
}

/* Binds or connects. Returns 0, or the error's number. */
static int attach(int descriptor, const char *folder, bool is_daemon) {
    place at;
    if (!find(folder, &at))
        return errno;
    const struct sockaddr *address = (const struct sockaddr *)&at.address;
    int result = is_daemon ? bind(descriptor, address, sizeof at.address)
                           : connect(descriptor, address, sizeof at.address);
    int error = result == 0 ? 0 : errno;
    close(at.folder);
    return error;
}

static cv_status open_socket(int *out) {
    *out = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CV_REQUIRE(*out >= 0, CV_ERR_IO, "cannot make a socket: %s", strerror(errno));
    return CV_OK;
}

cv_status cv_probe_bind(const char *folder, int *out_socket) {
    cv_probe_remove(folder);
    CV_TRY(open_socket(out_socket));
    int error = attach(*out_socket, folder, true);
    if (error == 0)
        return CV_OK;
    close(*out_socket);
    return CV_FAIL(CV_ERR_IO, "cannot make %s/" SOCKET_NAME ": %s", folder, strerror(error));
}

static cv_status ask(int descriptor, const char *folder, char *answer, size_t room) {
    static const char request[] = "GET /healthz HTTP/1.0\r\n\r\n";
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    (void)setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    (void)setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int error = attach(descriptor, folder, false);
    CV_REQUIRE(error != ENOENT && error != ECONNREFUSED, CV_ERR_IO, "no daemon is running on %s",
               folder);
    CV_REQUIRE(error == 0, CV_ERR_IO, "cannot reach %s/" SOCKET_NAME ": %s", folder,
               strerror(error));
    size_t size = 0;
    ssize_t got = send(descriptor, request, strlen(request), MSG_NOSIGNAL);
    while (got > 0 && size < room && (got = recv(descriptor, answer + size, room - size, 0)) > 0)
        size += (size_t)got;
    return CV_OK;
}

static cv_status judge(const char *answer, const char *folder) {
    const char *gap = strstr(answer, "\r\n\r\n");
    CV_REQUIRE(gap != NULL, CV_ERR_IO, "the daemon on %s does not answer", folder);
    char cause[CV_MESSAGE_SIZE];
    cv_copy_printable(cause, gap + strlen("\r\n\r\n"));
    CV_REQUIRE(strncmp(answer, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) == 0, CV_ERR_IO, "%.*s",
               (int)strcspn(cause, "\n"), cause);
    return CV_OK;
}

cv_status cv_probe_health(const cv_config *config) {
    CV_REQUIRE(config->data != NULL, CV_ERR_INPUT,
               "%s: a daemon with `data: memory` has no folder in which to ask it; set `metrics`, "
               "and ask for /healthz there",
               config->path);
    char answer[2 * CV_MESSAGE_SIZE] = "";
    int descriptor;
    CV_TRY(open_socket(&descriptor));
    cv_status status = ask(descriptor, config->data, answer, sizeof answer - 1);
    close(descriptor);
    CV_TRY(status);
    return judge(answer, config->data);
}
