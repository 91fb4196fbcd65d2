/* Ops of a random program that move elements, by attributes or by indices. */
#include "tests/support/random_ops.h"

static int64_t up_to(int64_t most) {
    return (int64_t)cv_random_below((size_t)most + 1);
}

static term transpose(draft *program, term x) {
    cv_type type = x->type;
    int64_t order[CV_MAX_RANK] = {0};
    for (unsigned i = 0; i < type.rank; i++) {
        int64_t other = up_to(i);
        order[i] = order[other];
        order[other] = i;
    }
    for (unsigned i = 0; i < type.rank; i++)
        type.dims[i] = x->type.dims[order[i]];
    return cv_define(program, type, x->bounds, "stablehlo.transpose @, dims = [*] : ($) -> ^", x,
                     (size_t)type.rank, order, x);
}

static term reverse(draft *program, term x) {
    return cv_define(program, x->type, x->bounds, "stablehlo.reverse @, dims = [~] : ^", x,
                     up_to(x->type.rank - 1));
}

/* The last two axes become one. */
static term reshape(draft *program, term x) {
    cv_type type = x->type;
    if (type.rank > 1) {
        type.rank--;
        type.dims[type.rank - 1] *= type.dims[type.rank];
    }
    return cv_define(program, type, x->bounds, "stablehlo.reshape @ : ($) -> ^", x, x);
}

static term broadcast(draft *program, term x) {
    cv_type type = {.dtype = x->type.dtype, .rank = x->type.rank + 1};
    int64_t added = up_to(x->type.rank), dims[CV_MAX_RANK];
    type.dims[added] = 1 + up_to(3);
    for (unsigned i = 0; i < x->type.rank; i++) {
        dims[i] = i + (i >= added);
        type.dims[dims[i]] = x->type.dims[i];
    }
    return type.rank > 4 ? NULL
                         : cv_define(program, type, x->bounds,
                                     "stablehlo.broadcast_in_dim @, dims = [*] : ($) -> ^", x,
                                     (size_t)x->type.rank, dims, x);
}

static term slice(draft *program, term x) {
    cv_type type = x->type;
    size_t rank = type.rank;
    int64_t starts[CV_MAX_RANK], strides[CV_MAX_RANK];
    for (size_t i = 0; i < rank; i++) {
        starts[i] = up_to(type.dims[i] / 2);
        strides[i] = 1 + up_to(1);
        type.dims[i] = (type.dims[i] - starts[i] + strides[i] - 1) / strides[i];
    }
    return cv_define(program, type, x->bounds,
                     "\"stablehlo.slice\"(@) {start_indices = array<i64: *>, limit_indices = "
                     "array<i64: *>, strides = array<i64: *>} : ($) -> ^",
                     x, rank, starts, rank, x->type.dims, rank, strides, x);
}

static term concatenate(draft *program, term x) {
    int64_t axis = up_to(x->type.rank - 1);
    term y = cv_operand(program, x->type, false);
    cv_type type = x->type;
    type.dims[axis] *= 2;
    return cv_define(program, type, cv_bounds_either(x->bounds, y->bounds),
                     "stablehlo.concatenate @, @, dim = ~ : ($, $) -> ^", x, y, axis, x, y);
}

static term pad(draft *program, term x) {
    cv_type type = x->type;
    size_t rank = type.rank;
    int64_t low[CV_MAX_RANK], high[CV_MAX_RANK], between[CV_MAX_RANK];
    for (size_t i = 0; i < rank; i++) {
        low[i] = up_to(2) - (type.dims[i] > 0);
        high[i] = up_to(1);
        between[i] = up_to(1);
        type.dims[i] += low[i] + high[i] + between[i] * CV_MAX(type.dims[i] - 1, 0);
    }
    term filler = cv_operand(program, (cv_type){.dtype = type.dtype}, false);
    return cv_define(program, type, cv_bounds_either(x->bounds, filler->bounds),
                     "stablehlo.pad @, @, low = [*], high = [*], interior = [*] : ($, $) -> ^", x,
                     filler, rank, low, rank, high, rank, between, x, filler);
}

