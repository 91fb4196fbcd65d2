/* case, if, map and pad on every mix of visibilities, against answers worked out here. */
#include "tests/support/sim.h"

#define I "tensor<i32>"
#define V "tensor<3xi32>"
#define F "tensor<3xf32>"
#define B "tensor<3xi1>"

static const cv_visibility audiences[] = {CV_PUBLIC, CV_SECRET, 0, 1};
enum { AUDIENCES = CV_COUNT(audiences) };

static void run_mix(cv_sim *sim, const char *program, size_t mix, const void *first,
                    const void *second) {
    sim->options = (cv_job_options){.ring_bits = mix % 3 ? 64 : 128, .sequential = mix % 5 == 0};
    assert_ok(cv_sim_run(sim, program,
                         (cv_sim_input[]){{audiences[mix % AUDIENCES], first},
                                          {audiences[mix / AUDIENCES], second}}));
}

static void case_takes_its_branch_or_the_last(void **state) {
    (void)state;
    static const char program[] =
        "func.func @main(%i: " I ", %x: " V ") -> (" V ", " F ", " B ") {\n"
        "%c = stablehlo.constant dense<[5, -6, 7]> : " V "\n"
        "%h = stablehlo.constant dense<0.5> : " F "\n"
        "%t = stablehlo.constant dense<true> : " B "\n"
        "%r:3 = \"stablehlo.case\"(%i) ({\n"
        "  %p = stablehlo.multiply %x, %x : " V "\n"
        "  stablehlo.return %p, %h, %t : " V ", " F ", " B "\n"
        "}, {\n"
        "  %f = stablehlo.convert %x : (" V ") -> " F "\n"
        "  %n = stablehlo.not %t : " B "\n"
        "  stablehlo.return %c, %f, %n : " V ", " F ", " B "\n"
        "}, {\n"
        "  %l = stablehlo.compare LT, %x, %c : (" V ", " V ") -> " B "\n"
        "  stablehlo.return %x, %h, %l : " V ", " F ", " B "\n"
        "}) : (" I ") -> (" V ", " F ", " B ")\n"
        "%g = stablehlo.minimum %r#0, %c : " V "\n"
        "return %g, %r#1, %r#2 : " V ", " F ", " B "\n}";
    const int32_t x[] = {-2, 1, 50000}, indices[] = {0, 1, 2, 3, -1, INT32_MIN, 65536};
    const int32_t integers[][3] = {{4, -6, -1794967296}, {5, -6, 7}, {-2, -6, 7}};
    const float floats[][3] = {{0.5f, 0.5f, 0.5f}, {-2, 1, 50000}, {0.5f, 0.5f, 0.5f}};
    const uint8_t bits[][3] = {{1, 1, 1}, {0, 0, 0}, {1, 0, 0}};
    cv_sim sim = {0};
    for (size_t mix = 0; mix < AUDIENCES * AUDIENCES; mix++)
        for (size_t k = 0; k < CV_COUNT(indices); k++) {
            run_mix(&sim, program, mix, &indices[k], x);
            assert_memory_equal(sim.results[0], integers[CV_MIN(k, 2)], sizeof integers[0]);
            assert_memory_equal(sim.results[1], floats[CV_MIN(k, 2)], sizeof floats[0]);
            assert_memory_equal(sim.results[2], bits[CV_MIN(k, 2)], sizeof bits[0]);
        }
    cv_sim_free(&sim);
}

static void if_takes_the_first_branch_when_true(void **state) {
    (void)state;
    static const char program[] = "func.func @main(%p: tensor<i1>, %x: " I ") -> " I " {\n"
                                  "%r = \"stablehlo.if\"(%p) ({\n"
                                  "  %n = stablehlo.negate %x : " I "\n"
                                  "  stablehlo.return %n : " I "\n"
                                  "}, { stablehlo.return %x : " I " }) : (tensor<i1>) -> " I "\n"
                                  "return %r : " I "\n}";
    cv_sim sim = {0};
    for (size_t mix = 0; mix < AUDIENCES * AUDIENCES; mix++)
        for (uint8_t holds = 0; holds < 2; holds++) {
            run_mix(&sim, program, mix, &holds, &(int32_t){9});
            assert_int_equal(*(int32_t *)sim.results[0], holds ? -9 : 9);
        }
    cv_sim_free(&sim);
}

