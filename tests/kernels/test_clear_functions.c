/* Functions of floats in the clear, against libm's long doubles and constants from mpmath. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/clear_op.h"

enum { COUNT = 400 };

static const double edges[] = {0,   -0.0, 1,     -1,     0.5,      -2.5,      1.5, -3,
                               710, -710, 1e308, -1e308, INFINITY, -INFINITY, NAN, DBL_TRUE_MIN};

/* `b` is NULL for an op of one operand. */
static cv_tensor *apply(const char *name, cv_tensor *a, cv_tensor *b) {
    char text[64];
    (void)snprintf(text, sizeof text, "\"%s\"(%%a%s)", name, b != NULL ? ", %b" : "");
    return cv_test_clear_op(text, a->type, (cv_tensor *[]){a, b}, b != NULL ? 2 : 1);
}

/* Sides 0 and 1 together begin with every pair of edges. The rest are near 1, or of any size. */
static cv_tensor *operand(cv_dtype dtype, int side) {
    double values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t row = i / CV_COUNT(edges);
        values[i] = row < CV_COUNT(edges) ? edges[side ? row : i % CV_COUNT(edges)]
                                          : ldexp(cv_test_uniform(-1, 1),
                                                  (int)cv_test_uniform(-3, 6) * (i % 3 ? 1 : 99));
        if (dtype == CV_F32)
            values[i] = (float)values[i];
    }
    return cv_test_numbers(SHAPE(dtype, COUNT), values);
}

static void assert_near(const char *name, double at, double got, double want, double tolerance) {
    bool is_near = isfinite(want) ? fabs(got - want) <= tolerance * fmax(fabs(want), DBL_MIN)
                                  : got == want || (isnan(got) && isnan(want));
    if (!is_near || (want == 0 && signbit(got) != signbit(want)))
        cv_test_fail("%s at %.17g is %.17g, not %.17g", name, at, got, want);
}

static long double reciprocal_root(long double x) {
    return 1 / sqrtl(x);
}

static void unary_functions_agree_with_libm(void **state) {
    const struct {
        const char *name;
        long double (*exact)(long double);
        double units;
    } rows[] = {
        {"stablehlo.floor", floorl, 0},
        {"stablehlo.ceil", ceill, 0},
        {"stablehlo.round_nearest_afz", roundl, 0},
        {"stablehlo.round_nearest_even", nearbyintl, 0},
        {"stablehlo.sqrt", sqrtl, 1},
        {"stablehlo.rsqrt", reciprocal_root, 2},
        {"stablehlo.cbrt", cbrtl, 2},
        {"stablehlo.exponential_minus_one", expm1l, 2},
        {"stablehlo.log", logl, 2},
        {"stablehlo.log_plus_one", log1pl, 2},
        {"stablehlo.sine", sinl, 2},
        {"stablehlo.cosine", cosl, 2},
        {"stablehlo.tan", tanl, 2},
        {"stablehlo.tanh", tanhl, 2},
        {"chlo.asin", asinl, 2},
        {"chlo.acos", acosl, 2},
        {"chlo.atan", atanl, 2},
        {"chlo.sinh", sinhl, 3},
        {"chlo.cosh", coshl, 3},
        {"chlo.asinh", asinhl, 2},
        {"chlo.acosh", acoshl, 2},
        {"chlo.atanh", atanhl, 2},
        {"chlo.erf", erfl, 2},
        {"chlo.erfc", erfcl, 3},
    };
    for (size_t k = 0; k < CV_COUNT(rows); k++) {
        cv_tensor *x = operand(CV_F64, 0), *got = apply(rows[k].name, x, NULL);
        for (size_t i = 0; i < COUNT; i++)
            assert_near(rows[k].name, cv_test_number(x, i), cv_test_number(got, i),
                        (double)rows[k].exact(cv_test_number(x, i)), rows[k].units * DBL_EPSILON);
        cv_test_release_tensors(state);
    }
}

