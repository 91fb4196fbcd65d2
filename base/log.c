#include "base/log.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const char *const level_names[] = {"debug", "info", "warning", "error"};
static char source[64] = "covey";
static cv_log_level least_level = CV_LOG_WARNING;

void cv_log_configure(const char *name, cv_log_level least) {
    (void)snprintf(source, sizeof source, "%s", name);
    least_level = least;
}

cv_status cv_log_level_named(const char *name, cv_log_level *out) {
    for (size_t level = 0; level < CV_COUNT(level_names); level++) {
        if (strcmp(name, level_names[level]) == 0) {
            *out = (cv_log_level)level;
            return CV_OK;
        }
    }
    return CV_FAIL(CV_ERR_INPUT, "unknown log level '%s'; use debug, info, warning or error", name);
}

void cv_log(cv_log_level level, const char *format, ...) {
    if (level < least_level)
        return;
    char text[CV_MESSAGE_SIZE + 256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *c = text; *c != 0; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';

    struct timespec now;
    struct tm date;
    char stamp[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&now.tv_sec, &date));
    (void)fprintf(stderr, "%s.%03ldZ %s %s: %s\n", stamp, now.tv_nsec / 1000000, source,
                  level_names[level], text);
}
