#include "base/duration.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* duration = digits [ "s" | "m" | "h" | "d" ] */
cv_status cv_duration_parse(const char *text, unsigned least, unsigned *out) {
    static const char units[] = "smhd";
    static const unsigned seconds[] = {1, 60, 60 * 60, 24 * 60 * 60};
    char *rest;
    unsigned long long number = strtoull(text, &rest, 10);
    const char *unit = rest[0] == 0 ? units : strchr(units, rest[0]);
    CV_REQUIRE(isdigit((unsigned char)text[0]) && unit != NULL && strlen(rest) <= 1, CV_ERR_INPUT,
               "'%s' is not a length of time; write such as 90s, 15m, 12h or 30d", text);
    CV_REQUIRE(number <= INT_MAX / seconds[unit - units], CV_ERR_INPUT, "%s is too long", text);
    CV_REQUIRE(number * seconds[unit - units] >= least, CV_ERR_INPUT,
               "%s is too short; the least is %us", text, least);
    *out = (unsigned)number * seconds[unit - units];
    return CV_OK;
}
