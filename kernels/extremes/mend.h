/* Tile kernels that find extremes in secret. For this folder. */
#ifndef CV_KERNELS_EXTREMES_MEND_H
#define CV_KERNELS_EXTREMES_MEND_H

#include "kernels/shared/tile.h"

enum { CV_MOST_MENDED = 3 }; /* operands of an op that needs mending */

/* The mended result of an element-wise op. The tile's operands are the op's and then its kernel's
 * result, and its argument is their flags. */
cv_status cv_mend_tile(const cv_tile *tile, cv_share out);

/* 1.0 where the operand is an extreme, and 0 elsewhere. The argument is its flags. */
cv_status cv_mark_extremes(const cv_tile *tile, cv_share out);

/* Operand 0, but NaN where operand 1 has counted any extreme. */
cv_status cv_poison_counted(const cv_tile *tile, cv_share out);

#endif
