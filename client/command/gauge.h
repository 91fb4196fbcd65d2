/* One line on a terminal's standard error that shows how far a job has come. */
#ifndef CV_CLIENT_COMMAND_GAUGE_H
#define CV_CLIENT_COMMAND_GAUGE_H

#include "base/status.h"

/* A zeroed one has shown nothing. */
typedef struct cv_gauge {
    uint64_t began; /* when it first heard of the job */
    double first;   /* the fraction then */
    bool is_drawn;
} cv_gauge;

/* Whether standard error is a terminal on which a line can be redrawn. */
bool cv_gauge_fits(void);

/* A covey_advance, whose context is a gauge. A short job shows nothing. */
void cv_gauge_draw(void *context, double fraction);

/* Call it before anything else is printed. */
void cv_gauge_clear(cv_gauge *gauge);

#endif
