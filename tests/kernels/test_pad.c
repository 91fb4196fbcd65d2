/* Padding, against the specification's rule for each element. */
#include "kernels/pad.h"
#include "kernels/view.h"
#include "tests/support/tensors.h"

enum { RANK = 3 };

typedef struct padding {
    int64_t low[RANK], high[RANK], interior[RANK];
} padding;

static const cv_layout layouts[] = {{CV_PUBLIC, 1, 2}, {CV_SECRET, 2, 16}, {1, 0, 2}};

static cv_tensor *padded(cv_tensor *x, cv_tensor *fill, const padding *pad) {
    cv_tensor *got;
    assert_ok(cv_view_pad(x, fill, pad->low, pad->high, pad->interior, &got));
    return cv_test_keep(got);
}

static const void *source_of(const cv_tensor *x, const cv_tensor *fill, const padding *pad,
                             const cv_type *type, unsigned plane, int64_t index) {
    int64_t source = 0, stride = 1;
    for (unsigned axis = RANK; axis-- > 0; index /= type->dims[axis]) {
        int64_t place = index % type->dims[axis] - pad->low[axis], step = pad->interior[axis] + 1;
        if (place < 0 || place % step != 0 || place / step >= x->type.dims[axis])
            return cv_test_element(fill, plane, 0);
        source += place / step * stride;
        stride *= x->type.dims[axis];
    }
    return cv_test_element(x, plane, (size_t)source);
}

static int64_t between(int64_t least, int64_t most) {
    return least + (int64_t)(cv_test_random() % (uint64_t)(most - least + 1));
}

/* Returns the padded type. */
static cv_type choose_padding(cv_type type, padding *pad) {
    for (unsigned axis = 0; axis < RANK; axis++) {
        pad->interior[axis] = between(0, 4) % 3;
        int64_t size = type.dims[axis] + CV_MAX(type.dims[axis] - 1, 0) * pad->interior[axis];
        pad->low[axis] = between(-3, 3);
        pad->high[axis] = between(-3, 3);
        pad->high[axis] = CV_MAX(pad->high[axis], -size - pad->low[axis]);
        type.dims[axis] = pad->low[axis] + size + pad->high[axis];
    }
    return type;
}

static void each_element_comes_from_its_place(void **state) {
    for (int trial = 0; trial < 3000; trial++) {
        cv_layout layout = layouts[trial % 3];
        cv_type type =
            SHAPE(CV_I16, between(0, 5), between(1, trial < 30 ? 300 : 5), between(1, 5));
        cv_tensor *x, *fill = cv_test_noise(SCALAR(CV_I16), layout);
        assert_ok(cv_view_transpose(cv_test_noise(type, layout), (int64_t[]){2, 0, 1}, &x));
        padding pad;
        type = choose_padding(cv_test_keep(x)->type, &pad);
        cv_tensor *got = padded(x, fill, &pad);
        assert_true(cv_type_equal(&got->type, &type));
        for (unsigned plane = 0; plane < layout.planes; plane++)
            for (size_t i = 0; i < cv_type_count(&type); i++)
                assert_memory_equal(cv_test_element(got, plane, i),
                                    source_of(x, fill, &pad, &type, plane, (int64_t)i),
                                    layout.element_size);
        cv_test_release_tensors(state);
    }
}

static void copies_only_to_mix_operand_and_fill(void **state) {
    (void)state;
    cv_tensor *x = cv_test_noise(SHAPE(CV_I16, 4, 1, 3), layouts[1]);
    cv_tensor *fill = cv_test_noise(SCALAR(CV_I16), layouts[1]);
    assert_ptr_equal(padded(x, fill, &(padding){{-1}, {0, 0, -2}, {0, 5}})->storage, x->storage);
    assert_ptr_equal(padded(x, fill, &(padding){{-4}, {9}, {0}})->storage, fill->storage);
    fill->is_extended = true;
    assert_false(padded(x, fill, &(padding){.low = {1}})->is_extended);
    x->is_extended = true;
    assert_true(padded(x, fill, &(padding){.low = {1}})->is_extended);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_element_comes_from_its_place),
        cmocka_unit_test(copies_only_to_mix_operand_and_fill),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