static void binary_functions_agree_with_libm(void **state) {
    (void)state;
    cv_tensor *a = operand(CV_F64, 0), *b = operand(CV_F64, 1);
    cv_tensor *got[] = {apply("stablehlo.power", a, b), apply("stablehlo.atan2", a, b),
                        apply("stablehlo.remainder", a, b), apply("chlo.next_after", a, b)};
    for (size_t i = 0; i < COUNT; i++) {
        double x = cv_test_number(a, i), y = cv_test_number(b, i);
        assert_near("power", x, cv_test_number(got[0], i), pow(x, y), 3 * DBL_EPSILON);
        assert_near("atan2", x, cv_test_number(got[1], i), atan2(x, y), 3 * DBL_EPSILON);
        assert_near("remainder", x, cv_test_number(got[2], i), fmod(x, y), 0);
        assert_near("next_after", x, cv_test_number(got[3], i), nextafter(x, y), 0);
    }
}

typedef struct known {
    const char *name;
    size_t count;
    double operands[2], result;
} known;

static void special_functions_match_known_values(void **state) {
    static const known rows[] = {
        {"chlo.erf_inv", 1, {1e-300}, 8.86226925452758e-301},
        {"chlo.erf_inv", 1, {-3e-09}, -2.658680776358274e-09},
        {"chlo.erf_inv", 1, {0.001}, 0.0008862271574665521},
        {"chlo.erf_inv", 1, {0.3}, 0.2724627147267543},
        {"chlo.erf_inv", 1, {-0.5}, -0.4769362762044699},
        {"chlo.erf_inv", 1, {0.9}, 1.1630871536766743},
        {"chlo.erf_inv", 1, {0.999999}, 3.458910737275499},
        {"chlo.erf_inv", 1, {0.9999999999999999}, 5.8635847487551676},
        {"chlo.erf_inv", 1, {-1}, -INFINITY},
        {"chlo.erf_inv", 1, {1.5}, NAN},
        {"chlo.erf_inv", 1, {-0.0}, -0.0},
        {"chlo.lgamma", 1, {0.5}, 0.5723649429247001},
        {"chlo.lgamma", 1, {11}, 15.104412573075516},
        {"chlo.lgamma", 1, {-0.5}, 1.2655121234846454},
        {"chlo.lgamma", 1, {-3}, INFINITY},
        {"chlo.lgamma", 1, {0}, INFINITY},
        {"chlo.lgamma", 1, {INFINITY}, INFINITY},
        {"chlo.lgamma", 1, {NAN}, NAN},
        {"chlo.digamma", 1, {1e-09}, -1000000000.5772156},
        {"chlo.digamma", 1, {0.5}, -1.9635100260214235},
        {"chlo.digamma", 1, {1}, -0.5772156649015329},
        {"chlo.digamma", 1, {3.25}, 1.016990911068179},
        {"chlo.digamma", 1, {100}, 4.600161852738087},
        {"chlo.digamma", 1, {1e+200}, 460.51701859880916},
        {"chlo.digamma", 1, {-0.25}, 2.9141391202135276},
        {"chlo.digamma", 1, {-7.9}, -7.540007224419479},
        {"chlo.digamma", 1, {-1000000.125}, 21.39998677471228},
        {"chlo.digamma", 1, {-2}, NAN},
        {"chlo.digamma", 1, {INFINITY}, INFINITY},
        {"chlo.bessel_i1e", 1, {1e-200}, 5e-201},
        {"chlo.bessel_i1e", 1, {0.1}, 0.045298446808809324},
        {"chlo.bessel_i1e", 1, {-1}, -0.20791041534970844},
        {"chlo.bessel_i1e", 1, {8}, 0.13414249329269817},
        {"chlo.bessel_i1e", 1, {24.9}, 0.07872879488210313},
        {"chlo.bessel_i1e", 1, {25}, 0.07857611331929278},
        {"chlo.bessel_i1e", 1, {-700}, -0.015070519444716848},
        {"chlo.bessel_i1e", 1, {1e12}, 3.989422804012831e-07},
        {"chlo.bessel_i1e", 1, {0}, 0},
        {"chlo.bessel_i1e", 1, {INFINITY}, 0},
        {"chlo.bessel_i1e", 1, {NAN}, NAN},
        {"chlo.zeta", 2, {2, 1}, 1.6449340668482264},
        {"chlo.zeta", 2, {1.001, 0.5}, 1001.9648639703559},
        {"chlo.zeta", 2, {3.5, 40}, 4.0781745099202635e-05},
        {"chlo.zeta", 2, {50, 30}, 1.7339354776081936e-74},
        {"chlo.zeta", 2, {4, -2.25}, 259.7425038647857},
        {"chlo.zeta", 2, {3, -20.75}, 62.01366001480612},
        {"chlo.zeta", 2, {1, 2}, INFINITY},
        {"chlo.zeta", 2, {0.5, 2}, NAN},
        {"chlo.zeta", 2, {2, -3}, INFINITY},
        {"chlo.zeta", 2, {2.5, -0.5}, NAN},
        {"chlo.polygamma", 2, {0, 2}, 0.42278433509846713},
        {"chlo.polygamma", 2, {1, 0.5}, 4.934802200544679},
        {"chlo.polygamma", 2, {2, 10}, -0.011049834970802067},
        {"chlo.polygamma", 2, {7, 3}, 0.8623752376394704},
        {"chlo.polygamma", 2, {1, -1.5}, 9.379246644989124},
        {"chlo.polygamma", 2, {0.5, 1}, NAN},
    };
    for (const known *row = rows; row < rows + CV_COUNT(rows); row++) {
        cv_tensor *second = row->count == 2 ? NUMBERS(CV_F64, row->operands[1]) : NULL;
        cv_tensor *got = apply(row->name, NUMBERS(CV_F64, row->operands[0]), second);
        assert_near(row->name, row->operands[0], cv_test_number(got, 0), row->result, 4e-15);
        cv_test_release_tensors(state);
    }
}

