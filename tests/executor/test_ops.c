/* Every op on every mix of visibilities and both rings, against the same op on public values. */
#include <math.h>

#include "graph/number.h"
#include "tests/support/sim.h"

enum { COUNT = 84 }; /* 12 × 7 */

static const cv_dtype all_types[] = {CV_I1,  CV_I8,  CV_U8,  CV_I16, CV_I32,
                                     CV_U32, CV_I64, CV_U64, CV_F32, CV_F64};
static const cv_visibility mixes[][3] = {
    {CV_SECRET, CV_SECRET, CV_SECRET},
    {CV_SECRET, CV_PUBLIC, CV_PUBLIC},
    {CV_PUBLIC, CV_SECRET, 2},
    {0, 1, 2},
    {2, 0, CV_PUBLIC},
    {1, CV_PUBLIC, 1},
};
static uint64_t operands[3][COUNT];

static bool is_float(cv_dtype dtype) {
    return cv_dtype_kind(dtype) == CV_KIND_FLOAT;
}

/* Floats are multiples of 1/16 that every type and ring holds exactly. Integers take every size and
 * every pair of extremes. Some of the pairs are equal. */
static void choose_operands(cv_dtype dtype) {
    uint64_t top = UINT64_C(1) << (cv_dtype_bits(dtype) - 1), integers[COUNT];
    const uint64_t extremes[] = {0, 1, UINT64_MAX, top - 1, top};
    double floats[COUNT];
    for (size_t k = 0; k < 3; k++) {
        for (size_t i = 0; i < COUNT; i++) {
            if (k > 0 && i % 9 == 8)
                continue;
            integers[i] = i < 25 ? extremes[k == 0 ? i % 5 : i / 5]
                                 : cv_test_random() >> cv_test_random() % 64;
            integers[i] &= dtype == CV_I1 ? 1 : UINT64_MAX;
            floats[i] = i < 25 ? (double)(k == 0 ? i % 5 : i / 5) - 2
                               : round(cv_test_uniform(-320, 320)) / 16;
        }
        if (is_float(dtype))
            cv_floats_store(operands[k], dtype, floats, COUNT);
        else
            cv_integers_store(operands[k], dtype, integers, COUNT);
    }
}

static void assert_same(cv_dtype dtype, const void *got, const void *want, size_t count,
                        double tolerance, const char *program) {
    double values[2][COUNT];
    if (!is_float(dtype)) {
        if (memcmp(got, want, count * cv_dtype_size(dtype)) != 0)
            cv_test_fail("wrong integers from\n%s", program);
        return;
    }
    cv_floats_load(values[0], got, dtype, count);
    cv_floats_load(values[1], want, dtype, count);
    for (size_t i = 0; i < count; i++)
        if (values[0][i] != values[1][i] &&
            !(fabs(values[0][i] - values[1][i]) <= tolerance + 2e-7 * fabs(values[1][i])))
            cv_test_fail("[%zu] is %.9g, not %.9g, from\n%s", i, values[0][i], values[1][i],
                         program);
}

/* In `body`, $ is the operands' element type and ? the result's. It makes %r from %a, %b and %c. */
static const char *program_of(const char *body, cv_dtype from, const char *shape, cv_dtype to) {
    static cv_bytes text;
    cv_bytes_free(&text);
    const char *pattern = cv_sim_text("func.func @main(%%a: tensor<12x7x$>, %%b: tensor<12x7x$>, "
                                      "%%c: tensor<12x7x$>) -> tensor<%s?> {\n"
                                      "%s\nreturn %%r : tensor<%s?>\n}",
                                      shape, body, shape);
    for (const char *at = pattern; *at != 0; at++) {
        if (*at == '$' || *at == '?')
            assert_ok(cv_bytes_printf(&text, "%s", cv_dtype_name(*at == '$' ? from : to)));
        else
            assert_ok(cv_bytes_append(&text, at, 1));
    }
    return (const char *)text.data;
}

static void check_shaped(const char *body, cv_dtype from, const char *shape, size_t count,
                         cv_dtype to) {
    const char *program = program_of(body, from, shape, to);
    cv_sim clear = {0}, shared = {0};
    choose_operands(from);
    assert_ok(cv_sim_run(&clear, program,
                         (cv_sim_input[]){{CV_PUBLIC, operands[0]},
                                          {CV_PUBLIC, operands[1]},
                                          {CV_PUBLIC, operands[2]}}));
    assert_int_equal(clear.bytes, 0);
    for (size_t i = 0; i < 2 * CV_COUNT(mixes); i++) {
        const cv_visibility *mix = mixes[i / 2];
        shared.options = (cv_job_options){.ring_bits = i % 2 == 0 ? 64 : 128,
                                          .sequential = i % 3 == 0,
                                          .protocol = i % 5 == 4 ? "plain" : NULL};
        assert_ok(cv_sim_run(
            &shared, program,
            (cv_sim_input[]){{mix[0], operands[0]}, {mix[1], operands[1]}, {mix[2], operands[2]}}));
        assert_same(to, shared.results[0], clear.results[0], count, i % 2 == 0 ? 0x1p-17 : 0x1p-38,
                    program);
    }
    cv_sim_free(&clear);
    cv_sim_free(&shared);
}

