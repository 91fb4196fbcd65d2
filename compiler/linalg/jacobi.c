/* Jacobi's method, for a fixed number of sweeps. A step rotates each column with its mirror image,
 * all pairs at once, and then moves the columns on as the players of a round-robin tournament
 * move. After a sweep every pair has met, and the columns are back in their places. */
#include "compiler/linalg/factor.h"
#include "compiler/linalg/scale.h"

/* Rows. Column j becomes cosine[j] times itself plus sine[j] times its mirror image. */
typedef struct rotation {
    cv_matrix cosine, sine;
} rotation;

/* About tan(θ/2), where tan 2θ = twice/gap and |θ| ≤ π/4: within a tenth, and ever closer as θ
 * gets small, which keeps the convergence quadratic. It needs no square, so nothing overflows. */
static cv_matrix half_tangent(cv_matrix gap, cv_matrix twice) {
    cv_matrix width = cv_mx_abs(gap);
    cv_matrix steep = cv_mx_add(cv_mx_times(width, 2.625), cv_mx_times(cv_mx_abs(twice), 2.4375));
    cv_matrix divisor = cv_mx_binary(CV_OP_MAXIMUM, cv_mx_times(width, 4), steep);
    twice = cv_mx_negate_where(cv_mx_is(gap, CV_LT, 0), twice);
    return cv_mx_divide(twice, cv_mx_plus(divisor, 1e-300));
}

/* 1/(1 + u²) = (1 − u²)(1 + u⁴)(1 + u⁸)…, which for |u| < 0.42 is good to 10^-12. */
static cv_matrix inverse_of_one_plus_square(cv_matrix u) {
    cv_matrix power = cv_mx_multiply(u, u), inverse = cv_mx_subtract(cv_mx_number(u, 1), power);
    for (int i = 0; i < 3; i++) {
        power = cv_mx_multiply(power, power);
        inverse = cv_mx_add(inverse, cv_mx_multiply(inverse, power));
    }
    return inverse;
}

static cv_matrix mirror(cv_matrix x) {
    return cv_mx_reverse(x, CV_COLUMNS);
}

/* The rotations that clear the antidiagonal of a symmetric matrix. Two comparisons, one quotient
 * and six products deep. The middle column of an odd number sits out. */
static rotation choose_rotation(cv_matrix diagonal, cv_matrix antidiagonal) {
    int64_t pairs = diagonal.columns / 2, rest = diagonal.columns - pairs;
    cv_matrix gap = cv_mx_resize(cv_mx_subtract(mirror(diagonal), diagonal), CV_COLUMNS, pairs);
    cv_matrix u = half_tangent(gap, cv_mx_times(cv_mx_resize(antidiagonal, CV_COLUMNS, pairs), 2));
    cv_matrix doubled = cv_mx_times(inverse_of_one_plus_square(u), 2);
    cv_matrix drop = cv_mx_plus(doubled, -2), sine = cv_mx_multiply(u, doubled);
    drop = cv_mx_join(cv_mx_resize(drop, CV_COLUMNS, rest), mirror(drop), CV_COLUMNS);
    sine = cv_mx_join(cv_mx_resize(cv_mx_unary(CV_OP_NEGATE, sine), CV_COLUMNS, rest), mirror(sine),
                      CV_COLUMNS);
    return (rotation){cv_mx_plus(drop, 1), sine};
}

/* Rotates the columns and moves them on. Of an even number, the first stays. */
static cv_matrix rotate(cv_matrix x, rotation by) {
    int64_t n = x.columns, moved = 1 - n % 2;
    x = cv_mx_add(cv_mx_multiply(x, by.cosine), cv_mx_multiply(mirror(x), by.sine));
    cv_matrix front = cv_mx_join(cv_mx_slice(x, CV_COLUMNS, 0, moved),
                                 cv_mx_slice(x, CV_COLUMNS, moved + 1, n), CV_COLUMNS);
    return cv_mx_join(front, cv_mx_slice(x, CV_COLUMNS, moved, moved + 1), CV_COLUMNS);
}

static int64_t steps_of_sweep(cv_matrix x) {
    return x.columns - 1 + x.columns % 2;
}

static cv_matrix column_products(cv_matrix x, cv_matrix y) {
    return cv_mx_sum(cv_mx_multiply(x, y), CV_ROWS);
}

/* A sweep gives `v` times its rotations. It starts afresh from `a`, so rounding does not add up. */
typedef cv_matrix sweep(cv_matrix a, cv_matrix v);

/* Towards a diagonal vᵀ·a·v. */
static cv_matrix sweep_both_sides(cv_matrix a, cv_matrix v) {
    a = cv_mx_dot(cv_mx_transpose(v), cv_mx_dot(a, v));
    cv_repeat loop = {.carried = {&a, &v}};
    cv_mx_repeat(&loop, steps_of_sweep(v));
    rotation by = choose_rotation(cv_mx_diagonal(a), cv_mx_diagonal(mirror(a)));
    a = rotate(cv_mx_transpose(rotate(a, by)), by);
    v = rotate(v, by);
    cv_mx_end_repeat(&loop);
    return v;
}

/* Towards orthogonal columns of a·v. */
static cv_matrix sweep_one_side(cv_matrix a, cv_matrix v) {
    a = cv_mx_dot(a, v);
    cv_repeat loop = {.carried = {&a, &v}};
    cv_mx_repeat(&loop, steps_of_sweep(v));
    rotation by = choose_rotation(column_products(a, a), column_products(a, mirror(a)));
    a = rotate(a, by);
    v = rotate(v, by);
    cv_mx_end_repeat(&loop);
    return v;
}

