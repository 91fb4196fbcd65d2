/* The types of values, and who may see them. */
#ifndef CV_GRAPH_TYPE_H
#define CV_GRAPH_TYPE_H

#include "base/limits.h"
#include "base/status.h"

typedef enum cv_kind { CV_KIND_BOOL, CV_KIND_SIGNED, CV_KIND_UNSIGNED, CV_KIND_FLOAT } cv_kind;

/* X(enumerator, StableHLO name, kind, bits). In the clear an i1 takes one byte, 0 or 1. */
#define CV_DTYPES(X)                        \
    X(CV_I1, "i1", CV_KIND_BOOL, 1)         \
    X(CV_I8, "i8", CV_KIND_SIGNED, 8)       \
    X(CV_I16, "i16", CV_KIND_SIGNED, 16)    \
    X(CV_I32, "i32", CV_KIND_SIGNED, 32)    \
    X(CV_I64, "i64", CV_KIND_SIGNED, 64)    \
    X(CV_U8, "ui8", CV_KIND_UNSIGNED, 8)    \
    X(CV_U16, "ui16", CV_KIND_UNSIGNED, 16) \
    X(CV_U32, "ui32", CV_KIND_UNSIGNED, 32) \
    X(CV_U64, "ui64", CV_KIND_UNSIGNED, 64) \
    X(CV_F16, "f16", CV_KIND_FLOAT, 16)     \
    X(CV_BF16, "bf16", CV_KIND_FLOAT, 16)   \
    X(CV_F32, "f32", CV_KIND_FLOAT, 32)     \
    X(CV_F64, "f64", CV_KIND_FLOAT, 64)

#define CV_DTYPE_ENUMERATOR(enumerator, name, kind, bits) enumerator,
typedef enum cv_dtype { CV_DTYPES(CV_DTYPE_ENUMERATOR) CV_DTYPE_COUNT } cv_dtype;

const char *cv_dtype_name(cv_dtype dtype);
cv_kind cv_dtype_kind(cv_dtype dtype);
unsigned cv_dtype_bits(cv_dtype dtype);

/* Whether an element type has this name, of `length` bytes. */
bool cv_dtype_named(const char *name, size_t length, cv_dtype *out);

/* Bytes of one element in the clear. */
size_t cv_dtype_size(cv_dtype dtype);

typedef struct cv_type {
    cv_dtype dtype;
    unsigned rank;
    int64_t dims[CV_MAX_RANK];
} cv_type;

/* Refuses a negative size, and sizes whose product, zeros aside, is past CV_MAX_ELEMENTS. */
cv_status cv_type_check(const cv_type *type);

/* The number of elements of a checked type. */
size_t cv_type_count(const cv_type *type);

bool cv_shape_equal(const cv_type *a, const cv_type *b);
bool cv_type_equal(const cv_type *a, const cv_type *b);

/* Such as "tensor<569x30xf32>": printf("%s", cv_type_name(&type).text). */
typedef struct cv_type_text {
    char text[32 + 21 * CV_MAX_RANK];
} cv_type_text;
cv_type_text cv_type_name(const cv_type *type);

/* CV_PUBLIC, CV_SECRET, or the number of the one party that sees a private value. */
typedef int cv_visibility;
enum { CV_PUBLIC = -1, CV_SECRET = -2 };

static inline bool cv_is_private(cv_visibility visibility) {
    return visibility >= 0;
}

/* The visibility of what is computed from both. */
static inline cv_visibility cv_visibility_join(cv_visibility a, cv_visibility b) {
    if (a == CV_PUBLIC || a == b)
        return b;
    return b == CV_PUBLIC ? a : CV_SECRET;
}

#endif
