/* How far a job has come. The weights are rough: they steer a display and nothing else. */
#include "executor/meter.h"
#include "executor/turns.h"

/* In units of one element of a secret sum. */
enum { STEP_WEIGHT = 2000, TALKING_WEIGHT = 16, GUESSED_TURNS = 10 };

typedef struct work {
    double done, all;
} work;

static double elements_of(cv_values values) {
    double count = 0;
    for (size_t i = 0; i < values.count; i++)
        count += (double)cv_type_count(&values.at[i]->type);
    return count;
}

static double weight_of(const cv_op *op) {
    double made = elements_of(op->results);
    switch (op->code) {
    case CV_OP_CONSTANT:
    case CV_OP_BROADCAST_IN_DIM:
    case CV_OP_RESHAPE:
    case CV_OP_SLICE:
    case CV_OP_TRANSPOSE:
        return 1;
    case CV_OP_ADD:
    case CV_OP_SUBTRACT:
    case CV_OP_NEGATE:
    case CV_OP_CONCATENATE:
    case CV_OP_PAD:
    case CV_OP_DYNAMIC_SLICE:
        return 1 + made;
    default:
        made += elements_of(op->operands);
        return op->visibility == CV_SECRET ? TALKING_WEIGHT * (STEP_WEIGHT + made) : 1 + made;
    }
}

static work block_work(const cv_meter_block *block);

/* A loop whose turns cannot be counted is done only once it has ended. */
static work loop_work(const cv_meter_row *row) {
    const cv_loop_run *loop = row->loop;
    work body = block_work(&row->regions[CV_LOOP_BODY]);
    uint64_t turns = loop->turns;
    if (!loop->is_counted && !cv_count_turns(row->op, NULL, NULL, &turns))
        turns = GUESSED_TURNS;
    work whole = {0, (double)turns * body.all};
    if (loop->is_counted && loop->tests > 0) {
        /* While the condition is tested, the body's rows still tell of the turn before. */
        double share = body.done < body.all ? body.done : 0;
        whole.done = CV_MIN((double)(loop->tests - 1) * body.all + share, whole.all);
    }
    return whole;
}

static work row_work(const cv_meter_row *row) {
    if (row->loop != NULL)
        return loop_work(row);
    work whole = {0, row->regions == NULL ? weight_of(row->op) : 1};
    for (size_t k = 0; row->regions != NULL && k < row->op->region_count; k++) {
        work branch = block_work(&row->regions[k]);
        whole.all += branch.all;
        whole.done += row->regions[k].runs == row->block->runs ? branch.done : 0;
    }
    return whole;
}

static work block_work(const cv_meter_block *block) {
    work sum = {0};
    for (size_t i = 0; i < block->row_count; i++) {
        const cv_meter_row *row = &block->rows[i];
        work own = row_work(row);
        sum.all += own.all;
        sum.done += block->runs > 0 && row->ended_in == block->runs ? own.all : own.done;
    }
    return sum;
}

double cv_meter_fraction(cv_meter *meter) {
    work job = block_work(&meter->main);
    double fraction = job.done / job.all;
    if (fraction > meter->fraction) /* and so not NaN, as of an empty or boundless job */
        meter->fraction = CV_MIN(fraction, 1);
    return meter->fraction;
}
