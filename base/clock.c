#include "base/clock.h"

#include <time.h>

uint64_t cv_now(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

cv_time_text cv_time_name(uint64_t milliseconds) {
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm parts;
    cv_time_text out;
    if (gmtime_r(&seconds, &parts) == NULL ||
        strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M:%S UTC", &parts) == 0)
        return (cv_time_text){"never"};
    return out;
}
