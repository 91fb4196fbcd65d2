/* Block runners, regions, options, and what programs cost. */
#include "base/buffer.h"
#include "tests/support/sim.h"

#define I "tensor<i64>"
#define F "tensor<f32>"

static size_t occurrences(const cv_bytes *text, const char *part) {
    size_t count = 0;
    for (const char *at = (const char *)text->data; at != NULL && (at = strstr(at, part)) != NULL;
         at++)
        count++;
    return count;
}

static void ops_cost_what_they_declare(void **state) {
    (void)state;
    static const uint64_t zeros[100000];
    const struct {
        const char *op, *dtype, *result;
        unsigned rounds;
        double bytes;
    } rows[] = {
        {"add %x, %y", "f32", "f32", 0, 0},
        {"multiply %x, %y", "i64", "i64", 2, 24},
        {"multiply %x, %y", "i32", "i32", 2, 12},
        {"multiply %x, %y", "f32", "f32", 2, 31.125},
        {"compare LT, %x, %y", "f32", "i1", 4, 48.125},
        {"maximum %x, %y", "f32", "f32", 5, 80.125},
    };
    cv_sim sim = {0};
    for (size_t i = 0; i < CV_COUNT(rows); i++) {
        const char *in = rows[i].dtype, *out = rows[i].result;
        assert_ok(cv_sim_run(
            &sim,
            cv_sim_text(
                "func.func @main(%%x: tensor<100000x%s>, %%y: tensor<100000x%s>) -> "
                "tensor<100000x%s> {\n"
                "%%r = stablehlo.%s : (tensor<100000x%s>, tensor<100000x%s>) -> tensor<100000x%s>\n"
                "return %%r : tensor<100000x%s>\n}",
                in, in, out, rows[i].op, in, in, out, out),
            (cv_sim_input[]){{CV_SECRET, zeros}, {CV_SECRET, zeros}}));
        assert_int_equal(sim.rounds, rows[i].rounds);
        assert_in_range(sim.bytes, (uint64_t)(rows[i].bytes * 1e5),
                        (uint64_t)(rows[i].bytes * 1.002e5));
    }
    cv_sim_free(&sim);
}

static void independent_ops_share_their_rounds(void **state) {
    (void)state;
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text, "func.func @main(%%x: " F ", %%s0: " F ") -> " F " {\n"));
    for (int i = 1; i <= 200; i++)
        assert_ok(cv_bytes_printf(&text,
                                  "%%p%d = stablehlo.multiply %%x, %%s0 : " F
                                  "\n%%s%d = stablehlo.add %%s%d, %%p%d : " F "\n",
                                  i, i, i - 1, i));
    assert_ok(cv_bytes_printf(&text, "return %%s200 : " F "\n}"));
    cv_sim_input inputs[] = {{CV_SECRET, &(float){1.5F}}, {CV_SECRET, &(float){-2}}};
    cv_sim sim = {0};
    assert_ok(cv_sim_run(&sim, (char *)text.data, inputs));
    assert_true(*(float *)sim.results[0] == -602);
    assert_int_equal(sim.rounds, 2);
    sim.options.sequential = true;
    assert_ok(cv_sim_run(&sim, (char *)text.data, inputs));
    assert_true(*(float *)sim.results[0] == -602);
    assert_int_equal(sim.rounds, 400);
    cv_sim_free(&sim);
    cv_bytes_free(&text);
}

/* Both loops capture %b, and the inner one also the outer one's counter. */
static const char nested_loops[] =
    "func.func @main(%a: " I ", %b: " I ", %n: " I ") -> " I " {\n"
    "%zero = stablehlo.constant dense<0> : " I "\n"
    "%one = stablehlo.constant dense<1> : " I "\n"
    "%r:2 = stablehlo.while(%i = %zero, %z = %a) : " I ", " I "\n"
    "cond { %go = stablehlo.compare LT, %i, %n : (" I ", " I ") -> tensor<i1>\n"
    "  stablehlo.return %go : tensor<i1> }\n"
    "do { %s:2 = stablehlo.while(%j = %zero, %w = %z) : " I ", " I "\n"
    "  cond { %more = stablehlo.compare LE, %j, %i : (" I ", " I ") -> tensor<i1>\n"
    "    stablehlo.return %more : tensor<i1> }\n"
    "  do { %t = stablehlo.add %w, %b : " I "\n"
    "    %u = stablehlo.multiply %w, %t : " I "\n"
    "    %k = stablehlo.add %j, %one : " I "\n"
    "    stablehlo.return %k, %u : " I ", " I " }\n"
    "  %next = stablehlo.add %i, %one : " I "\n"
    "  stablehlo.return %next, %s#1 : " I ", " I " }\n"
    "return %r#1 : " I "\n}";

