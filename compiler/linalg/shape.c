#include "compiler/linalg/matrix.h"

static cv_matrix with_size(cv_matrix x, cv_axis axis, int64_t size) {
    *(axis == CV_ROWS ? &x.rows : &x.columns) = size;
    return x;
}

static cv_matrix along(cv_opcode code, cv_matrix like, const cv_matrix *operands, size_t count,
                       cv_axis axis) {
    cv_setting setting = {CV_ATTR_DIMS, {&(int64_t){axis}, 1}};
    return cv_mx_op(code, like, operands, count, &setting, 1);
}

cv_matrix cv_mx_broadcast(cv_matrix x, int64_t batch, int64_t rows, int64_t columns) {
    if (x.batch == batch && x.rows == rows && x.columns == columns)
        return x;
    cv_setting setting = {CV_ATTR_DIMS, {(int64_t[]){0, CV_ROWS, CV_COLUMNS}, 3}};
    cv_matrix like = {x.in, NULL, x.dtype, batch, rows, columns};
    return cv_mx_op(CV_OP_BROADCAST_IN_DIM, like, &x, 1, &setting, 1);
}

cv_matrix cv_mx_zeros(cv_matrix like, int64_t rows, int64_t columns) {
    return cv_mx_broadcast(cv_mx_number(like, 0), like.batch, rows, columns);
}

cv_matrix cv_mx_identity(cv_matrix like, int64_t rows, int64_t columns) {
    like.rows = rows;
    like.columns = columns;
    return cv_mx_convert(cv_mx_triangle(like, CV_EQ), like.dtype);
}

cv_matrix cv_mx_transpose(cv_matrix x) {
    cv_setting setting = {CV_ATTR_DIMS, {(int64_t[]){0, CV_COLUMNS, CV_ROWS}, 3}};
    cv_matrix like = {x.in, NULL, x.dtype, x.batch, x.columns, x.rows};
    return cv_mx_op(CV_OP_TRANSPOSE, like, &x, 1, &setting, 1);
}

cv_matrix cv_mx_reverse(cv_matrix x, cv_axis axis) {
    return along(CV_OP_REVERSE, x, &x, 1, axis);
}

cv_matrix cv_mx_slice(cv_matrix x, cv_axis axis, int64_t start, int64_t limit) {
    int64_t starts[3] = {0}, limits[] = {x.batch, x.rows, x.columns}, strides[] = {1, 1, 1};
    starts[axis] = start;
    limits[axis] = limit;
    cv_setting ranges[] = {{CV_ATTR_STARTS, {starts, 3}},
                           {CV_ATTR_LIMITS, {limits, 3}},
                           {CV_ATTR_STRIDES, {strides, 3}}};
    return cv_mx_op(CV_OP_SLICE, with_size(x, axis, limit - start), &x, 1, ranges, 3);
}

cv_matrix cv_mx_join(cv_matrix x, cv_matrix y, cv_axis axis) {
    cv_matrix like = with_size(x, axis, cv_mx_size(x, axis) + cv_mx_size(y, axis));
    return along(CV_OP_CONCATENATE, like, (cv_matrix[]){x, y}, 2, axis);
}

cv_matrix cv_mx_resize(cv_matrix x, cv_axis axis, int64_t size) {
    if (size <= cv_mx_size(x, axis))
        return size == cv_mx_size(x, axis) ? x : cv_mx_slice(x, axis, 0, size);
    cv_matrix rest = with_size(x, axis, size - cv_mx_size(x, axis));
    return cv_mx_join(x, cv_mx_zeros(x, rest.rows, rest.columns), axis);
}

cv_matrix cv_mx_indices(cv_matrix x, cv_axis axis) {
    cv_matrix like = {x.in, NULL, CV_I32, 1, 1, 1};
    return along(CV_OP_IOTA, with_size(like, axis, cv_mx_size(x, axis)), NULL, 0, axis);
}

cv_matrix cv_mx_triangle(cv_matrix x, cv_direction direction) {
    return cv_mx_compare(cv_mx_indices(x, CV_ROWS), direction, cv_mx_indices(x, CV_COLUMNS));
}

cv_matrix cv_mx_diagonal(cv_matrix x) {
    return cv_mx_sum(cv_mx_keep(cv_mx_triangle(x, CV_EQ), x), CV_ROWS);
}

cv_matrix cv_mx_put(cv_matrix x, cv_axis axis, cv_matrix index, cv_matrix line) {
    return cv_mx_select(cv_mx_compare(cv_mx_indices(x, axis), CV_EQ, index), line, x);
}
