#include "graph/windows.h"

bool cv_windows_meet_input(const cv_op *op) {
    const cv_type *input = &op->operands.at[0]->type;
    for (unsigned axis = 0; op->code == CV_OP_REDUCE_WINDOW && axis < input->rank; axis++) {
        int64_t size = cv_op_ints(op, CV_ATTR_WINDOW_SIZES).at[axis];
        if (cv_op_ints(op, CV_ATTR_PAD_LOW).at[axis] >= size ||
            cv_op_ints(op, CV_ATTR_PAD_HIGH).at[axis] >= size ||
            cv_op_ints(op, CV_ATTR_BASE_DILATIONS).at[axis] > 1 ||
            cv_op_ints(op, CV_ATTR_WINDOW_DILATIONS).at[axis] > 1)
            return false;
    }
    return true;
}
