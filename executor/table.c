#include "executor/table.h"

#include "base/bytes.h"
#include "executor/job.h"
#include "kernels/clear/clear.h"
#include "kernels/control.h"
#include "kernels/extremes/extremes.h"
#include "kernels/shape.h"
#include "kernels/shared/shared.h"

typedef struct row {
    cv_kernel clear, shared;
    const char *(*shared_lacks)(const cv_op *op); /* NULL if it takes every op of its kind */
} row;

static cv_dtype result_dtype(const cv_op *op) {
    return op->results.at[0]->type.dtype;
}

static const char *lacks_integers(const cv_op *op) {
    return result_dtype(op) == CV_I1 ? NULL : "secret integers";
}

static const char *lacks_booleans(const cv_op *op) {
    return result_dtype(op) == CV_I1 ? "secret booleans" : NULL;
}

#include "executor/rows_clearops_head.inc"
#include "executor/rows_functions_head.inc"
#include "executor/rows_index_head.inc"
#include "executor/rows_integers_head.inc"
#include "executor/rows_linalg_head.inc"
#include "executor/rows_sort_head.inc"
#include "executor/rows_windows_head.inc"

#pragma GCC diagnostic ignored "-Woverride-init"
static const row kernels[CV_OP_COUNT] = {
    [CV_OP_CONSTANT] = {cv_clear_constant, NULL, NULL},
    [CV_OP_IOTA] = {cv_clear_iota, NULL, NULL},
    [CV_OP_BROADCAST_IN_DIM] = {cv_kernel_broadcast_in_dim, cv_kernel_broadcast_in_dim, NULL},
    [CV_OP_RESHAPE] = {cv_kernel_reshape, cv_kernel_reshape, NULL},
    [CV_OP_TRANSPOSE] = {cv_kernel_transpose, cv_kernel_transpose, NULL},
    [CV_OP_SLICE] = {cv_kernel_slice, cv_kernel_slice, NULL},
    [CV_OP_REVERSE] = {cv_kernel_reverse, cv_kernel_reverse, NULL},
    [CV_OP_CONCATENATE] = {cv_clear_concatenate, cv_shared_concatenate, NULL},
    [CV_OP_CONVERT] = {cv_clear_elementwise, cv_shared_convert, NULL},
    [CV_OP_NEGATE] = {cv_clear_elementwise, cv_shared_negate, NULL},
    [CV_OP_ABS] = {cv_clear_elementwise, cv_shared_abs, NULL},
    [CV_OP_NOT] = {cv_clear_elementwise, cv_shared_not, NULL},
    [CV_OP_EXPONENTIAL] = {cv_clear_elementwise, NULL, NULL},
    [CV_OP_IS_FINITE] = {cv_clear_elementwise, cv_shared_is_finite, NULL},
    [CV_OP_ADD] = {cv_clear_elementwise, cv_shared_add, NULL},
    [CV_OP_SUBTRACT] = {cv_clear_elementwise, cv_shared_subtract, NULL},
    [CV_OP_MULTIPLY] = {cv_clear_elementwise, cv_shared_multiply, NULL},
    [CV_OP_MAXIMUM] = {cv_clear_elementwise, cv_shared_maximum, NULL},
    [CV_OP_MINIMUM] = {cv_clear_elementwise, cv_shared_minimum, NULL},
    [CV_OP_AND] = {cv_clear_elementwise, cv_shared_and, lacks_integers},
    [CV_OP_OR] = {cv_clear_elementwise, cv_shared_or, lacks_integers},
    [CV_OP_XOR] = {cv_clear_elementwise, cv_shared_xor, lacks_integers},
    [CV_OP_COMPARE] = {cv_clear_elementwise, cv_shared_compare, NULL},
    [CV_OP_SELECT] = {cv_clear_elementwise, cv_shared_select, NULL},
    [CV_OP_DOT_GENERAL] = {cv_clear_dot_general, cv_shared_dot_general, lacks_booleans},
    [CV_OP_REDUCE] = {cv_kernel_reduce, cv_kernel_reduce, NULL},
    [CV_OP_WHILE] = {cv_kernel_while, NULL, NULL},
#include "executor/rows_clearops.inc"
#include "executor/rows_functions.inc"
#include "executor/rows_index.inc"
#include "executor/rows_integers.inc"
#include "executor/rows_linalg.inc"
#include "executor/rows_sort.inc"
#include "executor/rows_windows.inc"
};

cv_kernel cv_kernel_for(const cv_op *op, const char **lack) {
    const row *entry = &kernels[op->code];
    if (op->visibility != CV_SECRET) {
        *lack = "values in the clear";
        bool is_elementwise = cv_opcode_is_elementwise(op->code);
        return entry->clear == NULL && is_elementwise ? cv_clear_elementwise : entry->clear;
    }
    if (entry->shared_lacks != NULL && (*lack = entry->shared_lacks(op)) != NULL)
        return NULL;
    *lack = "secret values";
    return entry->shared;
}

typedef struct findings {
    cv_bytes lines;
    size_t count, listed;
} findings;

static cv_status check_block(const cv_block *block, findings *found) {
    for (size_t i = 0; i < block->op_count; i++) {
        const cv_op *op = block->ops[i];
        const char *lack;
        if (cv_kernel_for(op, &lack) == NULL) {
            (void)cv_op_annotate(CV_FAIL(CV_ERR_UNSUPPORTED, "no kernel for %s", lack), op);
            if (found->lines.size < CV_MESSAGE_SIZE / 2) {
                CV_TRY(cv_bytes_printf(&found->lines, "%s\n", cv_message()));
                found->listed++;
            }
            found->count++;
        }
        for (size_t region = 0; region < op->region_count; region++)
            CV_TRY(check_block(op->regions[region], found));
    }
    return CV_OK;
}

static cv_status report(const cv_graph *graph, findings *found) {
    CV_TRY(check_block(graph->main, found));
    if (found->listed < found->count)
        CV_TRY(cv_bytes_printf(&found->lines, "and %zu more\n", found->count - found->listed));
    CV_REQUIRE(found->count == 0, CV_ERR_UNSUPPORTED,
               "%sSuch an op can run on public values, or on one party's own, before they meet "
               "others' data.",
               (const char *)found->lines.data);
    return CV_OK;
}

cv_status cv_job_check(const cv_graph *graph) {
    findings found = {0};
    cv_status status = report(graph, &found);
    cv_bytes_free(&found.lines);
    return status;
}
