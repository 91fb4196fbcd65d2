/* What lanes make of a program's arguments and results. */
#include <inttypes.h>

#include "graph/lanes.h"
#include "graph/lanes/emit.h"

cv_status cv_lanes_check(cv_lanes lanes, size_t argument_count) {
    if (lanes.count == 0 && lanes.argument_count == 0)
        return CV_OK;
    CV_REQUIRE(lanes.count >= 1 && lanes.count <= CV_MAX_LANES, CV_ERR_INPUT,
               "a job may have from 1 to %d lanes, not %" PRIu32, CV_MAX_LANES, lanes.count);
    CV_REQUIRE(lanes.argument_count > 0, CV_ERR_INPUT, "no argument carries the job's lanes");
    for (size_t i = 0; i < lanes.argument_count; i++) {
        CV_REQUIRE(lanes.arguments[i] < argument_count, CV_ERR_INPUT,
                   "argument %" PRIu32 " cannot have lanes: the program takes %zu, counted from 0",
                   lanes.arguments[i], argument_count);
        CV_REQUIRE(i == 0 || lanes.arguments[i - 1] < lanes.arguments[i], CV_ERR_INPUT,
                   "the arguments with lanes must be listed once each, in ascending order");
    }
    return CV_OK;
}

bool cv_lanes_have(cv_lanes lanes, size_t argument) {
    size_t low = 0, high = lanes.argument_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lanes.arguments[middle] < argument)
            low = middle + 1;
        else
            high = middle;
    }
    return low < lanes.argument_count && lanes.arguments[low] == argument;
}

static cv_status add_axis(cv_lanes lanes, cv_type *type) {
    CV_REQUIRE(type->rank < CV_MAX_RANK, CV_ERR_UNSUPPORTED,
               "a tensor has at most %d axes, which leaves none for lanes; reshape it to fewer",
               CV_MAX_RANK);
    *type = cv_wide_type(type, lanes.count);
    return cv_annotate(cv_type_check(type), "with %" PRIu32 " lanes", lanes.count);
}

cv_status cv_lanes_argument(cv_lanes lanes, size_t index, const cv_type *type, cv_type *out) {
    *out = *type;
    return cv_lanes_have(lanes, index) ? cv_annotate(add_axis(lanes, out), "argument %zu", index)
                                       : CV_OK;
}

cv_status cv_lanes_result(cv_lanes lanes, size_t index, const cv_type *type, cv_type *out) {
    *out = *type;
    return lanes.count > 0 ? cv_annotate(add_axis(lanes, out), "result %zu", index) : CV_OK;
}
