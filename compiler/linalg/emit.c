/* C leaves open the order in which a call's arguments are evaluated, and a program must compile to
 * the same graph in every build. So an op joins its block only when a result that needs it is
 * exported. Until then, the scratch of its first result is set. */
#include "compiler/linalg/matrix.h"
#include "graph/build.h"
#include "graph/list.h"
#include "graph/number.h"
#include "graph/verify.h"

/* Makes the call unless the expansion has failed, and keeps its failure. */
#define ATTEMPT(in, call) ((in)->error.code == CV_OK ? cv_error_keep(&(in)->error, call) : (void)0)

static cv_type type_of(cv_matrix x) {
    return (cv_type){x.dtype, x.in->is_scalar ? 0 : 3, {x.batch, x.rows, x.columns}};
}

static cv_op *begin(cv_expansion *in, cv_opcode code) {
    cv_block nowhere = {0};
    cv_op *op = NULL;
    ATTEMPT(in, cv_block_add(in->graph, &nowhere, code, in->location, &op));
    return op;
}

static void add_operand(cv_expansion *in, cv_op *op, cv_value *value) {
    ATTEMPT(in, cv_values_add(in->graph, &op->operands, value));
}

static cv_value *add_result(cv_expansion *in, cv_op *op, cv_type type) {
    ATTEMPT(in, cv_op_add_result(in->graph, in->block, op, &type));
    if (in->error.code != CV_OK)
        return NULL;
    op->results.at[0]->scratch = op;
    return op->results.at[op->results.count - 1];
}

static cv_value *finish(cv_expansion *in, cv_op *op, cv_type type) {
    cv_value *result = add_result(in, op, type);
    ATTEMPT(in, cv_op_verify(op));
    return result;
}

/* A reshape or a convert. */
static cv_value *change(cv_expansion *in, cv_opcode code, cv_value *value, cv_type type) {
    if (in->error.code != CV_OK || cv_type_equal(&value->type, &type))
        return value;
    cv_op *op = begin(in, code);
    add_operand(in, op, value);
    return finish(in, op, type);
}

static cv_value *as_scalar(cv_matrix x) {
    return change(x.in, CV_OP_RESHAPE, x.value, (cv_type){.dtype = x.dtype});
}

cv_matrix cv_mx_import(cv_value *value, cv_matrix like) {
    like.dtype = value->type.dtype;
    like.value = change(like.in, CV_OP_RESHAPE, value, type_of(like));
    return cv_mx_convert(like, CV_F64);
}

static cv_status place(cv_graph *graph, cv_values values) {
    for (size_t i = 0; i < values.count; i++) {
        cv_op *op = values.at[i]->op;
        if (op == NULL || op->results.at[0]->scratch != op)
            continue;
        op->results.at[0]->scratch = NULL;
        CV_TRY(place(graph, op->operands));
        for (size_t r = 0; r < op->region_count; r++)
            CV_TRY(place(graph, op->regions[r]->results));
        cv_block *block = values.at[i]->block;
        CV_APPEND(&graph->arena, block->ops, block->op_count, op);
    }
    return CV_OK;
}

cv_status cv_mx_export(cv_matrix x, const cv_type *type, cv_value **out) {
    x = cv_mx_broadcast(cv_mx_convert(x, type->dtype), x.in->batch, x.rows, x.columns);
    *out = change(x.in, CV_OP_RESHAPE, x.value, *type);
    CV_TRY(cv_error_raise(&x.in->error));
    return place(x.in->graph, (cv_values){out, 1});
}

cv_matrix cv_mx_op(cv_opcode code, cv_matrix like, const cv_matrix *operands, size_t count,
                   const cv_setting *settings, size_t setting_count) {
    cv_expansion *in = like.in;
    cv_op *op = begin(in, code);
    for (size_t i = 0; i < count; i++)
        add_operand(in, op, operands[i].value);
    for (size_t i = 0; i < setting_count; i++)
        ATTEMPT(in, cv_op_set_ints(in->graph, op, settings[i].attribute, settings[i].value));
    like.value = finish(in, op, type_of(like));
    return like;
}

static cv_status set_number(cv_graph *graph, cv_op *op, cv_dtype dtype, double number) {
    void *element = cv_arena_alloc(&graph->arena, 1, sizeof number);
    CV_REQUIRE_MEMORY(element);
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT)
        cv_floats_store(element, dtype, &number, 1);
    else
        cv_integers_store(element, dtype, &(uint64_t){(uint64_t)(int64_t)number}, 1);
    return cv_op_set_literal(op, element, cv_dtype_size(dtype));
}

static cv_value *constant(cv_expansion *in, cv_type type, double number) {
    cv_op *op = begin(in, CV_OP_CONSTANT);
    cv_value *result = add_result(in, op, type);
    ATTEMPT(in, set_number(in->graph, op, type.dtype, number));
    return result;
}

static cv_matrix single(cv_expansion *in, cv_dtype dtype) {
    return (cv_matrix){in, NULL, dtype, 1, 1, 1};
}

cv_matrix cv_mx_number(cv_matrix like, double number) {
    cv_matrix x = single(like.in, like.dtype);
    x.value = constant(x.in, type_of(x), number);
    return x;
}

