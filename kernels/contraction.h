/* Brings the operands of dot_general, convolution and reduce, of any layout, into the form of
 * matrices. The caller releases `*out`, at first NULL, even on failure. */
#ifndef CV_KERNELS_CONTRACTION_H
#define CV_KERNELS_CONTRACTION_H

#include "kernels/kernel.h"
#include "runtime/matmul.h"

/* The sizes of a dot_general or a convolution as a batch of matrix products. */
cv_matmul_shape cv_product_shape(const cv_op *op);

/* Operand `side` (0 or 1), with its elements so ordered that, read row-major, cv_contract takes
 * them. Those of side 1 are batches × depth × columns. */
cv_status cv_product_operand(const cv_op *op, unsigned side, cv_tensor *x, cv_tensor **out);

/* As cv_matmul, for any words whose 0 has no bit set. */
typedef cv_status (*cv_multiplier)(size_t word_size, cv_matmul_shape shape, const void *a,
                                   const void *b, void *out);

/* The op on dense words. It writes batches × rows × columns of them. */
cv_status cv_contract(const cv_op *op, cv_multiplier multiply, size_t word_size, const void *a,
                      const void *b, void *out);

/* The op's result, from a tensor whose elements are in cv_contract's order. */
cv_status cv_product_result(const cv_op *op, cv_tensor *products, cv_tensor **out);

/* An input of a reduce as a matrix, with a row for each index of the reduced axes, in row-major
 * order, and a column for each element of the result. */
cv_status cv_reduce_operand(const cv_op *op, cv_tensor *x, cv_tensor **out);

/* Whether the op has one result and a last region that only applies one op to its two arguments,
 * in either order, and which op that is. */
bool cv_reduce_applies(const cv_op *op, cv_opcode *out_code);

#endif
