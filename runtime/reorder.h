/* Moves elements of `size` bytes by a list of places, which are trusted to be in range. Long lists
 * go through cv_parallel_for. `out` does not overlap `in`. */
#ifndef CV_RUNTIME_REORDER_H
#define CV_RUNTIME_REORDER_H

#include "base/status.h"

/* out[i] = in[places[i]]. */
void cv_reorder_take(void *out, const void *in, size_t size, const size_t *places, size_t count);

/* out[places[i]] = in[i]. No place is listed twice. */
void cv_reorder_put(void *out, const void *in, size_t size, const size_t *places, size_t count);

#endif
