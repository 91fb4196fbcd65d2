/* Jobs with lanes, through the covey command, on real daemons. */
#include <stdio.h>

#include "tests/support/consortium.h"

#define PRODUCT cv_here.product.text
#define SMALL cv_here.small.text
#define GRANT(uses, ...) \
    CV_ID_FROM("op0", "grant", __VA_ARGS__, "--to", "analyst", "--uses", uses, "--expires", "1d")
#define SUBMIT(...) CV_ID_FROM("analyst", "submit", __VA_ARGS__)
#define BY_SMALL "[[1, 4, 9],\n [4, 10, 18]]"

/* [[1, 2, 3], [4, 5, 6], ...] with so many rows. */
static cv_path rows[4];

static int set_up(void **state) {
    static const int32_t elements[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    int status = cv_consortium_set_up(state);
    for (int count = 0; count < 4; count++) {
        char name[32];
        covey_tensor *tensor;
        (void)snprintf(name, sizeof name, "rows%d.npy", count);
        rows[count] = cv_path_in(&cv_here.trial.folder, name);
        assert_int_equal(covey_tensor_new(COVEY_INT32, 2, (int64_t[]){count, 3}, elements, &tensor),
                         COVEY_OK);
        assert_int_equal(covey_tensor_save(tensor, rows[count].text), COVEY_OK);
        covey_tensor_free(tensor);
    }
    return status;
}

static cv_path in_public(const cv_path *file) {
    cv_path word;
    assert_true(snprintf(word.text, sizeof word.text, "public:%s", file->text) < PATH_MAX);
    return word;
}

static void expect_uncovered(cv_id_text job, const char *why) {
    cv_expect_awaiting(job, "p0");
    cv_expect_part(CV_AS("op0", "show", job.text).output, why);
}

static void any_protocol_runs_each_lane(void **state) {
    (void)state;
    cv_expect_part(CV_AS("analyst", "run", PRODUCT, SMALL, rows[2].text, "--lanes", "1").output,
                   BY_SMALL);
    cv_said said = CV_AS("analyst", "run", PRODUCT, rows[2].text, in_public(&rows[2]).text,
                         "--lanes", "1,0", "--protocol", "plain");
    cv_expect_part(said.output, "[[1, 4, 9],\n [16, 25, 36]]");
}

static void mistakes_are_explained(void **state) {
    (void)state;
#define MISUSED(part, ...) CV_MISUSED("analyst", part, "run", PRODUCT, __VA_ARGS__)
    MISUSED("or name this argument in --lanes", SMALL, rows[2].text);
    MISUSED("it needs one more axis", SMALL, SMALL, "--lanes", "0");
    MISUSED("it has 3 lanes, and an earlier input has 2", rows[2].text, rows[3].text, "--lanes",
            "0,1");
    MISUSED("it has 0 lanes", SMALL, rows[0].text, "--lanes", "1");
    MISUSED("--lanes: argument 2: the program takes 2", SMALL, SMALL, "--lanes", "2");
    MISUSED("argument 1 is named twice", SMALL, rows[2].text, "--lanes", "1,1");
    MISUSED("and not '-1'", SMALL, SMALL, "--lanes", "-1");
    MISUSED("no stored value @absent", SMALL, "@absent", "--lanes", "1");
    CV_AS("analyst", "put", "three", rows[3].text);
    MISUSED("tensor<3x3xi32>", rows[2].text, "@three", "--lanes", "0,1");
}

static void each_lane_spends_a_use(void **state) {
    (void)state;
    CV_AS("op0", "put", "model", SMALL);
    cv_id_text grant = GRANT("5", PRODUCT, "@model", "secret");
    cv_expect_part(CV_AS("analyst", "run", PRODUCT, "@model", rows[3].text, "--lanes", "1").output,
                   "[7, 16, 27]");
    cv_expect_part(CV_AS("op2", "grants").output, "  2 of 5  ");
    cv_id_text greedy = SUBMIT(PRODUCT, "@model", rows[3].text, "--lanes", "1");
    expect_uncovered(greedy, "is short of a use for each lane");
    cv_expect_part(CV_AS("analyst", "run", PRODUCT, "@model", rows[2].text, "--lanes", "1").output,
                   BY_SMALL);
    cv_expect_part(CV_AS("op2", "show", grant.text).output, "used up");

    cv_said said = CV_AS("op0", "show", greedy.text, "--program");
    cv_expect_part(said.output, "asks to run a program 3 times");
    cv_expect_part(said.output, "It has lanes: each run gets one entry");
    cv_expect_part(said.output, "It reveals as much as 3 separate jobs would");
    GRANT("3", "--like", greedy.text);
    cv_expect_part(CV_AS("analyst", "wait", greedy.text).output, "[7, 16, 27]");

    said = CV_AS("op0", "audit", "--json");
    cv_expect_part(said.output, "in 3 lanes, once for each entry of input 1, on @model");
    cv_expect_part(said.output, "spends one use for each of its 2 lanes: uses 4 to 5 of 5");
}

static void uses_that_another_job_took_are_missed(void **state) {
    (void)state;
    cv_path first =
        cv_folder_write(&cv_here.trial.folder, "first.mlir",
                        "func.func @main(%x: tensor<3xi32>, %y: tensor<3xi32>, %z: tensor<3xi32>) "
                        "-> tensor<3xi32> { return %x : tensor<3xi32> }");
    CV_AS("op0", "put", "ours", SMALL);
    CV_AS("op1", "put", "theirs", SMALL);
    GRANT("3", first.text, "@ours", "@theirs", "secret");
    cv_id_text job = SUBMIT(first.text, "@ours", "@theirs", rows[3].text, "--lanes", "2");
    cv_expect_awaiting(job, "p1");
    cv_id_text other = SUBMIT(first.text, "@ours", "@theirs", SMALL);
    CV_AS("op1", "approve", other.text);
    CV_AS("analyst", "wait", other.text);
    cv_expect_awaiting(job, "p0 and p1");
}

static void a_pinned_input_has_no_lanes(void **state) {
    (void)state;
    CV_AS("op0", "put", "pinned", SMALL);
    GRANT("9", PRODUCT, "@pinned", in_public(&cv_here.small).text);

    /* One lane of [1, 2, 3] has the very digest that the grant names. */
    cv_id_text job = SUBMIT(PRODUCT, "@pinned", in_public(&rows[1]).text, "--lanes", "1");
    expect_uncovered(job, "is for lanes only of inputs");
    CV_MISUSED("op0", "has lanes in input 1", "grant", "--like", job.text, "--uses", "1",
               "--expires", "1d");
}

static void a_stored_input_has_lanes_by_approval_and_so_has_a_stored_result(void **state) {
    (void)state;
    CV_AS("op0", "put", "moving", SMALL);
    GRANT("9", PRODUCT, "@moving:latest", "secret", "--store", "kept");
    CV_AS("op0", "put", "moving", rows[2].text);
    cv_id_text job = SUBMIT(PRODUCT, "@moving", SMALL, "--lanes", "0", "--store", "kept");
    expect_uncovered(job, "is for lanes only of inputs");

    /* Its lanes are counted in a value that is only promised. */
    cv_id_text next = SUBMIT(cv_here.total.text, "@kept", "--lanes", "0", "--after", job.text);
    CV_AS("op0", "approve", next.text);
    cv_expect_part(CV_AS("analyst", "wait", next.text).output, "[14, 32]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_protocol_runs_each_lane),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(each_lane_spends_a_use),
        cmocka_unit_test(uses_that_another_job_took_are_missed),
        cmocka_unit_test(a_pinned_input_has_no_lanes),
        cmocka_unit_test(a_stored_input_has_lanes_by_approval_and_so_has_a_stored_result),
    };
    return cmocka_run_group_tests(tests, set_up, cv_consortium_tear_down);
}