/* 1 + ⌈2·log₂ n⌉ suffice for f32, also with graded or repeated eigenvalues. */
static int64_t sweep_count(int64_t n, unsigned bits) {
    int64_t count = bits > 32 ? 4 : 1;
    for (int64_t reach = 1; reach < n * n; reach *= 2)
        count++;
    return count;
}

/* After each sweep, a step of the Newton-Schulz iteration makes the columns orthonormal again. */
static cv_matrix converge(cv_matrix a, sweep *run, unsigned bits) {
    cv_matrix identity = cv_mx_identity(a, a.columns, a.columns), v = identity;
    if (a.columns == 1)
        return cv_mx_broadcast(v, a.batch, 1, 1);
    cv_repeat loop = {.carried = {&v}};
    cv_mx_repeat(&loop, sweep_count(a.columns, bits));
    v = run(a, v);
    cv_matrix excess = cv_mx_subtract(cv_mx_dot(cv_mx_transpose(v), v), identity);
    v = cv_mx_subtract(v, cv_mx_times(cv_mx_dot(v, excess), 0.5));
    cv_mx_end_repeat(&loop);
    return v;
}

/* The permutation matrix that sorts a row from the right, from a comparison of all pairs. */
static cv_matrix ascending(cv_matrix keys) {
    cv_matrix others = cv_mx_transpose(keys), ranks = cv_mx_indices(others, CV_ROWS);
    cv_matrix is_before =
        cv_mx_select(cv_mx_compare(ranks, CV_LT, cv_mx_transpose(ranks)),
                     cv_mx_compare(others, CV_LE, keys), cv_mx_compare(others, CV_LT, keys));
    cv_matrix rank = cv_mx_sum(cv_mx_convert(is_before, CV_I32), CV_ROWS);
    return cv_mx_transpose(cv_mx_convert(cv_mx_compare(rank, CV_EQ, ranks), CV_F64));
}

/* Makes the largest element of each column positive. */
static cv_matrix orient(cv_matrix v) {
    cv_matrix lowest = cv_mx_largest(cv_mx_unary(CV_OP_NEGATE, v), CV_ROWS);
    return cv_mx_negate_where(cv_mx_compare(cv_mx_largest(v, CV_ROWS), CV_LT, lowest), v);
}

/* Brings the norm of a square matrix below `limit`: it is at most the largest sum of sizes in a
 * row or a column. The limits keep every product below 2^17, the range at 22 fraction bits. */
static cv_scale scale_whole(cv_matrix a, double limit) {
    cv_matrix sizes = cv_mx_abs(a);
    cv_matrix sums = cv_mx_sum(cv_mx_join(sizes, cv_mx_transpose(sizes), CV_COLUMNS), CV_ROWS);
    return cv_scale_to(cv_mx_largest(sums, CV_COLUMNS), limit);
}

cv_eigen cv_eigen_factor(cv_matrix a, unsigned bits) {
    a = cv_mx_select(cv_mx_triangle(a, CV_GE), a, cv_mx_transpose(a));
    cv_scale scale = scale_whole(a, 0x1p14);
    a = cv_scale_apply(&scale, a, 1);
    cv_matrix v = orient(converge(a, sweep_both_sides, bits));
    cv_matrix values = column_products(v, cv_mx_dot(a, v)), order = ascending(values);
    return (cv_eigen){cv_scale_apply(&scale, cv_mx_dot(values, order), -1), cv_mx_dot(v, order)};
}

/* With the columns of a·v orthogonal and the longest first, their QR factors are the left vectors
 * and a diagonal. That gives orthonormal vectors for singular values of 0 as well. */
static cv_svd factor_square(cv_matrix a, unsigned bits) {
    cv_scale scale = scale_whole(a, 0x1p8);
    a = cv_scale_apply(&scale, a, 1);
    cv_matrix v = orient(converge(a, sweep_one_side, bits)), turned = cv_mx_dot(a, v);
    v = cv_mx_dot(v, mirror(ascending(column_products(turned, turned))));
    cv_qr qr = cv_qr_factor(cv_mx_dot(a, v));
    cv_matrix diagonal = cv_mx_diagonal(qr.factors), values = cv_mx_abs(diagonal);
    cv_matrix u = cv_mx_negate_where(cv_mx_is(diagonal, CV_LT, 0), cv_qr_expand(qr));
    cv_matrix order = mirror(ascending(values));
    return (cv_svd){cv_mx_dot(u, order), cv_mx_dot(v, order),
                    cv_scale_apply(&scale, cv_mx_dot(values, order), -1)};
}

/* The sweeps work on R, so their cost does not depend on the longer side. */
cv_svd cv_svd_factor(cv_matrix a, bool is_full, unsigned bits) {
    if (a.rows < a.columns) {
        cv_svd svd = cv_svd_factor(cv_mx_transpose(a), is_full, bits);
        return (cv_svd){svd.right, svd.left, svd.values};
    }
    cv_qr qr = cv_qr_factor(a);
    cv_matrix r = cv_mx_resize(qr.factors, CV_ROWS, a.columns);
    cv_svd svd = factor_square(cv_mx_keep(cv_mx_triangle(r, CV_LE), r), bits);
    qr.factors = cv_mx_resize(qr.factors, CV_COLUMNS, is_full ? a.rows : a.columns);
    cv_matrix q = cv_qr_expand(qr);
    svd.left = cv_mx_join(cv_mx_dot(cv_mx_resize(q, CV_COLUMNS, a.columns), svd.left),
                          cv_mx_slice(q, CV_COLUMNS, a.columns, q.columns), CV_COLUMNS);
    return svd;
}