term cv_write_rearrangement(draft *program, term x) {
    static cv_op_writer *const writers[] = {transpose, reverse,     reshape, broadcast,
                                            slice,     concatenate, pad};
    return (x->type.rank == 0 ? broadcast : CV_RANDOM_ONE_OF(writers))(program, x);
}

static cv_dtype index_dtype(void) {
    static const cv_dtype dtypes[] = {CV_I32, CV_I32, CV_I64, CV_U32, CV_I8, CV_U8, CV_U64};
    return CV_RANDOM_ONE_OF(dtypes);
}

static cv_type part_of(cv_type type) {
    for (unsigned i = 0; i < type.rank; i++)
        type.dims[i] = 1 + up_to(type.dims[i] - 1);
    return type;
}

/* A dynamic_slice, or a dynamic_update_slice. */
static term dynamic(draft *program, term x) {
    cv_type part = part_of(x->type), scalar = {.dtype = index_dtype()};
    term update = up_to(1) == 0 ? cv_operand(program, part, false) : NULL;
    term operands[2 + CV_MAX_RANK] = {x, update};
    size_t count = update != NULL ? 2 : 1;
    for (unsigned i = 0; i < part.rank; i++)
        operands[count++] = cv_operand(program, scalar, true);
    term result = update != NULL
                      ? cv_new_term(program, x->type, cv_bounds_either(x->bounds, update->bounds))
                      : cv_new_term(program, part, x->bounds);
    cv_write(program, "@ = stablehlo.dynamic_?slice ", result, update != NULL ? "update_" : "");
    cv_write_terms(program, "@", operands, count);
    cv_write(program, update != NULL ? " : (" : ", sizes = [*] : (", (size_t)part.rank, part.dims);
    cv_write_terms(program, "$", operands, count);
    cv_write(program, ") -> $\n", result);
    return cv_reveal(program, result);
}

static const int64_t later_axes[] = {1, 2, 3, 4};

/* Parts of x, each at a start on one axis. */
static term gather(draft *program, term x) {
    cv_type part = part_of(x->type), type = part;
    size_t rank = part.rank;
    int64_t axis = up_to(part.rank - 1);
    part.dims[axis] = 1;
    type.dims[0] = 1 + up_to(4);
    for (size_t i = 1; i < rank; i++)
        type.dims[i] = part.dims[i - ((int64_t)i <= axis)];
    term starts = cv_operand(program, (cv_type){index_dtype(), 1, {type.dims[0]}}, true);
    return cv_define(program, type, x->bounds,
                     "\"stablehlo.gather\"(@, @) {dimension_numbers = \\#stablehlo.gather<"
                     "offset_dims = [*], collapsed_slice_dims = [~], start_index_map = [~], "
                     "index_vector_dim = 1>, slice_sizes = array<i64: *>} : ($, $) -> ^",
                     x, starts, rank - 1, later_axes, axis, axis, rank, part.dims, x, starts);
}

/* Rows are combined into x, at indices that may repeat or lie outside. */
static term scatter(draft *program, term x) {
    cv_type rows = x->type;
    rows.dims[0] = 1 + up_to(3);
    if (!cv_is_tame(rows, x->bounds))
        return NULL;
    term updates = cv_operand(program, rows, false);
    term starts = cv_operand(program, (cv_type){index_dtype(), 1, {rows.dims[0]}}, true);
    cv_fold fold = cv_random_fold(program, x, updates->bounds, (size_t)rows.dims[0] + 1);
    return cv_define(program, x->type, fold.bounds,
                     "\"stablehlo.scatter\"(@, @, @) (?) {scatter_dimension_numbers = "
                     "\\#stablehlo.scatter<update_window_dims = [*], inserted_window_dims = [0], "
                     "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : ($, $, $) -> ^",
                     x, starts, updates, fold.region, (size_t)rows.rank - 1, later_axes, x, starts,
                     updates);
}

term cv_write_indexing(draft *program, term x) {
    static cv_op_writer *const writers[] = {dynamic, gather, scatter};
    bool has_parts = x->type.rank > 0 && cv_type_count(&x->type) > 0;
    return has_parts ? CV_RANDOM_ONE_OF(writers)(program, x) : NULL;
}
