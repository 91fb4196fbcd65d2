/* Lengths of time as people write them. Any thread may call. */
#ifndef CV_BASE_DURATION_H
#define CV_BASE_DURATION_H

#include "base/status.h"

/* Reads "90", "90s", "15m", "12h" or "30d" as seconds, from `least` to INT_MAX. */
cv_status cv_duration_parse(const char *text, unsigned least, unsigned *out);

#endif