static void next_after_steps_in_the_type_itself(void **state) {
    (void)state;
    cv_tensor *a = operand(CV_F32, 0), *b = operand(CV_F32, 1);
    cv_tensor *got = apply("chlo.next_after", a, b);
    for (size_t i = 0; i < COUNT; i++)
        assert_near("next_after", cv_test_number(a, i), cv_test_number(got, i),
                    nextafterf((float)cv_test_number(a, i), (float)cv_test_number(b, i)), 0);
    got = apply("chlo.next_after", NUMBERS(CV_F16, 0, 1, 65504), NUMBERS(CV_F16, -1, 0, INFINITY));
    assert_numbers(got, -0x1p-24, 1 - 0x1p-11, INFINITY);
    assert_numbers(apply("chlo.next_after", NUMBERS(CV_BF16, -1), NUMBERS(CV_BF16, -2)), -0x1.02p0);
}

static void reduce_precision_rounds_and_confines(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_F32; dtype <= CV_F64; dtype++) {
        cv_tensor *x = NUMBERS(dtype, 2049, -2051, 65519, 65520, 0x1p-14, -0x1p-15, NAN, -INFINITY);
        assert_numbers(clear_op("stablehlo.reduce_precision %a, format = e5m10", x->type, x), 2048,
                       -2052, 65504, INFINITY, 0x1p-14, -0.0, NAN, -INFINITY);
        cv_tensor *same = clear_op("stablehlo.reduce_precision %a, format = e99m99", x->type, x);
        assert_memory_equal(same->plane[0], x->plane[0], x->storage->size);
    }
}

static void signs_bounds_and_bits(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_F16; dtype <= CV_F64; dtype++) {
        cv_tensor *x = NUMBERS(dtype, -INFINITY, -0.0, 0.25, 7, NAN);
        cv_tensor *low = cv_test_numbers(SCALAR(dtype), (double[]){-1});
        assert_numbers(apply("stablehlo.sign", x, NULL), -1, -0.0, 1, 1, NAN);
        assert_numbers(clear_op("stablehlo.is_finite %a", SHAPE(CV_I1, 5), x), 0, 1, 1, 1, 0);
        assert_numbers(
            clear_op("stablehlo.clamp %a, %b, %c", x->type, low, x, NUMBERS(dtype, 2, 2, -3, 2, 2)),
            -1, -0.0, -3, 2, NAN);
    }
    cv_tensor *bits = cv_test_tensor(SHAPE(CV_U32, 2), (uint32_t[]){0xff800001, 0x3fc00000});
    cv_tensor *floats = clear_op("stablehlo.bitcast_convert %a", SHAPE(CV_F32, 2), bits);
    assert_memory_equal(floats->plane[0], bits->plane[0], 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unary_functions_agree_with_libm),
        cmocka_unit_test(binary_functions_agree_with_libm),
        cmocka_unit_test(special_functions_match_known_values),
        cmocka_unit_test(next_after_steps_in_the_type_itself),
        cmocka_unit_test(reduce_precision_rounds_and_confines),
        cmocka_unit_test(signs_bounds_and_bits),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
