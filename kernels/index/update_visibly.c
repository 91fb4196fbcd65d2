/* Updates at starts that this party may see. Only the body can send messages.
 *
 * A body works on a pool of rows: the table's, and below them the slices'. Each row of the slices
 * is joined into an earlier row in some pass, and a pass is one run of the body. With m updates of
 * one row there are m passes, or ⌈log2 (m + 1)⌉ if the body is associative. */
#include "kernels/body.h"
#include "kernels/index/rows.h"
#include "kernels/index/update.h"
#include "kernels/shared/promote.h"
#include "kernels/view.h"
#include "mpc/context.h"

static cv_status put_directly(cv_update *update, cv_row_list targets, size_t input) {
    cv_tensor **table = &update->tables[input], **slices = &update->slices[input], *made = NULL;
    CV_TRY(cv_tensor_replace(table, &made, cv_view_concatenate(table, 1, 0, &made)));
    CV_TRY(cv_tensor_replace(slices, &made, cv_view_dense(*slices, &made)));
    return cv_put_rows(*table, targets, *slices,
                       update->joining == CV_JOIN_ADD ? CV_PUT_ADD : CV_PUT_OVER);
}

typedef struct schedule {
    bool is_tree;
    cv_row_list targets;
    cv_row_list latest; /* for each row of the table, the pool's latest row that updates it */
    cv_row_list rank,
        into;         /* for each row of the pool: its turn at its target, and what it joins */
    cv_row_list ends; /* of each pass in the next two */
    cv_row_list earlier, later;
} schedule;

static size_t pass_of(const schedule *plan, size_t row) {
    size_t rank = plan->rank.at[row];
    return plan->is_tree ? (size_t)__builtin_ctzll(rank) : rank - 1;
}

/* In a tree a row joins the one whose rank is its own without the lowest set bit. */
static void link_row(schedule *plan, size_t row, size_t target) {
    size_t into = plan->latest.at[target], rank = plan->rank.at[into] + 1;
    while (plan->is_tree && plan->rank.at[into] > (rank & (rank - 1)))
        into = plan->into.at[into];
    plan->rank.at[row] = rank;
    plan->into.at[row] = plan->is_tree ? into : target;
    plan->latest.at[target] = row;
}

/* Links the rows, and sorts them by pass by counting. */
static cv_status fill_schedule(void *argument) {
    schedule *plan = argument;
    size_t first = plan->latest.count, *ends = plan->ends.at;
    for (size_t row = 0; row < first; row++) {
        plan->latest.at[row] = row;
        plan->rank.at[row] = 0;
    }
    for (size_t pass = 0; pass < plan->ends.count; pass++)
        ends[pass] = 0;
    for (size_t row = first; row < plan->rank.count; row++) {
        if (plan->targets.at[row - first] == CV_NO_ROW)
            continue;
        link_row(plan, row, plan->targets.at[row - first]);
        ends[pass_of(plan, row) + 1]++;
    }
    for (size_t pass = 1; pass < plan->ends.count; pass++)
        ends[pass] += ends[pass - 1];
    for (size_t row = first; row < plan->rank.count; row++) {
        if (plan->targets.at[row - first] == CV_NO_ROW)
            continue;
        size_t place = ends[pass_of(plan, row)]++;
        plan->earlier.at[place] = plan->into.at[row];
        plan->later.at[place] = row;
    }
    return CV_OK;
}

static cv_status make_schedule(cv_ctx *ctx, size_t table_rows, schedule *plan) {
    size_t updates = plan->targets.count;
    CV_TRY(cv_row_list_new(ctx, table_rows, &plan->latest));
    CV_TRY(cv_row_list_new(ctx, table_rows + updates, &plan->rank));
    CV_TRY(cv_row_list_new(ctx, table_rows + updates, &plan->into));
    CV_TRY(cv_row_list_new(ctx, updates + 1, &plan->ends));
    CV_TRY(cv_row_list_new(ctx, updates, &plan->earlier));
    CV_TRY(cv_row_list_new(ctx, updates, &plan->later));
    return cv_run_serial(table_rows + updates, fill_schedule, plan);
}

/* One batch of rows, so that the rows are axis 1. */
static cv_status flatten(cv_tensor **x, size_t columns) {
    size_t rows = cv_type_count(&(*x)->type) / columns;
    cv_type shape = {.rank = 3, .dims = {1, (int64_t)rows, (int64_t)columns}};
    cv_tensor *made = NULL;
    return cv_tensor_replace(x, &made, cv_view_reshape(*x, &shape, &made));
}

static cv_status make_pool(cv_tensor **table, cv_tensor **slices, size_t columns) {
    cv_tensor *made = NULL;
    CV_TRY(flatten(table, columns));
    CV_TRY(flatten(slices, columns));
    return cv_tensor_replace(table, &made,
                             cv_view_concatenate((cv_tensor *[]){*table, *slices}, 2, 1, &made));
}

/* `held` takes the body's arguments, and then its results. */
static cv_status run_pass(const cv_update *update, cv_row_list earlier, cv_row_list later,
                          cv_tensor **held) {
    size_t inputs = update->inputs;
    cv_tensor **joined = held + 2 * inputs, *made = NULL;
    for (size_t i = 0; i < 2 * inputs; i++)
        CV_TRY(cv_take_rows(update->tables[i % inputs], i < inputs ? earlier : later, &held[i]));
    CV_TRY(cv_run_body(update->call, update->call->ctx, 0, held, joined));
    for (size_t i = 0; i < inputs; i++) {
        CV_TRY(cv_tensor_replace(&joined[i], &made, cv_view_dense(joined[i], &made)));
        CV_TRY(cv_put_rows(update->tables[i], earlier, joined[i], CV_PUT_OVER));
    }
    return cv_ctx_pause(update->call->ctx);
}

static cv_status run_passes(const cv_update *update, const schedule *plan) {
    cv_tensor **held;
    CV_TRY(cv_tensors_new(update->call->ctx, 3 * update->inputs, &held));
    const size_t *end = plan->ends.at;
    for (size_t begin = 0; begin < *end; begin = *end++) {
        cv_row_list earlier = {plan->earlier.at + begin, *end - begin};
        cv_row_list later = {plan->later.at + begin, *end - begin};
        CV_TRY(
            cv_tensors_release(held, 3 * update->inputs, run_pass(update, earlier, later, held)));
    }
    return CV_OK;
}

static cv_status join_by_body(cv_update *update, cv_row_list targets) {
    size_t table_rows = update->geometry.batches * update->geometry.cells;
    schedule plan = {update->joining == CV_JOIN_ASSOCIATIVE, .targets = targets};
    CV_TRY(make_schedule(update->call->ctx, table_rows, &plan));
    for (size_t i = 0; i < update->inputs; i++)
        CV_TRY(make_pool(&update->tables[i], &update->slices[i], update->geometry.columns));
    CV_TRY(run_passes(update, &plan));
    for (size_t i = 0; i < update->inputs; i++) {
        cv_tensor **pool = &update->tables[i], *made = NULL;
        CV_TRY(cv_tensor_replace(pool, &made, cv_take_positions(*pool, 0, table_rows, 1, &made)));
    }
    return CV_OK;
}

cv_status cv_update_visibly(cv_update *update) {
    cv_row_list targets;
    CV_TRY(cv_locate_rows(update->call->ctx, &update->geometry, &targets));
    if (update->joining != CV_JOIN_OVERWRITE && update->joining != CV_JOIN_ADD)
        return join_by_body(update, targets);
    for (size_t i = 0; i < update->inputs; i++)
        CV_TRY(put_directly(update, targets, i));
    return CV_OK;
}
