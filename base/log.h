/* One line to standard error for each event. No secret may be logged. Any thread may log. */
#ifndef CV_BASE_LOG_H
#define CV_BASE_LOG_H

#include "base/status.h"

typedef enum cv_log_level { CV_LOG_DEBUG, CV_LOG_INFO, CV_LOG_WARNING, CV_LOG_ERROR } cv_log_level;

/* Call before other threads start. `name` is copied. Until then the level is CV_LOG_WARNING. */
void cv_log_configure(const char *name, cv_log_level least);

/* Likewise: makes each line a JSON object with `time`, `level`, `party` and `message`. */
void cv_log_use_json(bool is_json);

/* At any time, from any thread. */
void cv_log_set_level(cv_log_level least);

/* The level called "debug", "info", "warning" or "error", and back. */
cv_status cv_log_level_named(const char *name, cv_log_level *out);
const char *cv_log_level_name(cv_log_level level);

/* Control characters and what is not UTF-8 become '?', so text from a client cannot forge a line.
 * If the format starts with "job %s", that word is also the JSON field `job`. */
void cv_log(cv_log_level level, const char *format, ...) CV_PRINTF(2, 3);

#endif
