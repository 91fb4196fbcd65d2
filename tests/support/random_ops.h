/* What the writers of a random program's ops share. */
#ifndef CV_TESTS_SUPPORT_RANDOM_OPS_H
#define CV_TESTS_SUPPORT_RANDOM_OPS_H

#include "tests/support/random_program.h"

typedef cv_random_program draft;
typedef const cv_random_value *term;

/* Writes an op that uses `x`, and returns its result; or NULL if it does not suit x. */
typedef term cv_op_writer(draft *program, term x);

/* An element-wise op whose result has the type of x. It always suits. */
cv_op_writer cv_write_elementwise;

cv_op_writer cv_write_conversion, cv_write_comparison, cv_write_rearrangement, cv_write_contraction,
    cv_write_reduction, cv_write_sort, cv_write_indexing, cv_write_control, cv_write_masking;

static inline bool cv_is_real(term x) {
    return cv_dtype_kind(x->type.dtype) == CV_KIND_FLOAT;
}

static inline cv_type cv_retyped(cv_type type, cv_dtype dtype) {
    type.dtype = dtype;
    return type;
}

cv_dtype cv_random_dtype(void);

/* Appends to the body. In `format`, @ is a term's name, $ its type and # its scalar type; ~ is an
 * int64_t, * a list of them given as a size_t and a pointer, and ? a string. Each takes its own
 * arguments. A backslash escapes. */
void cv_write(draft *program, const char *format, ...);

/* The format for each term, with commas between. It may name the term twice. */
void cv_write_terms(draft *program, const char *format, const term *terms, size_t count);

/* A new value, which the caller writes the definition of. */
term cv_new_term(draft *program, cv_type type, cv_bounds bounds);

/* Lets later ops use x. Returns it. */
term cv_reveal(draft *program, term x);

/* Whether a value is small and certain enough. */
bool cv_is_tame(cv_type type, cv_bounds bounds);

/* Writes "name = " and the format, with ^ for the result's type. Returns NULL, and writes nothing,
 * unless the result is tame. */
term cv_define(draft *program, cv_type type, cv_bounds bounds, const char *format, ...);

/* An earlier value, a new input or a constant. With `is_exact`, one with no error. */
term cv_operand(draft *program, cv_type type, bool is_exact);

/* `value` is a multiple of 1/4, and for an integer type whole. */
term cv_splat(draft *program, cv_type type, double value);

/* Of what is one or the other. */
cv_bounds cv_bounds_either(cv_bounds a, cv_bounds b);

/* Of a product, and of a sum of `count` terms, before they are rounded. */
cv_bounds cv_bounds_product(cv_bounds a, cv_bounds b);
cv_bounds cv_bounds_sum(cv_bounds term_bounds, size_t count);

/* After `steps` roundings to `dtype` and to fixed point. */
cv_bounds cv_bounds_rounded(const draft *program, cv_dtype dtype, cv_bounds bounds, size_t steps);

/* A region that combines two scalars, and the bounds of combining `count` terms with it. */
typedef struct cv_fold {
    char region[256];
    cv_bounds bounds;
} cv_fold;

/* Each term is an element of x, or has the `other` bounds. */
cv_fold cv_random_fold(const draft *program, term x, cv_bounds other, size_t count);

#endif
