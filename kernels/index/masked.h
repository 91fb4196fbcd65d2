/* Updates at secret starts that may meet, for a body that is associative or overwrites.
 *
 * Each position offers a value to every place, with a mask that says whether it is meant for it. A
 * tree joins neighbouring positions, so that their order is kept. It has ⌈log2 positions⌉ + 1
 * levels, each the body and two selects, or one select if it overwrites. Work and messages grow
 * with positions × places; memory does not, since the tree is built from bounded blocks. */
#ifndef CV_KERNELS_INDEX_MASKED_H
#define CV_KERNELS_INDEX_MASKED_H

#include "kernels/index/update.h"

/* The places are the table's cells. Replaces the tables by the updated ones. */
cv_status cv_join_at_cells(const cv_update *update);

/* For windows of one cell. The places are the positions themselves, where `values` has the tables'
 * slices. Each is replaced by what its cell holds in the end. `*is_last`, with one column, marks
 * the last position of each cell; the caller releases it, even on failure. */
cv_status cv_join_at_positions(const cv_update *update, cv_tensor **values, cv_tensor **is_last);

/* Element by element on secrets. The mask may have one column. The caller releases `*out`, even on
 * failure. */
cv_status cv_select_by_mask(cv_ctx *ctx, cv_tensor *mask, cv_tensor *if_set, cv_tensor *if_clear,
                            cv_tensor **out);

#endif
