#include "client/command/gauge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

#define ERASE "\r\033[K"
#define QUIET_SECONDS 0.6

enum { BAR_WIDTH = 24, LINE_SIZE = 80 };

bool cv_gauge_fits(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* A line that wraps cannot be redrawn. */
static int room(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1
                                                                           : LINE_SIZE;
}

static void describe(double fraction, double gained, double seconds, char line[LINE_SIZE]) {
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '.';
    int length =
        snprintf(line, LINE_SIZE, "covey: %3d%% [%s] %.0f s", (int)(100 * fraction), bar, seconds);
    if (gained >= 0.02 && length < LINE_SIZE)
        (void)snprintf(line + length, (size_t)(LINE_SIZE - length), ", about %.0f s left",
                       seconds * (1 - fraction) / gained);
}

void cv_gauge_draw(void *context, double fraction) {
    cv_gauge *gauge = context;
    if (gauge->began == 0 || fraction < gauge->first) {
        gauge->began = uv_hrtime();
        gauge->first = fraction;
    }
    double seconds = (double)(uv_hrtime() - gauge->began) / 1e9;
    if (seconds < QUIET_SECONDS || is_in_background())
        return;
    char line[LINE_SIZE];
    describe(fraction, fraction - gauge->first, seconds, line);
    (void)fprintf(stderr, ERASE "%.*s", room(), line);
    gauge->is_drawn = true;
}

void cv_gauge_clear(cv_gauge *gauge) {
    if (gauge->is_drawn)
        (void)fputs(ERASE, stderr);
    gauge->is_drawn = false;
}
