/* Crout's elimination. Rows are not swapped as it goes, which would cost a whole matrix of selects
 * at each step. Each row has a place instead, the one to which the swaps would have brought it, and
 * the pivot's row is picked out by a product with a one-hot vector. */
#include "compiler/linalg/factor.h"
#include "compiler/linalg/scale.h"

typedef struct elimination {
    cv_matrix a, lower; /* with their rows in the operand's order */
    cv_matrix upper, places, pivots;
} elimination;

enum { SIZE, PLACE };

/* Of equal sizes the first wins, as in LAPACK. */
static void keep_better(cv_matrix *left, const cv_matrix *right) {
    cv_matrix wins = cv_mx_select(cv_mx_compare(left[PLACE], CV_LT, right[PLACE]),
                                  cv_mx_compare(left[SIZE], CV_GE, right[SIZE]),
                                  cv_mx_compare(left[SIZE], CV_GT, right[SIZE]));
    left[SIZE] = cv_mx_select(wins, left[SIZE], right[SIZE]);
    left[PLACE] = cv_mx_select(wins, left[PLACE], right[PLACE]);
}

/* A tournament of log m comparisons, and one quotient. A column of zeros is left as it is. */
static void eliminate(elimination *e, cv_matrix k) {
    cv_matrix is_open = cv_mx_compare(e->places, CV_GE, k);
    cv_matrix column = cv_mx_subtract(cv_mx_at(e->a, CV_COLUMNS, k),
                                      cv_mx_dot(e->lower, cv_mx_at(e->upper, CV_COLUMNS, k)));
    cv_matrix best[] = {cv_mx_select(is_open, cv_mx_abs(column), cv_mx_number(column, -1)),
                        e->places};
    cv_mx_reduce(best, (double[]){-1, 0}, 2, CV_ROWS, keep_better);

    cv_matrix is_chosen = cv_mx_compare(e->places, CV_EQ, best[PLACE]);
    cv_matrix pivot = cv_mx_sum(cv_mx_keep(is_chosen, column), CV_ROWS);
    cv_matrix pick = cv_mx_transpose(cv_mx_convert(is_chosen, CV_F64));
    cv_matrix row =
        cv_mx_subtract(cv_mx_dot(pick, e->a), cv_mx_dot(cv_mx_dot(pick, e->lower), e->upper));
    e->upper = cv_mx_put(e->upper, CV_ROWS, k, cv_mx_put(row, CV_COLUMNS, k, pivot));

    cv_matrix divisor = cv_mx_add(pivot, cv_mx_convert(cv_mx_is(best[SIZE], CV_LE, 0), CV_F64));
    cv_matrix multipliers = cv_mx_divide(cv_mx_keep(is_open, column), divisor);
    e->lower = cv_mx_put(e->lower, CV_COLUMNS, k, multipliers);

    cv_matrix is_displaced = cv_mx_compare(e->places, CV_EQ, k);
    e->places = cv_mx_select(is_chosen, k, cv_mx_select(is_displaced, best[PLACE], e->places));
    e->pivots = cv_mx_put(e->pivots, CV_COLUMNS, k, best[PLACE]);
}

/* Scaling a column changes neither the pivots nor L. */
cv_lu cv_lu_factor(cv_matrix a) {
    int64_t steps = CV_MIN(a.rows, a.columns);
    cv_scale scale = cv_scale_below(cv_mx_sum(cv_mx_abs(a), CV_ROWS), 0x1p22);
    cv_matrix rows = cv_mx_indices(a, CV_ROWS);
    elimination e = {cv_scale_apply(&scale, a, 1), cv_mx_zeros(a, a.rows, steps),
                     cv_mx_zeros(a, steps, a.columns), rows, cv_mx_zeros(rows, 1, steps)};
    cv_repeat loop = {.carried = {&e.lower, &e.upper, &e.places, &e.pivots}};
    cv_mx_repeat(&loop, steps);
    eliminate(&e, loop.turn);
    cv_mx_end_repeat(&loop);

    cv_matrix goes_to = cv_mx_compare(e.places, CV_EQ, cv_mx_transpose(rows));
    cv_matrix lower = cv_mx_dot(cv_mx_transpose(cv_mx_convert(goes_to, CV_F64)), e.lower);
    cv_matrix upper = cv_scale_apply(&scale, e.upper, -1);
    cv_matrix factors =
        cv_mx_select(cv_mx_triangle(a, CV_GT), cv_mx_resize(lower, CV_COLUMNS, a.columns),
                     cv_mx_resize(upper, CV_ROWS, a.rows));
    return (cv_lu){factors, e.pivots, cv_mx_sum(cv_mx_keep(goes_to, rows), CV_ROWS)};
}

cv_matrix cv_lu_solve(cv_lu lu, cv_matrix b) {
    cv_matrix comes_from = cv_mx_compare(cv_mx_transpose(lu.permutation), CV_EQ,
                                         cv_mx_indices(lu.factors, CV_COLUMNS));
    cv_triangular_form lower = {.is_left = true, .is_lower = true, .has_unit_diagonal = true};
    b = cv_triangular_solve(lu.factors, cv_mx_dot(cv_mx_convert(comes_from, CV_F64), b), lower);
    return cv_triangular_solve(lu.factors, b, (cv_triangular_form){.is_left = true});
}
