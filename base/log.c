#include "base/log.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

static const char *const level_names[] = {"debug", "info", "warning", "error"};
static char source[64] = "covey";
static _Atomic cv_log_level least_level = CV_LOG_WARNING;
static bool writes_json;

void cv_log_configure(const char *name, cv_log_level least) {
    (void)snprintf(source, sizeof source, "%s", name);
    least_level = least;
}

void cv_log_use_json(bool is_json) {
    writes_json = is_json;
}

void cv_log_set_level(cv_log_level least) {
    least_level = least;
}

const char *cv_log_level_name(cv_log_level level) {
    return level_names[level];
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

typedef struct stamp {
    char text[48];
} stamp;

static stamp stamp_now(void) {
    struct timespec now;
    struct tm date;
    stamp made;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(made.text, sizeof made.text, "%FT%T", gmtime_r(&now.tv_sec, &date));
    (void)snprintf(made.text + size, sizeof made.text - size, ".%03ldZ", now.tv_nsec / 1000000);
    return made;
}

static void make_one_line(char out[CV_MESSAGE_SIZE], const char *text) {
    cv_copy_printable(out, text);
    for (char *end = strchr(out, '\n'); end != NULL; end = strchr(end, '\n'))
        *end = '?';
}

/* Of a printable line, JSON forbids only these two characters. `out` has twice its room. */
static void escape(char *out, const char *line) {
    for (; *line != 0; line++) {
        if (*line == '"' || *line == '\\')
            *out++ = '\\';
        *out++ = *line;
    }
    *out = 0;
}

/* The format is the program's own, so no text from outside can pose as a job. */
static void write_json(cv_log_level level, const char *format, const char *line) {
    char message[2 * CV_MESSAGE_SIZE], party[2 * sizeof source], job[64] = "";
    escape(message, line);
    escape(party, source);
    if (strncmp(format, "job %s", strlen("job %s")) == 0) {
        const char *id = line + strlen("job ");
        int digits = (int)CV_MIN(strspn(id, "0123456789abcdef"), 32);
        if (digits > 0)
            (void)snprintf(job, sizeof job, "\"job\":\"%.*s\",", digits, id);
    }
    (void)fprintf(stderr,
                  "{\"time\":\"%s\",\"level\":\"%s\",\"party\":\"%s\",%s\"message\":\"%s\"}\n",
                  stamp_now().text, level_names[level], party, job, message);
}

void cv_log(cv_log_level level, const char *format, ...) {
    if (level < least_level)
        return;
    char text[CV_MESSAGE_SIZE], line[CV_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_one_line(line, text);
    if (writes_json)
        write_json(level, format, line);
    else
        (void)fprintf(stderr, "%s %s %s: %s\n", stamp_now().text, source, level_names[level], line);
}
