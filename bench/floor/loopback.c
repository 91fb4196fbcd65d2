#include "bench/floor/loopback.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WRITE_SIZE = 256 << 10, PING_SIZE = 32, WARM_UP_PINGS = 100 };

#define REQUIRE_SYSTEM(condition) \
    CV_REQUIRE(condition, CV_ERR_IO, "measuring loopback TCP: %s", strerror(errno))

static double seconds_on(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double cv_cpu_seconds(void) {
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/* Sockets that are not open are -1. */
typedef struct connection {
    int listener, near, far;
} connection;

static cv_status open_connection(connection *link) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t length = sizeof address;
    int on = 1;
    *link = (connection){socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_STREAM, 0), -1};
    REQUIRE_SYSTEM(link->listener >= 0 && link->near >= 0);
    REQUIRE_SYSTEM(bind(link->listener, generic, length) == 0 && listen(link->listener, 1) == 0);
    REQUIRE_SYSTEM(getsockname(link->listener, generic, &length) == 0);
    REQUIRE_SYSTEM(connect(link->near, generic, length) == 0);
    link->far = accept(link->listener, NULL, NULL);
    REQUIRE_SYSTEM(link->far >= 0);
    REQUIRE_SYSTEM(setsockopt(link->near, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0);
    REQUIRE_SYSTEM(setsockopt(link->far, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0);
    return CV_OK;
}

static void close_socket(int *socket) {
    if (*socket >= 0)
        (void)close(*socket);
    *socket = -1;
}

/* Runs `measure` on a new connection. */
static cv_status with_connection(cv_status (*measure)(connection *, size_t, double *),
                                 size_t amount, double *out) {
    connection link;
    cv_status status = open_connection(&link);
    if (status == CV_OK)
        status = measure(&link, amount, out);
    close_socket(&link.listener);
    close_socket(&link.near);
    close_socket(&link.far);
    return status;
}

static bool send_all(int socket, const void *data, size_t size) {
    return send(socket, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool receive_all(int socket, void *data, size_t size) {
    return recv(socket, data, size, MSG_WAITALL) == (ssize_t)size;
}

typedef struct stream {
    int socket;
    size_t bytes;
} stream;

static void *drain(void *argument) {
    static uint8_t block[WRITE_SIZE];
    stream *in = argument;
    while (in->bytes > 0 && receive_all(in->socket, block, CV_MIN(in->bytes, sizeof block)))
        in->bytes -= CV_MIN(in->bytes, sizeof block);
    return NULL;
}

static cv_status move_bytes(const connection *link, size_t bytes) {
    static uint8_t block[WRITE_SIZE];
    memset(block, 1, CV_MIN(bytes, sizeof block));
    stream in = {link->far, bytes};
    pthread_t reader;
    errno = pthread_create(&reader, NULL, drain, &in);
    REQUIRE_SYSTEM(errno == 0);
    while (bytes > 0 && send_all(link->near, block, CV_MIN(bytes, sizeof block)))
        bytes -= CV_MIN(bytes, sizeof block);
    if (bytes > 0)
        (void)shutdown(link->far, SHUT_RD);
    (void)pthread_join(reader, NULL);
    CV_REQUIRE(in.bytes == 0, CV_ERR_IO, "measuring loopback TCP: the connection broke");
    return CV_OK;
}

static cv_status time_stream(connection *link, size_t bytes, double *out) {
    CV_TRY(move_bytes(link, bytes)); /* opens the windows, as on a long-lived link */
    double start = cv_cpu_seconds();
    CV_TRY(move_bytes(link, bytes));
    *out = cv_cpu_seconds() - start;
    return CV_OK;
}

cv_status cv_loopback_stream(size_t bytes, double *out_cpu_seconds) {
    return with_connection(time_stream, bytes, out_cpu_seconds);
}

static _Noreturn void echo(connection *link) {
    uint8_t message[PING_SIZE];
    close_socket(&link->near);
    while (receive_all(link->far, message, sizeof message))
        if (!send_all(link->far, message, sizeof message))
            break;
    _exit(0);
}

static bool ping(int socket, size_t count) {
    uint8_t message[PING_SIZE] = {0};
    for (size_t i = 0; i < count; i++)
        if (!send_all(socket, message, PING_SIZE) || !receive_all(socket, message, PING_SIZE))
            return false;
    return true;
}

static cv_status time_round_trips(connection *link, size_t count, double *out) {
    pid_t child = fork();
    REQUIRE_SYSTEM(child >= 0);
    if (child == 0)
        echo(link);
    close_socket(&link->far);
    bool answered = ping(link->near, WARM_UP_PINGS);
    double start = seconds_on(CLOCK_MONOTONIC);
    answered = answered && ping(link->near, count);
    *out = seconds_on(CLOCK_MONOTONIC) - start;
    close_socket(&link->near);
    (void)waitpid(child, NULL, 0);
    CV_REQUIRE(answered, CV_ERR_IO, "measuring loopback TCP: the echoing process was lost");
    return CV_OK;
}

cv_status cv_loopback_round_trips(size_t count, double *out_seconds) {
    return with_connection(time_round_trips, count, out_seconds);
}
