/* One line to standard error for each event. No secret may be logged. Any thread may log. */
#ifndef CV_BASE_LOG_H
#define CV_BASE_LOG_H

#include "base/status.h"

typedef enum cv_log_level { CV_LOG_DEBUG, CV_LOG_INFO, CV_LOG_WARNING, CV_LOG_ERROR } cv_log_level;

/* Call before other threads start. `name` is copied. Until then the level is CV_LOG_WARNING. */
void cv_log_configure(const char *name, cv_log_level least);

/* The level called "debug", "info", "warning" or "error". */
cv_status cv_log_level_named(const char *name, cv_log_level *out);

/* Control characters become '?', so text from a client cannot forge a line. */
void cv_log(cv_log_level level, const char *format, ...) CV_PRINTF(2, 3);

#endif
