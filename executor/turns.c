#include "executor/turns.h"

#include "graph/number.h"

typedef struct loop_view {
    const cv_op *op;
    const cv_scope *around;
    cv_tensor *const *carried;
} loop_view;

static bool is_public_integer(const cv_value *value) {
    cv_kind kind = cv_dtype_kind(value->type.dtype);
    return value->visibility == CV_PUBLIC && value->type.rank == 0 &&
           (kind == CV_KIND_SIGNED || kind == CV_KIND_UNSIGNED);
}

static bool load(const cv_value *value, const void *element, __int128 *out) {
    uint64_t word;
    cv_integers_load(&word, element, value->type.dtype, 1);
    *out = cv_dtype_kind(value->type.dtype) == CV_KIND_SIGNED ? (__int128)(int64_t)word : word;
    return true;
}

static bool read_constant(const cv_value *value, __int128 *out) {
    return value->op != NULL && value->op->code == CV_OP_CONSTANT &&
           load(value, value->op->literal, out);
}

static bool is_carried(const loop_view *loop, const cv_value *value) {
    return value->op == NULL && value->block->parent == loop->op;
}

static bool read_carried(const loop_view *loop, const cv_value *value, __int128 *out) {
    if (loop->carried == NULL)
        return read_constant(loop->op->operands.at[value->slot], out);
    return load(value, loop->carried[value->slot]->plane[0], out);
}

/* A value of one of the loop's regions that is the same in every turn. */
static bool read_invariant(const loop_view *loop, const cv_value *value, __int128 *out) {
    const cv_block *body = loop->op->regions[CV_LOOP_BODY];
    if (!is_public_integer(value))
        return false;
    if (read_constant(value, out))
        return true;
    if (is_carried(loop, value))
        return body->results.at[value->slot] == body->arguments.at[value->slot] &&
               read_carried(loop, value, out);
    return value->block->parent != loop->op && loop->around != NULL &&
           load(value, cv_scope_find(loop->around, value)->tensor->plane[0], out);
}

/* Whether carried value `index` is a counter, and then its value and its step. */
static bool read_counter(const loop_view *loop, size_t index, __int128 *now, __int128 *step) {
    const cv_block *body = loop->op->regions[CV_LOOP_BODY];
    const cv_value *counter = body->arguments.at[index];
    const cv_op *sum = body->results.at[index]->op;
    if (!is_public_integer(counter) || sum == NULL || sum->code != CV_OP_ADD)
        return false;
    size_t side = sum->operands.at[0] == counter ? 0 : 1;
    return sum->operands.at[side] == counter &&
           read_invariant(loop, sum->operands.at[1 - side], step) &&
           read_carried(loop, counter, now);
}

bool cv_count_turns(const cv_op *op, const cv_scope *around, cv_tensor *const *carried,
                    uint64_t *out) {
    const loop_view loop = {op, around, carried};
    const cv_op *test = op->regions[CV_LOOP_CONDITION]->results.at[0]->op;
    if (test == NULL || test->code != CV_OP_COMPARE)
        return false;
    int64_t direction = cv_op_int(test, CV_ATTR_DIRECTION);
    size_t side = direction == CV_GT || direction == CV_GE;
    const cv_value *counter = test->operands.at[side];
    __int128 now, step, bound;
    if (direction == CV_EQ || direction == CV_NE || !is_carried(&loop, counter) ||
        !read_counter(&loop, counter->slot, &now, &step) || step <= 0 ||
        !read_invariant(&loop, test->operands.at[1 - side], &bound))
        return false;
    bound += direction == CV_LE || direction == CV_GE;
    *out = now < bound ? (uint64_t)CV_MIN((bound - now + step - 1) / step, UINT64_MAX) : 0;
    return true;
}

cv_status cv_skip_turns(const cv_op *op, const cv_scope *around, cv_tensor **carried,
                        uint64_t turns) {
    const loop_view loop = {op, around, carried};
    for (size_t i = 0; i < op->results.count; i++) {
        __int128 now, step;
        if (!read_counter(&loop, i, &now, &step))
            continue;
        cv_tensor *later;
        CV_TRY(cv_tensor_new(&carried[i]->type, carried[i]->layout, &later));
        uint64_t word = (uint64_t)now + (uint64_t)step * turns;
        cv_integers_store(later->plane[0], later->type.dtype, &word, 1);
        cv_tensor_release(carried[i]);
        carried[i] = later;
    }
    return CV_OK;
}
