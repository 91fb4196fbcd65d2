#include "compiler/linalg/matrix.h"

static int64_t wider(int64_t a, int64_t b) {
    return a == 1 ? b : a;
}

/* Broadcasts the operands to one shape. The result has the element type of the last. */
static cv_matrix align(cv_matrix *operands, size_t count) {
    int64_t batch = 1, rows = 1, columns = 1;
    for (size_t i = 0; i < count; i++) {
        batch = wider(batch, operands[i].batch);
        rows = wider(rows, operands[i].rows);
        columns = wider(columns, operands[i].columns);
    }
    for (size_t i = 0; i < count; i++)
        operands[i] = cv_mx_broadcast(operands[i], batch, rows, columns);
    return operands[count - 1];
}

cv_matrix cv_mx_unary(cv_opcode code, cv_matrix x) {
    return cv_mx_op(code, x, &x, 1, NULL, 0);
}

cv_matrix cv_mx_binary(cv_opcode code, cv_matrix x, cv_matrix y) {
    cv_matrix operands[] = {x, y};
    return cv_mx_op(code, align(operands, 2), operands, 2, NULL, 0);
}

cv_matrix cv_mx_add(cv_matrix x, cv_matrix y) {
    return cv_mx_binary(CV_OP_ADD, x, y);
}

cv_matrix cv_mx_subtract(cv_matrix x, cv_matrix y) {
    return cv_mx_binary(CV_OP_SUBTRACT, x, y);
}

cv_matrix cv_mx_multiply(cv_matrix x, cv_matrix y) {
    return cv_mx_binary(CV_OP_MULTIPLY, x, y);
}

cv_matrix cv_mx_divide(cv_matrix x, cv_matrix y) {
    return cv_mx_binary(CV_OP_DIVIDE, x, y);
}

cv_matrix cv_mx_abs(cv_matrix x) {
    return cv_mx_unary(CV_OP_ABS, x);
}

cv_matrix cv_mx_plus(cv_matrix x, double term) {
    return cv_mx_add(x, cv_mx_number(x, term));
}

cv_matrix cv_mx_times(cv_matrix x, double factor) {
    return cv_mx_multiply(x, cv_mx_number(x, factor));
}

cv_matrix cv_mx_convert(cv_matrix x, cv_dtype dtype) {
    cv_matrix like = x;
    like.dtype = dtype;
    return x.dtype == dtype ? x : cv_mx_op(CV_OP_CONVERT, like, &x, 1, NULL, 0);
}

cv_matrix cv_mx_compare(cv_matrix x, cv_direction direction, cv_matrix y) {
    cv_matrix operands[] = {x, y}, like = align(operands, 2);
    cv_setting setting = {CV_ATTR_DIRECTION, {&(int64_t){direction}, 1}};
    like.dtype = CV_I1;
    return cv_mx_op(CV_OP_COMPARE, like, operands, 2, &setting, 1);
}

cv_matrix cv_mx_is(cv_matrix x, cv_direction direction, double number) {
    return cv_mx_compare(x, direction, cv_mx_number(x, number));
}

cv_matrix cv_mx_select(cv_matrix condition, cv_matrix x, cv_matrix y) {
    cv_matrix operands[] = {condition, x, y};
    return cv_mx_op(CV_OP_SELECT, align(operands, 3), operands, 3, NULL, 0);
}

cv_matrix cv_mx_keep(cv_matrix condition, cv_matrix x) {
    return cv_mx_select(condition, x, cv_mx_number(x, 0));
}

cv_matrix cv_mx_negate_where(cv_matrix condition, cv_matrix x) {
    return cv_mx_select(condition, cv_mx_unary(CV_OP_NEGATE, x), x);
}

cv_matrix cv_mx_dot(cv_matrix x, cv_matrix y) {
    static const int64_t dims[] = {0, CV_ROWS, CV_COLUMNS};
    static const cv_setting pairing[] = {
        {CV_ATTR_LHS_BATCHING, {dims, 1}},
        {CV_ATTR_RHS_BATCHING, {dims, 1}},
        {CV_ATTR_LHS_CONTRACTING, {dims + CV_COLUMNS, 1}},
        {CV_ATTR_RHS_CONTRACTING, {dims + CV_ROWS, 1}},
    };
    cv_matrix like = {x.in, NULL, x.dtype, x.in->batch, x.rows, y.columns};
    cv_matrix operands[] = {cv_mx_broadcast(x, like.batch, x.rows, x.columns),
                            cv_mx_broadcast(y, like.batch, y.rows, y.columns)};
    return cv_mx_op(CV_OP_DOT_GENERAL, like, operands, 2, pairing, CV_COUNT(pairing));
}

static void add_to(cv_matrix *left, const cv_matrix *right) {
    *left = cv_mx_add(*left, *right);
}

cv_matrix cv_mx_sum(cv_matrix x, cv_axis axis) {
    cv_mx_reduce(&x, &(double){0}, 1, axis, add_to);
    return x;
}

static void keep_larger(cv_matrix *left, const cv_matrix *right) {
    *left = cv_mx_binary(CV_OP_MAXIMUM, *left, *right);
}

cv_matrix cv_mx_largest(cv_matrix x, cv_axis axis) {
    cv_mx_reduce(&x, &(double){0}, 1, axis, keep_larger);
    return x;
}
