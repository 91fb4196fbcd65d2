/* Brings the operands of dot_general and reduce, of any layout, into the form of matrices. */
#ifndef CV_KERNELS_CONTRACTION_H
#define CV_KERNELS_CONTRACTION_H

#include "kernels/kernel.h"
#include "runtime/matmul.h"

/* The sizes of a dot_general as a batch of matrix products. Its result, row-major, is theirs. */
cv_matmul_shape cv_dot_shape(const cv_op *op);

/* A view of operand `side` (0 or 1) with its axes so ordered that, read row-major, it is
 * batches × rows × depth or batches × depth × columns. */
cv_status cv_dot_operand(const cv_op *op, unsigned side, cv_tensor *x, cv_tensor **out);

/* An input of a reduce as a matrix, with a row for each index of the reduced axes, in row-major
 * order, and a column for each element of the result. */
cv_status cv_reduce_operand(const cv_op *op, cv_tensor *x, cv_tensor **out);

/* Whether a reduce has one input and a body that only applies one op to its two arguments, in
 * either order, and which op that is. */
bool cv_reduce_applies(const cv_op *op, cv_opcode *out_code);

#endif
