/* Elements in the clear, widened to 64 bits and narrowed again, with the same bits on every CPU. */
#ifndef CV_GRAPH_NUMBER_H
#define CV_GRAPH_NUMBER_H

#include "graph/type.h"

/* For the float types. Widening is exact. Narrowing rounds once, to nearest with ties to even, and
 * writes one NaN for all, since CPUs differ in the NaN that they produce. */
void cv_floats_load(double *out, const void *elements, cv_dtype dtype, size_t count);
void cv_floats_store(void *elements, cv_dtype dtype, const double *values, size_t count);

/* For the integer types and i1. Widening extends the sign of a signed type. Narrowing wraps. */
void cv_integers_load(uint64_t *out, const void *elements, cv_dtype dtype, size_t count);
void cv_integers_store(void *elements, cv_dtype dtype, const uint64_t *values, size_t count);

#endif
