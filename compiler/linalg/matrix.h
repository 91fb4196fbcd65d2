/* Expressions on batches of matrices, which become ops of a graph.
 *
 * Every value has the shape [batch, rows, columns], and a size of 1 is broadcast where another is
 * needed. Floats are f64 and indices are i32. So that formulas read as formulas, no function here
 * returns a status: the first failure is kept, what follows it builds nothing, and cv_mx_export
 * reports it. Not thread-safe. */
#ifndef CV_COMPILER_LINALG_MATRIX_H
#define CV_COMPILER_LINALG_MATRIX_H

#include "graph/graph.h"

typedef struct cv_expansion {
    cv_graph *graph;
    cv_block *block; /* where new ops go */
    cv_location location;
    int64_t batch;
    bool is_scalar; /* in the body of a reduce, where values have no dimensions */
    cv_error error;
} cv_expansion;

typedef struct cv_matrix {
    cv_expansion *in;
    cv_value *value; /* NULL after a failure */
    cv_dtype dtype;
    int64_t batch, rows, columns;
} cv_matrix;

typedef enum cv_axis { CV_ROWS = 1, CV_COLUMNS = 2 } cv_axis;

static inline int64_t cv_mx_size(cv_matrix x, cv_axis axis) {
    return axis == CV_ROWS ? x.rows : x.columns;
}

/* emit.c: values of the graph, and control flow. */

/* A value of floats, reshaped to the shape of `like`. */
cv_matrix cv_mx_import(cv_value *value, cv_matrix like);

/* Converts and reshapes `x` to `type`, and appends the ops that it needs to their blocks. */
cv_status cv_mx_export(cv_matrix x, const cv_type *type, cv_value **out);

/* An op with one result, which has the type of `like`. */
cv_matrix cv_mx_op(cv_opcode code, cv_matrix like, const cv_matrix *operands, size_t count,
                   const cv_setting *settings, size_t setting_count);

/* A 1×1 constant of the element type of `like`. */
cv_matrix cv_mx_number(cv_matrix like, double number);

/* The row or the column at a public index. */
cv_matrix cv_mx_at(cv_matrix x, cv_axis axis, cv_matrix index);

enum { CV_MAX_CARRIED = 4 };

/* What is built between these two runs `count` times. The matrices that `carried` points to pass
 * from each turn to the next, and out of the loop. `turn` counts from 0, and is public. */
typedef struct cv_repeat {
    cv_matrix *carried[CV_MAX_CARRIED]; /* up to the first NULL */
    cv_matrix turn;
    cv_op *op;
} cv_repeat;
void cv_mx_repeat(cv_repeat *loop, int64_t count);
void cv_mx_end_repeat(cv_repeat *loop);

/* Makes `left` the combination of `left` and `right`, each an element of every input. */
typedef void cv_mx_combiner(cv_matrix *left, const cv_matrix *right);

/* Reduces `count` matrices of one shape in place, to size 1 along `axis`. */
void cv_mx_reduce(cv_matrix *x, const double *initial, size_t count, cv_axis axis,
                  cv_mx_combiner *combine);

/* matrix.c: arithmetic, element by element unless it is a dot. */

cv_matrix cv_mx_unary(cv_opcode code, cv_matrix x);
cv_matrix cv_mx_binary(cv_opcode code, cv_matrix x, cv_matrix y);
cv_matrix cv_mx_add(cv_matrix x, cv_matrix y);
cv_matrix cv_mx_subtract(cv_matrix x, cv_matrix y);
cv_matrix cv_mx_multiply(cv_matrix x, cv_matrix y);
cv_matrix cv_mx_divide(cv_matrix x, cv_matrix y);
cv_matrix cv_mx_abs(cv_matrix x);
cv_matrix cv_mx_plus(cv_matrix x, double term);
cv_matrix cv_mx_times(cv_matrix x, double factor);
cv_matrix cv_mx_convert(cv_matrix x, cv_dtype dtype);
cv_matrix cv_mx_compare(cv_matrix x, cv_direction direction, cv_matrix y);
cv_matrix cv_mx_is(cv_matrix x, cv_direction direction, double number);
cv_matrix cv_mx_select(cv_matrix condition, cv_matrix x, cv_matrix y);
cv_matrix cv_mx_negate_where(cv_matrix condition, cv_matrix x);

/* `x` where the condition holds, and 0 elsewhere. */
cv_matrix cv_mx_keep(cv_matrix condition, cv_matrix x);

cv_matrix cv_mx_dot(cv_matrix x, cv_matrix y);

/* These leave size 1 along `axis`. */
cv_matrix cv_mx_sum(cv_matrix x, cv_axis axis);
cv_matrix cv_mx_largest(cv_matrix x, cv_axis axis); /* or 0, if that is larger */

/* shape.c: none of these sends anything. */

cv_matrix cv_mx_broadcast(cv_matrix x, int64_t batch, int64_t rows, int64_t columns);
cv_matrix cv_mx_zeros(cv_matrix like, int64_t rows, int64_t columns);
cv_matrix cv_mx_identity(cv_matrix like, int64_t rows, int64_t columns);
cv_matrix cv_mx_transpose(cv_matrix x);
cv_matrix cv_mx_reverse(cv_matrix x, cv_axis axis);
cv_matrix cv_mx_slice(cv_matrix x, cv_axis axis, int64_t start, int64_t limit);
cv_matrix cv_mx_join(cv_matrix x, cv_matrix y, cv_axis axis);

/* Cuts `x`, or extends it with zeros. */
cv_matrix cv_mx_resize(cv_matrix x, cv_axis axis, int64_t size);

/* The numbers of the rows of `x` as a column, or those of its columns as a row. */
cv_matrix cv_mx_indices(cv_matrix x, cv_axis axis);

/* Where the row's number compares so with the column's: CV_GE is the lower triangle. */
cv_matrix cv_mx_triangle(cv_matrix x, cv_direction direction);

/* As a row, with an element for each column. */
cv_matrix cv_mx_diagonal(cv_matrix x);

/* `x` with the row or the column at a public index replaced. */
cv_matrix cv_mx_put(cv_matrix x, cv_axis axis, cv_matrix index, cv_matrix line);

#endif
