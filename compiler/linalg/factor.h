/* Factorisations as expressions. Which ops run depends on the shapes alone, never on an element,
 * so the same graph serves public, private and secret operands. No matrix here is empty.
 *
 * Loops update their factors through matrix-vector products, whose messages grow with the result
 * and not with the depth of the sum. So a direct method sends O(n²) words for its O(n³) work. */
#ifndef CV_COMPILER_LINALG_FACTOR_H
#define CV_COMPILER_LINALG_FACTOR_H

#include "compiler/linalg/matrix.h"

/* triangular.c */

/* The lower L with L·Lᵀ = a, from the lower triangle of `a`. In the clear it is all NaN unless `a`
 * is positive definite. */
cv_matrix cv_cholesky(cv_matrix a);

typedef struct cv_triangular_form {
    bool is_left, is_lower, is_transposed, has_unit_diagonal;
} cv_triangular_form;

/* The x with op(a)·x = b, or with x·op(a) = b. */
cv_matrix cv_triangular_solve(cv_matrix a, cv_matrix b, cv_triangular_form form);

/* lu.c: with partial pivoting. Indices count from 0. */
typedef struct cv_lu {
    cv_matrix factors;     /* U, and below the diagonal L */
    cv_matrix pivots;      /* a row: step k swaps rows k and pivots[k] */
    cv_matrix permutation; /* a row: row k of L·U is row permutation[k] of the operand */
} cv_lu;
cv_lu cv_lu_factor(cv_matrix a);

/* The x with a·x = b, for the factors of a square `a`. */
cv_matrix cv_lu_solve(cv_lu lu, cv_matrix b);

/* qr.c: Q is the product of the reflections I − τ·v·vᵀ, with LAPACK's signs and layout. */
typedef struct cv_qr {
    cv_matrix factors; /* R, and below the diagonal each v after its leading 1 */
    cv_matrix taus;    /* a row */
} cv_qr;
cv_qr cv_qr_factor(cv_matrix a);

/* The first columns of Q, as many as the factors have. */
cv_matrix cv_qr_expand(cv_qr qr);

/* jacobi.c: `bits` is the width of the caller's floats, which sets the number of sweeps. */

typedef struct cv_eigen {
    cv_matrix values;  /* a row, ascending */
    cv_matrix vectors; /* columns, each with its largest element positive */
} cv_eigen;

/* Of the symmetric matrix that has the lower triangle of `a`. */
cv_eigen cv_eigen_factor(cv_matrix a, unsigned bits);

/* a = left · diag(values) · rightᵀ */
typedef struct cv_svd {
    cv_matrix left, right;
    cv_matrix values; /* a row, descending */
} cv_svd;
cv_svd cv_svd_factor(cv_matrix a, bool is_full, unsigned bits);

#endif