static cv_status run_loops(cv_sim *sim, uint64_t n, cv_visibility of_a, cv_visibility of_b,
                           cv_visibility of_n) {
    uint64_t a = cv_test_random() | 1, b = cv_test_random() << 1, want = a;
    for (uint64_t step = 0; step < n * (n + 1) / 2; step++)
        want *= want + b;
    CV_TRY(cv_sim_run(sim, nested_loops, (cv_sim_input[]){{of_a, &a}, {of_b, &b}, {of_n, &n}}));
    assert_int_equal(*(uint64_t *)sim->results[0], want);
    return CV_OK;
}

static void loops_nest_and_capture(void **state) {
    (void)state;
    cv_sim sim = {0};
    assert_ok(run_loops(&sim, 10, CV_SECRET, CV_SECRET, CV_PUBLIC));
    assert_int_equal(sim.rounds, 55 + 1);
    assert_ok(run_loops(&sim, 0, CV_PUBLIC, CV_SECRET, CV_PUBLIC));
    assert_ok(run_loops(&sim, 4, CV_PUBLIC, 1, CV_PUBLIC));
    assert_int_equal(sim.bytes, 0);
    for (unsigned concurrency = 1; concurrency < 4; concurrency++) {
        sim.options = (cv_job_options){.concurrency = concurrency, .sequential = concurrency == 3};
        assert_ok(run_loops(&sim, 5, 0, 2, CV_PUBLIC));
    }
    assert_fails(run_loops(&sim, 3, 0, 0, CV_SECRET), CV_ERR_UNSUPPORTED, "secret");
    cv_sim_free(&sim);
}

static void the_log_has_each_op_but_hides_a_private_loop(void **state) {
    (void)state;
    cv_sim sim = {.options.log_ops = true};
    assert_ok(run_loops(&sim, 3, CV_SECRET, CV_SECRET, CV_PUBLIC));
    assert_int_equal(occurrences(&sim.logs[1], ": multiply: secret tensor<i64>, sent 29 bytes"), 6);
    assert_int_equal(occurrences(&sim.logs[1], "test.mlir:11:"), 6);
    assert_ok(run_loops(&sim, 3, 1, 1, 1));
    assert_int_equal(occurrences(&sim.logs[1], "while: p1"), 1);
    assert_int_equal(occurrences(&sim.logs[1], "\n"), 3);
    assert_int_equal(occurrences(&sim.logs[0], "\n"), 3);
    cv_sim_free(&sim);
}

#define V "tensor<3x11xi32>"
#define S "tensor<i32>"

/* Composes the maps t → a·t + b, which is associative but not commutative. */
static void a_reduce_keeps_its_order_with_any_body(void **state) {
    (void)state;
    const char *const products[] = {
        "%a = stablehlo.multiply %a1, %a2 : " S,
        "%v = stablehlo.broadcast_in_dim %a1, dims = [] : (" S ") -> tensor<1xi32>\n"
        "%w = stablehlo.reshape %a2 : (" S ") -> tensor<1xi32>\n"
        "%a = stablehlo.dot_general %v, %w, contracting_dims = [0] x [0] : (tensor<1xi32>, "
        "tensor<1xi32>) -> " S,
    };
    uint32_t a[3][11], b[3][11];
    cv_test_fill(a, sizeof a);
    cv_test_fill(b, sizeof b);
    cv_sim sim = {0};
    for (size_t k = 0; k < 6; k++) {
        cv_visibility visibility = (cv_visibility[]){CV_SECRET, CV_PUBLIC, 2}[k / 2];
        assert_ok(cv_sim_run(
            &sim,
            cv_sim_text(
                "func.func @main(%%x: " V ", %%y: " V ") -> tensor<3xi32> {\n"
                "%%one = stablehlo.constant dense<1> : " S
                "\n%%start = stablehlo.constant dense<7> : " S "\n"
                "%%r:2 = stablehlo.reduce(%%x init: %%one), (%%y init: %%start) across dimensions "
                "= [1] : (" V ", " V ", " S ", " S ") -> (tensor<3xi32>, tensor<3xi32>)\n"
                "reducer(%%a1: " S ", %%a2: " S ") (%%b1: " S ", %%b2: " S ") {\n%s\n"
                "%%p = stablehlo.multiply %%b1, %%a2 : " S "\n%%b = stablehlo.add %%p, %%b2 : " S
                "\n"
                "stablehlo.return %%a, %%b : " S ", " S "\n}\nreturn %%r#1 : tensor<3xi32>\n}",
                products[k % 2]),
            (cv_sim_input[]){{visibility, a}, {visibility, b}}));
        for (size_t row = 0; row < 3; row++) {
            uint32_t want = 7;
            for (size_t i = 0; i < 11; i++)
                want = want * a[row][i] + b[row][i];
            assert_int_equal(((uint32_t *)sim.results[0])[row], want);
        }
        assert_in_range(sim.rounds, 0, 4 + 1);
    }
    cv_sim_free(&sim);
}