static void check(const char *body, cv_dtype from, cv_dtype to) {
    check_shaped(body, from, "12x7x", COUNT, to);
}

#define T "tensor<12x7x$>"
#define BITS "tensor<12x7xi1>"

static void arithmetic(void **state) {
    (void)state;
    for (const cv_dtype *t = all_types; t < all_types + CV_COUNT(all_types); t++) {
        check("%r = stablehlo.add %a, %b : " T, *t, *t);
        check("%r = stablehlo.multiply %a, %b : " T, *t, *t);
        check("%r = stablehlo.maximum %a, %b : " T, *t, *t);
        check("%r = stablehlo.minimum %a, %b : " T, *t, *t);
        if (!is_float(*t))
            check("%r = stablehlo.not %a : " T, *t, *t);
        if (*t == CV_I1)
            continue;
        check("%n = stablehlo.negate %a : " T "\n%r = stablehlo.subtract %n, %b : " T, *t, *t);
        if (cv_dtype_kind(*t) != CV_KIND_UNSIGNED)
            check("%r = stablehlo.abs %a : " T, *t, *t);
    }
    check("%r = stablehlo.and %a, %b : " T, CV_I1, CV_I1);
    check("%r = stablehlo.or %a, %b : " T, CV_I1, CV_I1);
    check("%r = stablehlo.xor %a, %b : " T, CV_I1, CV_I1);
    check("%k = stablehlo.constant dense<-7.0> : " T "\n%r = stablehlo.divide %a, %k : " T, CV_F64,
          CV_F64);
    check("%r = stablehlo.logistic %a : " T, CV_F64, CV_F64);
}

static void comparisons(void **state) {
    (void)state;
    static const char *const bodies[] = {
#define COMPARE(direction, x) \
    "%r = stablehlo.compare " direction ", %a, " x " : (" T ", " T ") -> " BITS
        COMPARE("EQ", "%b"),
        COMPARE("NE", "%b"),
        COMPARE("LT", "%b"),
        COMPARE("LE", "%b"),
        COMPARE("GT", "%b"),
        COMPARE("GE", "%b"),
        COMPARE("NE", "%a"),
        COMPARE("GE", "%a"),
        "%p = stablehlo.multiply %b, %c : " T "\n" COMPARE("LT", "%p"),
    };
    for (const cv_dtype *t = all_types; t < all_types + CV_COUNT(all_types); t++) {
        for (size_t i = 0; i < CV_COUNT(bodies); i++)
            check(bodies[i], *t, CV_I1);
        check("%p = stablehlo.compare GT, %a, %a : (" T ", " T ") -> " BITS "\n"
              "%q = stablehlo.convert %a : (" T ") -> " BITS "\n"
              "%s = stablehlo.or %p, %q : " BITS "\n"
              "%m = stablehlo.select %s, %b, %c : " BITS ", " T "\n"
              "%r = stablehlo.maximum %m, %c : " T,
              *t, *t);
    }
}

/* The maximum afterwards would go wrong if a conversion left noise where it claims none. */
static void conversions(void **state) {
    (void)state;
    for (const cv_dtype *from = all_types; from < all_types + CV_COUNT(all_types); from++) {
        for (const cv_dtype *to = all_types; to < all_types + CV_COUNT(all_types); to++) {
            bool may_leave_range = is_float(*from) ? cv_dtype_kind(*to) == CV_KIND_UNSIGNED
                                                   : is_float(*to) && cv_dtype_bits(*from) == 64;
            if (!may_leave_range)
                check("%x = stablehlo.convert %a : (" T ") -> tensor<12x7x?>\n"
                      "%y = stablehlo.convert %b : (" T ") -> tensor<12x7x?>\n"
                      "%r = stablehlo.maximum %x, %y : tensor<12x7x?>",
                      *from, *to);
        }
    }
}

