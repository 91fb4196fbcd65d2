#include "graph/type.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define ROW(enumerator, name, kind, bits) [enumerator] = {name, kind, bits},
static const struct {
    const char *name;
    cv_kind kind;
    unsigned bits;
} dtypes[] = {CV_DTYPES(ROW)};

const char *cv_dtype_name(cv_dtype dtype) {
    return dtypes[dtype].name;
}

cv_kind cv_dtype_kind(cv_dtype dtype) {
    return dtypes[dtype].kind;
}

unsigned cv_dtype_bits(cv_dtype dtype) {
    return dtypes[dtype].bits;
}

bool cv_dtype_named(const char *name, size_t length, cv_dtype *out) {
    for (cv_dtype dtype = 0; dtype < CV_DTYPE_COUNT; dtype++) {
        if (strlen(dtypes[dtype].name) == length && memcmp(dtypes[dtype].name, name, length) == 0) {
            *out = dtype;
            return true;
        }
    }
    return false;
}

size_t cv_dtype_size(cv_dtype dtype) {
    return (dtypes[dtype].bits + 7) / 8;
}

cv_status cv_type_check(const cv_type *type) {
    CV_REQUIRE((unsigned)type->dtype < CV_DTYPE_COUNT, CV_ERR_INPUT, "unknown element type");
    CV_REQUIRE(type->rank <= CV_MAX_RANK, CV_ERR_UNSUPPORTED,
               "a tensor has %u dimensions; the limit is %d", type->rank, CV_MAX_RANK);
    size_t count = 1;
    for (unsigned axis = 0; axis < type->rank; axis++) {
        int64_t size = type->dims[axis];
        CV_REQUIRE(size >= 0, CV_ERR_INPUT, "%s has a negative size", cv_type_name(type).text);
        CV_REQUIRE((size_t)size <= CV_MAX_ELEMENTS / count, CV_ERR_UNSUPPORTED,
                   "%s is past the limit of %zu elements", cv_type_name(type).text,
                   CV_MAX_ELEMENTS);
        count *= (size_t)CV_MAX(size, 1);
    }
    return CV_OK;
}

size_t cv_type_count(const cv_type *type) {
    size_t count = 1;
    for (unsigned axis = 0; axis < type->rank; axis++)
        count *= (size_t)type->dims[axis];
    return count;
}

bool cv_shape_equal(const cv_type *a, const cv_type *b) {
    if (a->rank != b->rank)
        return false;
    for (unsigned axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] != b->dims[axis])
            return false;
    return true;
}

bool cv_type_equal(const cv_type *a, const cv_type *b) {
    return a->dtype == b->dtype && cv_shape_equal(a, b);
}

cv_type_text cv_type_name(const cv_type *type) {
    cv_type_text name;
    int at = snprintf(name.text, sizeof name.text, "tensor<");
    for (unsigned axis = 0; axis < type->rank; axis++)
        at += snprintf(name.text + at, sizeof name.text - at, "%" PRId64 "x", type->dims[axis]);
    (void)snprintf(name.text + at, sizeof name.text - at, "%s>", cv_dtype_name(type->dtype));
    return name;
}
