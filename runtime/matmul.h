/* Matrix products modulo 2^8, 2^64 or 2^128. */
#ifndef CV_RUNTIME_MATMUL_H
#define CV_RUNTIME_MATMUL_H

#include "base/status.h"

/* `batches` products of a rows × depth by a depth × columns matrix, all dense and row-major. */
typedef struct cv_matmul_shape {
    size_t batches, rows, depth, columns;
} cv_matmul_shape;

/* out = a·b, on words of 1, 8 or 16 bytes. Any size may be 0. `out` overlaps neither operand.
 * A large product goes through cv_parallel_for. */
cv_status cv_matmul(size_t word_size, cv_matmul_shape shape, const void *a, const void *b,
                    void *out);

#endif