static void shapes_and_products(void **state) {
    (void)state;
    for (const cv_dtype *t = all_types; t < all_types + CV_COUNT(all_types); t++) {
        check("%j = stablehlo.concatenate %a, %b, %c, dim = 1 : (" T ", " T ", " T
              ") -> tensor<12x21x$>\n"
              "%s = stablehlo.slice %j [0:12, 1:21:3] : (tensor<12x21x$>) -> " T "\n"
              "%v = stablehlo.reverse %s, dims = [0] : " T "\n"
              "%t = stablehlo.transpose %v, dims = [1, 0] : (" T ") -> tensor<7x12x$>\n"
              "%r = stablehlo.reshape %t : (tensor<7x12x$>) -> " T,
              *t, *t);
        if (*t == CV_I1)
            continue;
        check_shaped("%r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (" T ", " T
                     ") -> tensor<7x7x$>",
                     *t, "7x7x", 49, *t);
        check_shaped("%r = stablehlo.dot_general %a, %b, batching_dims = [1] x [1], "
                     "contracting_dims = [0] x [0] : (" T ", " T ") -> tensor<7x$>",
                     *t, "7x", 7, *t);
    }
}

#define INITIAL                                  \
    "%e = stablehlo.slice %c [11:12, 0:1] : (" T \
    ") -> tensor<1x1x$>\n%i = stablehlo.reshape %e : (tensor<1x1x$>) -> tensor<$>\n"
#define APPLIES(op)                                                    \
    INITIAL "%r = stablehlo.reduce(%a init: %i) applies stablehlo." op \
            " across dimensions = [0] : (" T ", tensor<$>) -> tensor<7x$>"
#define REDUCER(body)                                                          \
    INITIAL "%r = stablehlo.reduce(%a init: %i) across dimensions = [1] : (" T \
            ", tensor<$>) -> tensor<12x$>\n"                                   \
            "reducer(%x: tensor<$>, %y: tensor<$>) {\n" body                   \
            "\nstablehlo.return %z : tensor<$>\n}"

static void reductions(void **state) {
    (void)state;
    for (const cv_dtype *t = all_types; t < all_types + CV_COUNT(all_types); t++) {
        check_shaped(APPLIES("add"), *t, "7x", 7, *t);
        check_shaped(APPLIES("maximum"), *t, "7x", 7, *t);
        if (!is_float(*t))
            check_shaped(APPLIES("multiply"), *t, "7x", 7, *t);
    }
    check_shaped(REDUCER("%z = stablehlo.add %i, %i : tensor<$>"), CV_I32, "12x", 12, CV_I32);
    check_shaped(REDUCER("%z = stablehlo.constant dense<4> : tensor<$>"), CV_I32, "12x", 12,
                 CV_I32);
    check_shaped(
        REDUCER(
            "%s = stablehlo.multiply %x, %y : tensor<$>\n%z = stablehlo.add %s, %i : tensor<$>"),
        CV_I32, "12x", 12, CV_I32);
}

static void empty_tensors(void **state) {
    (void)state;
#define NONE                                   \
    "%n = stablehlo.slice %a [0:0, 0:7] : (" T \
    ") -> tensor<0x7x$>\n%o = stablehlo.slice %b [0:0, 0:7] : (" T ") -> tensor<0x7x$>\n"
    check_shaped(NONE "%r = stablehlo.maximum %n, %o : tensor<0x7x$>", CV_F32, "0x7x", 0, CV_F32);
    check_shaped(NONE "%r = stablehlo.dot_general %n, %o, contracting_dims = [0] x [0] : "
                      "(tensor<0x7x$>, tensor<0x7x$>) -> tensor<7x7x$>",
                 CV_F32, "7x7x", 49, CV_F32);
    check_shaped(
        NONE "%r = stablehlo.dot_general %n, %b, contracting_dims = [1] x [1] : (tensor<0x7x$>, " T
             ") -> tensor<0x12x$>",
        CV_F32, "0x12x", 0, CV_F32);
    check_shaped(NONE INITIAL "%r = stablehlo.reduce(%n init: %i) applies stablehlo.add across "
                              "dimensions = [0] : (tensor<0x7x$>, tensor<$>) -> tensor<7x$>",
                 CV_F32, "7x", 7, CV_F32);
    check_shaped(NONE INITIAL "%r = stablehlo.reduce(%n init: %i) applies stablehlo.minimum across "
                              "dimensions = [0] : (tensor<0x7x$>, tensor<$>) -> tensor<7x$>",
                 CV_F32, "7x", 7, CV_F32);
    check_shaped(NONE INITIAL "%r = stablehlo.reduce(%n init: %i) applies stablehlo.minimum across "
                              "dimensions = [1] : (tensor<0x7x$>, tensor<$>) -> tensor<0x$>",
                 CV_F32, "0x", 0, CV_F32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),  cmocka_unit_test(comparisons),
        cmocka_unit_test(conversions), cmocka_unit_test(shapes_and_products),
        cmocka_unit_test(reductions),  cmocka_unit_test(empty_tensors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
