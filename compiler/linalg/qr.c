/* Householder reflections. Those made so far turn a matrix A into A − V·W, where column k of V is
 * the k-th vector, so that a step computes one column of V and one row of W. */
#include <math.h>

#include "compiler/linalg/factor.h"
#include "compiler/linalg/scale.h"

typedef struct reflection {
    cv_matrix vector, tau;
} reflection;

static cv_matrix squared_norm(cv_matrix column) {
    return cv_mx_dot(cv_mx_transpose(column), column);
}

/* The reflection that clears `x` below row k, or the identity if it is clear already. The norm of
 * `x` is at most 2^8. A short one is stretched first, or its square would have few digits. τ comes
 * from the vector as it is rounded, so that Q is orthogonal even where `x` is only noise. One root
 * and two quotients deep. */
static reflection reflect(cv_matrix x, cv_matrix k) {
    cv_matrix rows = cv_mx_indices(x, CV_ROWS), one = cv_mx_number(x, 1);
    x = cv_mx_keep(cv_mx_compare(rows, CV_GE, k), x);
    x = cv_mx_select(cv_mx_is(squared_norm(x), CV_LT, 1), cv_mx_times(x, 256), x);
    cv_matrix head = cv_mx_at(x, CV_ROWS, k), tail = cv_mx_keep(cv_mx_compare(rows, CV_GT, k), x);
    cv_matrix rest = squared_norm(tail), is_needed = cv_mx_is(rest, CV_NE, 0);

    cv_matrix norm = cv_mx_unary(CV_OP_SQRT, cv_mx_add(cv_mx_multiply(head, head), rest));
    cv_matrix length = cv_mx_select(is_needed, cv_mx_add(cv_mx_abs(head), norm), one);
    cv_matrix inverse = cv_mx_divide(cv_mx_number(x, 512), length);
    tail = cv_mx_negate_where(cv_mx_is(head, CV_LT, 0), tail);
    cv_matrix vector =
        cv_mx_put(cv_mx_times(cv_mx_multiply(tail, inverse), 1.0 / 512), CV_ROWS, k, one);
    cv_matrix tau = cv_mx_divide(cv_mx_number(x, 2), squared_norm(vector));
    return (reflection){vector, cv_mx_keep(is_needed, tau)};
}

/* Scaling a column changes only that column of R. */
cv_qr cv_qr_factor(cv_matrix a) {
    int64_t steps = CV_MIN(a.rows, a.columns);
    cv_scale scale = cv_scale_to(cv_mx_largest(cv_mx_abs(a), CV_ROWS), 256 / sqrt((double)a.rows));
    a = cv_scale_apply(&scale, a, 1);
    cv_matrix v = cv_mx_zeros(a, a.rows, steps), w = cv_mx_zeros(a, steps, a.columns);
    cv_matrix taus = cv_mx_zeros(a, 1, steps);

    cv_repeat loop = {.carried = {&v, &w, &taus}};
    cv_mx_repeat(&loop, steps);
    cv_matrix k = loop.turn, taken = cv_mx_dot(v, cv_mx_at(w, CV_COLUMNS, k));
    reflection h = reflect(cv_mx_subtract(cv_mx_at(a, CV_COLUMNS, k), taken), k);
    cv_matrix across = cv_mx_transpose(h.vector);
    cv_matrix row = cv_mx_subtract(cv_mx_dot(across, a), cv_mx_dot(cv_mx_dot(across, v), w));
    v = cv_mx_put(v, CV_COLUMNS, k, h.vector);
    w = cv_mx_put(w, CV_ROWS, k, cv_mx_multiply(h.tau, row));
    taus = cv_mx_put(taus, CV_COLUMNS, k, h.tau);
    cv_mx_end_repeat(&loop);

    cv_matrix r = cv_mx_subtract(cv_mx_resize(a, CV_ROWS, steps),
                                 cv_mx_dot(cv_mx_resize(v, CV_ROWS, steps), w));
    r = cv_mx_resize(cv_scale_apply(&scale, r, -1), CV_ROWS, a.rows);
    v = cv_mx_resize(v, CV_COLUMNS, a.columns);
    return (cv_qr){cv_mx_select(cv_mx_triangle(a, CV_GT), v, r), taus};
}

/* Applies the reflections to the identity, last first, each in two products. */
cv_matrix cv_qr_expand(cv_qr qr) {
    int64_t rows = qr.factors.rows, columns = qr.factors.columns, steps = qr.taus.columns;
    cv_matrix identity = cv_mx_identity(qr.factors, rows, columns);
    if (steps == 0)
        return identity;
    cv_matrix v = cv_mx_select(cv_mx_triangle(qr.factors, CV_GT), qr.factors, identity);
    v = cv_mx_resize(v, CV_COLUMNS, steps);
    cv_matrix across = cv_mx_transpose(v), overlaps = cv_mx_dot(across, v);
    cv_matrix starts = cv_mx_resize(across, CV_COLUMNS, columns);

    cv_matrix w = cv_mx_zeros(v, steps, columns);
    cv_repeat loop = {.carried = {&w}};
    cv_mx_repeat(&loop, steps);
    cv_matrix k = cv_mx_subtract(cv_mx_number(loop.turn, (double)(steps - 1)), loop.turn);
    cv_matrix row =
        cv_mx_subtract(cv_mx_at(starts, CV_ROWS, k), cv_mx_dot(cv_mx_at(overlaps, CV_ROWS, k), w));
    w = cv_mx_put(w, CV_ROWS, k, cv_mx_multiply(cv_mx_at(qr.taus, CV_COLUMNS, k), row));
    cv_mx_end_repeat(&loop);
    return cv_mx_subtract(identity, cv_mx_dot(v, w));
}
