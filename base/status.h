/* How every function reports failure: a code, and a message kept for the calling thread. */
#ifndef CV_BASE_STATUS_H
#define CV_BASE_STATUS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Only clang takes the attribute on a type, so it is `make lint` that finds a dropped status. */
#ifdef __clang__
#define CV_MUST_CHECK __attribute__((warn_unused_result))
#else
#define CV_MUST_CHECK
#endif

#define CV_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define CV_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CV_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef enum CV_MUST_CHECK cv_status {
    CV_OK = 0,
    CV_ERR_INPUT,       /* a malformed or mismatched program, tensor, option or file */
    CV_ERR_UNSUPPORTED, /* well formed, but covey cannot run it */
    CV_ERR_LIMIT,       /* past a stated limit */
    CV_ERR_MEMORY,
    CV_ERR_IO,
    CV_ERR_DENIED,    /* an unknown certificate, or no right or consent to do this */
    CV_ERR_PEER,      /* another party was lost, disagrees or broke the protocol */
    CV_ERR_RANGE,     /* in mid-job, a number that fixed point cannot hold */
    CV_ERR_PRIVATE,   /* a private value was bad; the message says neither where nor why */
    CV_ERR_CANCELLED, /* by the client, or by a daemon that is stopping */
    CV_ERR_STALE,     /* a version that the owners signed for was replaced */
    CV_ERR_DAMAGED,   /* something stored is missing, or is not what was written */
    CV_ERR_INTERNAL,
} cv_status;

enum { CV_MESSAGE_SIZE = 2048 };

/* A failure kept for later. The thread's message lasts only until its next failure, so save it
 * before switching fibers, returning to the event loop or handing it to another thread. */
typedef struct cv_error {
    cv_status code;
    char message[CV_MESSAGE_SIZE];
} cv_error;

/* Sets the thread's message. The arguments may include cv_message(). */
void cv_set_message(const char *format, ...) CV_PRINTF(1, 2);

/* The message of this thread's latest failure. */
const char *cv_message(void);

/* Puts "<text>: " before the thread's message if `status` is a failure. Returns `status`. */
cv_status cv_annotate(cv_status status, const char *format, ...) CV_PRINTF(2, 3);

/* Saves `status` with the thread's message, unless `error` already holds a failure. */
void cv_error_keep(cv_error *error, cv_status status);

/* Makes a saved failure the thread's latest again, and returns its code (CV_OK if none). */
cv_status cv_error_raise(const cv_error *error);

/* An expression that sets the message and has the value `code`. */
#define CV_FAIL(code, ...) (cv_set_message(__VA_ARGS__), (cv_status)(code))

#define CV_TRY(call)                 \
    do {                             \
        cv_status cv_tried = (call); \
        if (cv_tried != CV_OK)       \
            return cv_tried;         \
    } while (0)

#define CV_REQUIRE(condition, code, ...)       \
    do {                                       \
        if (!(condition))                      \
            return CV_FAIL(code, __VA_ARGS__); \
    } while (0)

#define CV_REQUIRE_MEMORY(pointer) CV_REQUIRE((pointer) != NULL, CV_ERR_MEMORY, "out of memory")

#endif