cv_matrix cv_mx_at(cv_matrix x, cv_axis axis, cv_matrix index) {
    cv_value *zero = constant(x.in, (cv_type){.dtype = CV_I32}, 0), *start = as_scalar(index);
    cv_op *op = begin(x.in, CV_OP_DYNAMIC_SLICE);
    add_operand(x.in, op, x.value);
    for (unsigned dim = 0; dim < 3; dim++)
        add_operand(x.in, op, dim == axis ? start : zero);
    *(axis == CV_ROWS ? &x.rows : &x.columns) = 1;
    cv_type type = type_of(x);
    ATTEMPT(x.in, cv_op_set_ints(x.in->graph, op, CV_ATTR_SLICE_SIZES, (cv_ints){type.dims, 3}));
    x.value = finish(x.in, op, type);
    return x;
}

static void enter_region(cv_expansion *in, cv_op *op) {
    ATTEMPT(in, cv_op_add_region(in->graph, in->block, op, &in->block));
}

static cv_value *add_argument(cv_expansion *in, cv_type type) {
    ATTEMPT(in, cv_block_add_argument(in->graph, in->block, &type));
    return in->error.code == CV_OK ? in->block->arguments.at[in->block->arguments.count - 1] : NULL;
}

static void give(cv_expansion *in, cv_value *value) {
    ATTEMPT(in, cv_values_add(in->graph, &in->block->results, value));
}

/* The op already has a result. */
static void leave_region(cv_expansion *in, const cv_op *op) {
    if (in->error.code == CV_OK)
        in->block = op->results.at[0]->block;
}

static size_t carried_count(const cv_repeat *loop) {
    size_t count = 0;
    while (count < CV_MAX_CARRIED && loop->carried[count] != NULL)
        count++;
    return count;
}

static void enter_loop_region(cv_repeat *loop) {
    cv_expansion *in = loop->turn.in;
    enter_region(in, loop->op);
    loop->turn.value = add_argument(in, type_of(loop->turn));
    for (size_t i = 0; i < carried_count(loop); i++)
        loop->carried[i]->value = add_argument(in, type_of(*loop->carried[i]));
}

void cv_mx_repeat(cv_repeat *loop, int64_t count) {
    cv_expansion *in = loop->carried[0]->in;
    loop->turn = cv_mx_number(single(in, CV_I32), 0);
    loop->op = begin(in, CV_OP_WHILE);
    add_operand(in, loop->op, loop->turn.value);
    add_result(in, loop->op, type_of(loop->turn));
    for (size_t i = 0; i < carried_count(loop); i++) {
        cv_matrix *x = loop->carried[i];
        *x = cv_mx_broadcast(*x, in->batch, x->rows, x->columns);
        add_operand(in, loop->op, x->value);
        add_result(in, loop->op, type_of(*x));
    }
    enter_loop_region(loop);
    give(in, as_scalar(cv_mx_is(loop->turn, CV_LT, (double)count)));
    leave_region(in, loop->op);
    enter_loop_region(loop);
}

void cv_mx_end_repeat(cv_repeat *loop) {
    cv_expansion *in = loop->turn.in;
    give(in, cv_mx_plus(loop->turn, 1).value);
    for (size_t i = 0; i < carried_count(loop); i++)
        give(in, loop->carried[i]->value);
    leave_region(in, loop->op);
    ATTEMPT(in, cv_op_verify(loop->op));
    for (size_t i = 0; i < carried_count(loop) && in->error.code == CV_OK; i++)
        loop->carried[i]->value = loop->op->results.at[i + 1];
}

static void add_body(cv_op *op, const cv_matrix *x, size_t count, cv_mx_combiner *combine) {
    cv_expansion *in = x->in;
    cv_matrix sides[2][CV_MAX_CARRIED];
    enter_region(in, op);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < count; i++) {
            sides[side][i] = single(in, x[i].dtype);
            sides[side][i].value = add_argument(in, (cv_type){.dtype = x[i].dtype});
        }
    in->is_scalar = true;
    combine(sides[0], sides[1]);
    in->is_scalar = false;
    for (size_t i = 0; i < count; i++)
        give(in, sides[0][i].value);
    leave_region(in, op);
}

void cv_mx_reduce(cv_matrix *x, const double *initial, size_t count, cv_axis axis,
                  cv_mx_combiner *combine) {
    cv_expansion *in = x->in;
    int64_t kept = axis == CV_ROWS ? x->columns : x->rows;
    cv_op *op = begin(in, CV_OP_REDUCE);
    for (size_t i = 0; i < count; i++)
        add_operand(in, op, x[i].value);
    for (size_t i = 0; i < count; i++) {
        add_operand(in, op, constant(in, (cv_type){.dtype = x[i].dtype}, initial[i]));
        x[i].value = add_result(in, op, (cv_type){x[i].dtype, 2, {x->batch, kept}});
    }
    ATTEMPT(in, cv_op_set_ints(in->graph, op, CV_ATTR_DIMS, (cv_ints){&(int64_t){axis}, 1}));
    add_body(op, x, count, combine);
    ATTEMPT(in, cv_op_verify(op));
    for (size_t i = 0; i < count; i++) {
        *(axis == CV_ROWS ? &x[i].rows : &x[i].columns) = 1;
        x[i].value = change(in, CV_OP_RESHAPE, x[i].value, type_of(x[i]));
    }
}
