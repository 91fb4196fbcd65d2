/* The time of day. Any thread may call. */
#ifndef CV_BASE_CLOCK_H
#define CV_BASE_CLOCK_H

#include "base/status.h"

/* Milliseconds since 1970. It may step either way. */
uint64_t cv_now(void);

/* Such as "2031-04-09 17:30:00 UTC": printf("%s", cv_time_name(time).text). */
typedef struct cv_time_text {
    char text[40];
} cv_time_text;
cv_time_text cv_time_name(uint64_t milliseconds);

#endif