/* Freed buffers are kept, so what is kept afterwards is the most that was in use at once. */
static void values_are_released_after_their_last_use(void **state) {
    (void)state;
    static const uint64_t zeros[1 << 15];
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text,
                              "func.func @main(%%v0: tensor<32768xi64>) -> tensor<32768xi64> {\n"));
    for (int i = 1; i <= 100; i++)
        assert_ok(cv_bytes_printf(&text, "%%v%d = stablehlo.add %%v%d, %%v0 : tensor<32768xi64>\n",
                                  i, i - 1));
    assert_ok(cv_bytes_printf(&text, "return %%v100 : tensor<32768xi64>\n}"));
    for (int sequential = 0; sequential < 2; sequential++) {
        cv_sim sim = {.options.sequential = sequential};
        cv_buffer_keep_at_most(0);
        cv_buffer_keep_at_most(SIZE_MAX);
        assert_ok(cv_sim_run(&sim, (char *)text.data, &(cv_sim_input){CV_SECRET, zeros}));
        assert_in_range(cv_buffer_bytes_kept() / (2 * sizeof zeros), 3, 4 * CV_SIM_PARTIES);
        cv_sim_free(&sim);
    }
    cv_bytes_free(&text);
}

static void missing_kernels_are_listed_before_the_job(void **state) {
    (void)state;
    cv_sim sim = {0};
    const char *program =
        "func.func @main(%x: " F ") -> " F " {\n%e = chlo.lgamma %x : " F " -> " F "\n"
        "%r = chlo.bessel_i1e %e : " F " -> " F "\nreturn %r : " F "\n}";
    assert_fails(cv_sim_run(&sim, program, &(cv_sim_input){CV_SECRET, &(float){1}}),
                 CV_ERR_UNSUPPORTED, "lgamma: no kernel for secret values\ntest.mlir:3:");
    assert_contains(cv_message(), "bessel_i1e: no kernel for secret values");
    assert_ok(cv_sim_run(&sim, program, &(cv_sim_input){1, &(float){1}}));
    assert_float_equal(*(float *)sim.results[0], 0, 1e-7);
    cv_sim_free(&sim);
}

static void bad_options_are_refused(void **state) {
    (void)state;
    assert_fails(cv_job_options_settle(&(cv_job_options){.protocol = "aby"}, 3), CV_ERR_UNSUPPORTED,
                 "'aby'");
    assert_fails(cv_job_options_settle(&(cv_job_options){0}, 4), CV_ERR_INPUT, "it needs 3");
    assert_fails(cv_job_options_settle(&(cv_job_options){.ring_bits = 8}, 3), CV_ERR_INPUT,
                 "64 or 128");
    assert_fails(cv_job_options_settle(&(cv_job_options){.fraction_bits = 40}, 3), CV_ERR_INPUT,
                 "8 to 22");
    assert_fails(cv_job_options_settle(&(cv_job_options){.concurrency = 1 << 20}, 3), CV_ERR_INPUT,
                 "at most");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ops_cost_what_they_declare),
        cmocka_unit_test(independent_ops_share_their_rounds),
        cmocka_unit_test(loops_nest_and_capture),
        cmocka_unit_test(the_log_has_each_op_but_hides_a_private_loop),
        cmocka_unit_test(a_reduce_keeps_its_order_with_any_body),
        cmocka_unit_test(values_are_released_after_their_last_use),
        cmocka_unit_test(missing_kernels_are_listed_before_the_job),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
