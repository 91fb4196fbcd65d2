/* The parts of a sealed file, one after another, and a place among them. Any thread may call. */
#ifndef CV_DAEMON_SERVICE_SPANS_H
#define CV_DAEMON_SERVICE_SPANS_H

#include "base/status.h"

typedef struct cv_span {
    size_t size;
    bool is_chosen; /* to be hashed on the way in, or sent on the way out */
} cv_span;

typedef struct cv_spans {
    cv_span *at;
    size_t count;
} cv_spans;

/* A zeroed one is the start. */
typedef struct cv_place {
    size_t index, offset;
} cv_place;

/* Moves on past the spans that have nothing left, and returns what is left of the one that it
 * comes to. That is 0 only after the last. */
static inline size_t cv_place_settle(cv_place *place, cv_spans spans) {
    while (place->index < spans.count && place->offset == spans.at[place->index].size)
        *place = (cv_place){.index = place->index + 1};
    return place->index < spans.count ? spans.at[place->index].size - place->offset : 0;
}

static inline size_t cv_spans_size(cv_spans spans) {
    size_t size = 0;
    for (size_t i = 0; i < spans.count; i++)
        size += spans.at[i].size;
    return size;
}

#endif
