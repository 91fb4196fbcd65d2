#include "compiler/linalg/factor.h"
#include "compiler/linalg/scale.h"

/* x/√d. In fixed point the reciprocal root of a large d has few digits, so a step of Newton's
 * method corrects the product, with the root's error measured in units of 2^-8. */
static cv_matrix over_root(cv_matrix x, cv_matrix d) {
    cv_matrix r = cv_mx_unary(CV_OP_RSQRT, d), rough = cv_mx_multiply(x, r);
    cv_matrix error = cv_mx_plus(cv_mx_multiply(cv_mx_multiply(d, r), cv_mx_times(r, 256)), -256);
    return cv_mx_subtract(rough, cv_mx_times(cv_mx_multiply(rough, error), 0.5 / 256));
}

/* Column by column, with the diagonal scaled to about 2^12. A column costs one reciprocal root and
 * four products in depth. */
cv_matrix cv_cholesky(cv_matrix a) {
    cv_scale scale = cv_scale_to(cv_mx_transpose(cv_mx_diagonal(a)), 0x1p12);
    a = cv_scale_apply(&scale, cv_mx_transpose(a), 0.5);
    a = cv_scale_apply(&scale, cv_mx_transpose(a), 0.5);

    cv_matrix l = cv_mx_zeros(a, a.rows, a.rows);
    cv_repeat loop = {.carried = {&l}};
    cv_mx_repeat(&loop, a.rows);
    cv_matrix k = loop.turn, known = cv_mx_dot(l, cv_mx_transpose(cv_mx_at(l, CV_ROWS, k)));
    cv_matrix column = cv_mx_subtract(cv_mx_at(a, CV_COLUMNS, k), known);
    column = over_root(column, cv_mx_at(column, CV_ROWS, k));
    column = cv_mx_keep(cv_mx_compare(cv_mx_indices(a, CV_ROWS), CV_GE, k), column);
    l = cv_mx_put(l, CV_COLUMNS, k, column);
    cv_mx_end_repeat(&loop);

    /* A pivot that is not positive makes the last one NaN. On a secret this adds 0, for free. */
    cv_matrix last = cv_mx_slice(cv_mx_diagonal(l), CV_COLUMNS, a.rows - 1, a.rows);
    return cv_mx_add(cv_scale_apply(&scale, l, -0.5), cv_mx_subtract(last, last));
}

/* 1/d as root·root·rest, where root is a power of two and rest is near ±1. One number of fixed
 * point would keep few digits of the reciprocal of a large d. */
typedef struct reciprocal {
    cv_matrix root, rest;
} reciprocal;

static reciprocal reciprocal_of(cv_matrix d) {
    cv_scale scale = cv_scale_to(cv_mx_abs(d), 2);
    cv_matrix one = cv_mx_number(d, 1);
    return (reciprocal){cv_scale_apply(&scale, one, 0.5),
                        cv_mx_divide(one, cv_scale_apply(&scale, d, 1))};
}

static cv_matrix over_pivot(cv_matrix row, reciprocal pivots, cv_matrix k) {
    cv_matrix root = cv_mx_at(pivots.root, CV_COLUMNS, k);
    row = cv_mx_multiply(cv_mx_multiply(row, root), root);
    return cv_mx_multiply(row, cv_mx_at(pivots.rest, CV_COLUMNS, k));
}

/* Forward substitution. All reciprocals are taken at once, and then a row is four products deep,
 * or one if the diagonal is 1. Rows and right-hand sides past 2^22 are scaled down. */
static cv_matrix substitute(cv_matrix a, cv_matrix b, bool has_unit_diagonal) {
    if (!has_unit_diagonal) {
        cv_scale rows = cv_scale_below(cv_mx_abs(cv_mx_transpose(cv_mx_diagonal(a))), 0x1p22);
        a = cv_scale_apply(&rows, a, 1);
        b = cv_scale_apply(&rows, b, 1);
    }
    cv_scale columns = cv_scale_below(cv_mx_sum(cv_mx_abs(b), CV_ROWS), 0x1p22);
    b = cv_scale_apply(&columns, b, 1);
    cv_matrix below = cv_mx_keep(cv_mx_triangle(a, CV_GT), a);
    reciprocal pivots = reciprocal_of(cv_mx_diagonal(a));

    cv_matrix x = cv_mx_zeros(b, b.rows, b.columns);
    cv_repeat loop = {.carried = {&x}};
    cv_mx_repeat(&loop, a.rows);
    cv_matrix k = loop.turn, known = cv_mx_dot(cv_mx_at(below, CV_ROWS, k), x);
    cv_matrix row = cv_mx_subtract(cv_mx_at(b, CV_ROWS, k), known);
    x = cv_mx_put(x, CV_ROWS, k, has_unit_diagonal ? row : over_pivot(row, pivots, k));
    cv_mx_end_repeat(&loop);
    return cv_scale_apply(&columns, x, -1);
}

/* Transposing moves `a` to the left, and reversing makes it lower. */
cv_matrix cv_triangular_solve(cv_matrix a, cv_matrix b, cv_triangular_form form) {
    bool is_turned = form.is_transposed == form.is_left;
    a = is_turned ? cv_mx_transpose(a) : a;
    b = form.is_left ? b : cv_mx_transpose(b);
    cv_matrix x;
    if (form.is_lower != is_turned) {
        x = substitute(a, b, form.has_unit_diagonal);
    } else {
        a = cv_mx_reverse(cv_mx_reverse(a, CV_ROWS), CV_COLUMNS);
        x = substitute(a, cv_mx_reverse(b, CV_ROWS), form.has_unit_diagonal);
        x = cv_mx_reverse(x, CV_ROWS);
    }
    return form.is_left ? x : cv_mx_transpose(x);
}
