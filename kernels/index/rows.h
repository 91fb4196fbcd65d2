/* Moves rows of dense tensors of any layout, by row numbers that this party may know. A row runs
 * along the last axis. */
#ifndef CV_KERNELS_INDEX_ROWS_H
#define CV_KERNELS_INDEX_ROWS_H

#include "kernels/index/geometry.h"

#define CV_NO_ROW SIZE_MAX

enum { CV_INDEX_GRAIN = 1 << 15 }; /* elements that are worth a thread */

typedef struct cv_row_list {
    size_t *at;
    size_t count;
} cv_row_list;

/* Uninitialised, a temporary of the context. */
cv_status cv_row_list_new(cv_ctx *ctx, size_t count, cv_row_list *out);

/* For each row of the slices, its row of the table, or CV_NO_ROW if it is dropped. The starts are
 * in the clear. */
cv_status cv_locate_rows(cv_ctx *ctx, const cv_geometry *geometry, cv_row_list *out);

/* A new matrix whose row i is row rows[i] of `x`, or zeros for CV_NO_ROW. */
cv_status cv_take_rows(const cv_tensor *x, cv_row_list rows, cv_tensor **out);

typedef enum cv_put { CV_PUT_OVER, CV_PUT_ADD } cv_put;

/* Writes row i of `x` over, or adds it to, row rows[i] of `target`, for each i in order. The two
 * have one layout, and nobody else has seen `target`. An i1 is not added. */
cv_status cv_put_rows(cv_tensor *target, cv_row_list rows, const cv_tensor *x, cv_put how);

/* Runs work that cannot be split: on a worker if it handles many elements. */
cv_status cv_run_serial(size_t elements, cv_status (*work)(void *), void *argument);

#endif
