#include "base/status.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char message[CV_MESSAGE_SIZE];

void cv_set_message(const char *format, ...) {
    char text[CV_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *cv_message(void) {
    return message;
}

cv_status cv_annotate(cv_status status, const char *format, ...) {
    if (status == CV_OK)
        return CV_OK;
    char prefix[CV_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    return CV_FAIL(status, "%s: %s", prefix, message);
}

void cv_error_keep(cv_error *error, cv_status status) {
    if (status == CV_OK || error->code != CV_OK)
        return;
    error->code = status;
    memcpy(error->message, message, strlen(message) + 1);
}

cv_status cv_error_raise(const cv_error *error) {
    return error->code == CV_OK ? CV_OK : CV_FAIL(error->code, "%s", error->message);
}