/* Runs a case whose branches each square 10,000 secret words. */
static void run_squares(cv_sim *sim, size_t branches, cv_visibility visibility, int32_t index) {
#define W "tensor<10000xi64>"
    static const int64_t zeros[10000];
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text, "func.func @main(%%i: " I ", %%x: " W ") -> " W " {\n"
                                     "%%r = \"stablehlo.case\"(%%i) ("));
    for (size_t i = 0; i < branches; i++)
        assert_ok(cv_bytes_printf(&text,
                                  "%s{ %%s = stablehlo.multiply %%x, %%x : " W "\n"
                                  "stablehlo.return %%s : " W " }",
                                  i > 0 ? ", " : ""));
    assert_ok(cv_bytes_printf(&text, ") : (" I ") -> " W "\nreturn %%r : " W "\n}"));
    assert_ok(cv_sim_run(sim, (const char *)text.data,
                         (cv_sim_input[]){{visibility, &index}, {CV_SECRET, zeros}}));
    cv_bytes_free(&text);
}

static void cost_hides_the_index_and_branches_share_rounds(void **state) {
    (void)state;
    const size_t product = 24 * 10000;
    cv_sim sim = {0};
    run_squares(&sim, 6, CV_PUBLIC, 3);
    assert_in_range(sim.bytes, product, product + 1000);
    run_squares(&sim, 2, CV_SECRET, 0);
    uint64_t rounds = sim.rounds;
    run_squares(&sim, 6, CV_SECRET, 0);
    uint64_t bytes = sim.bytes;
    assert_in_range(sim.rounds, 1, rounds + 1);
    assert_in_range(bytes, 7 * product, 7 * product + 20000);
    run_squares(&sim, 6, CV_SECRET, 77);
    assert_int_equal(sim.bytes, bytes);
    cv_sim_free(&sim);
}

static void map_runs_its_body_on_any_shape(void **state) {
    (void)state;
    const char *const shapes[][2] = {{"3x", ": 0"}, {"", ""}, {"0x", ": 0"}};
    const size_t counts[] = {3, 1, 0};
    cv_sim sim = {0};
    for (size_t k = 0; k < CV_COUNT(shapes); k++)
        for (size_t mix = 0; mix < AUDIENCES * AUDIENCES; mix++) {
            const char *shape = shapes[k][0];
            const char *program = cv_sim_text(
                "func.func @main(%%p: tensor<%si1>, %%x: tensor<%si32>) -> tensor<%si32> {\n"
                "%%r = \"stablehlo.map\"(%%p, %%x) ({ ^bb0(%%a: tensor<i1>, %%b: " I "):\n"
                "  %%c = stablehlo.constant dense<8> : " I "\n"
                "  %%s = stablehlo.select %%a, %%b, %%c : tensor<i1>, " I "\n"
                "  stablehlo.return %%s : " I "\n"
                "}) {dimensions = array<i64%s>} : (tensor<%si1>, tensor<%si32>) -> tensor<%si32>\n"
                "return %%r : tensor<%si32>\n}",
                shape, shape, shape, shapes[k][1], shape, shape, shape, shape);
            run_mix(&sim, program, mix, (uint8_t[]){1, 0, 1}, (int32_t[]){-1, 2, 3});
            assert_memory_equal(sim.results[0], ((int32_t[]){-1, 8, 3}), 4 * counts[k]);
        }
    cv_sim_free(&sim);
}

static void pad_joins_any_two_audiences(void **state) {
    (void)state;
    static const char program[] =
        "func.func @main(%x: " V ", %v: " I ") -> tensor<6xi32> {\n"
        "%r = stablehlo.pad %x, %v, low = [-1], high = [2], interior = [1] : (" V ", " I
        ") -> tensor<6xi32>\n"
        "return %r : tensor<6xi32>\n}";
    cv_sim sim = {0};
    for (size_t mix = 0; mix < AUDIENCES * AUDIENCES; mix++) {
        run_mix(&sim, program, mix, (int32_t[]){1, 2, 3}, &(int32_t){-9});
        assert_memory_equal(sim.results[0], ((int32_t[]){-9, 2, -9, 3, -9, -9}), 24);
    }
    cv_sim_free(&sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_takes_its_branch_or_the_last),
        cmocka_unit_test(if_takes_the_first_branch_when_true),
        cmocka_unit_test(cost_hides_the_index_and_branches_share_rounds),
        cmocka_unit_test(map_runs_its_body_on_any_shape),
        cmocka_unit_test(pad_joins_any_two_audiences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
