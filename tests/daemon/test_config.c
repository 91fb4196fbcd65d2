#include <stdio.h>

#include "base/file.h"
#include "crypto/random.h"
#include "daemon/config.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define REQUIRED "party: p1\ncluster: cluster.yaml\nidentity: p1.key\n"

static cv_path folder;

static void add_member(cv_cluster *cluster, const char *name, const char *key,
                       const char *address) {
    cv_identity identity;
    assert_ok(cv_identity_generate(name, &identity));
    assert_ok(cv_identity_save(&identity, cv_path_in(&folder, key).text));
    assert_ok(address != NULL ? cv_cluster_add_party(cluster, name, address, &identity.certificate)
                              : cv_cluster_add_client(cluster, name, &identity.certificate));
    cv_identity_free(&identity);
}

static int make_cluster(void **state) {
    (void)state;
    assert_ok(cv_crypto_init());
    folder = cv_folder_new();
    cv_cluster cluster = {0};
    add_member(&cluster, "p0", "p0.key", "127.0.0.1:7100");
    add_member(&cluster, "p1", "p1.key", "127.0.0.1:7101");
    add_member(&cluster, "p2", "p2.key", "127.0.0.1:7102");
    add_member(&cluster, "analyst", "analyst.pem", NULL);
    assert_ok(cv_cluster_save(&cluster, cv_path_in(&folder, "cluster.yaml").text));
    cv_cluster_free(&cluster);
    return 0;
}

static int remove_cluster(void **state) {
    (void)state;
    cv_folder_remove(&folder);
    return 0;
}

static cv_status load(const char *text, cv_config *out) {
    return cv_config_load(cv_folder_write(&folder, "site.yaml", text).text, out);
}

static void load_sample(unsigned party, cv_config *out) {
    char path[32];
    (void)snprintf(path, sizeof path, "configs/p%u.yaml", party);
    cv_bytes text = {0};
    assert_ok(cv_file_read(path, 1 << 16, &text));
    assert_ok(load((const char *)text.data, out));
    cv_bytes_free(&text);
}

static void the_samples_load_and_show_the_defaults(void **state) {
    (void)state;
    cv_config samples[3];
    for (unsigned party = 0; party < CV_COUNT(samples); party++) {
        load_sample(party, &samples[party]);
        assert_int_equal(samples[party].party, party);
        assert_int_equal(samples[party].listen.port, 7100 + party);
    }
    const cv_config *full = &samples[0], *bare = &samples[1];
    assert_int_equal(full->log_level, bare->log_level);
    assert_int_equal(full->limits.jobs, bare->limits.jobs);
    assert_int_equal(full->limits.input_bytes, bare->limits.input_bytes);
    assert_int_equal(full->limits.graph_bytes, bare->limits.graph_bytes);
    assert_int_equal(full->limits.kept_bytes, bare->limits.kept_bytes);
    assert_memory_equal(&full->timeouts, &bare->timeouts, sizeof full->timeouts);
    for (unsigned party = 0; party < CV_COUNT(samples); party++)
        cv_config_free(&samples[party]);
}

static void every_key_is_read(void **state) {
    (void)state;
    cv_config config;
    assert_ok(load(REQUIRED "listen: '[::1]:9'\nworkers: 7\nlog_level: debug\n"
                            "limits: {jobs: 2, input_bytes: 5GiB, graph_bytes: 3 MiB,\n"
                            "  window_bytes: 4KiB, concurrency: 5, tiles: 6, kept_bytes: 11}\n"
                            "timeouts: {link: 12, request: 13, idle: 14}\n",
                   &config));
    assert_string_equal(config.listen.host, "::1");
    assert_int_equal(config.workers, 7);
    assert_int_equal(config.log_level, CV_LOG_DEBUG);
    assert_int_equal(config.limits.jobs, 2);
    assert_int_equal(config.limits.input_bytes, 5368709120);
    assert_int_equal(config.limits.graph_bytes, 3145728);
    assert_int_equal(config.limits.job.window, 4096);
    assert_int_equal(config.limits.job.concurrency, 5);
    assert_int_equal(config.limits.job.tiles, 6);
    assert_int_equal(config.limits.kept_bytes, 11);
    assert_memory_equal(&config.timeouts, ((unsigned[]){12, 13, 14}), sizeof config.timeouts);
    cv_config_free(&config);
}

static void each_fault_has_its_place_and_cause(void **state) {
    (void)state;
    static const struct {
        const char *text, *place, *cause;
    } faults[] = {
        {"", "site.yaml", ""},
        {"- p1\n", "site.yaml:1", ""},
        {"party: p1\ncluster: cluster.yaml\n", "site.yaml:1", "identity"},
        {REQUIRED "worker: 3\n", "site.yaml:4", "worker"},
        {REQUIRED "party: p2\n", "site.yaml:4", "party"},
        {REQUIRED "workers: 0\n", "site.yaml:4", "workers"},
        {REQUIRED "log_level: loud\n", "site.yaml:4", "unknown log level 'loud'"},
        {REQUIRED "listen: nowhere\n", "site.yaml:4", "nowhere"},
        {REQUIRED "limits:\n  job: 1\n", "site.yaml:5", "job"},
        {REQUIRED "limits:\n  jobs: 1025\n", "site.yaml:5", "1024"},
        {REQUIRED "limits:\n  input_bytes: 4GB\n", "site.yaml:5", "'4GB' is not a size"},
        {REQUIRED "limits:\n  input_bytes: -1\n", "site.yaml:5", "'-1' is not a size"},
        {REQUIRED "limits:\n  input_bytes: KiB\n", "site.yaml:5", "'KiB' is not a size"},
        {REQUIRED "limits:\n  kept_bytes: 17179869184GiB\n", "site.yaml:5", "too large"},
        {REQUIRED "limits:\n  window_bytes: 0\n", "site.yaml:5", "too small"},
        {REQUIRED "timeouts:\n  idle: never\n", "site.yaml:5", "idle"},
        {"party: p7\ncluster: cluster.yaml\nidentity: p1.key\n", "site.yaml:1", "p7"},
        {"party: p1\ncluster: absent.yaml\nidentity: p1.key\n", "site.yaml:2", "absent.yaml"},
        {"party: p1\ncluster: cluster.yaml\nidentity: absent.key\n", "site.yaml:3", "absent.key"},
        {"party: p1\ncluster: cluster.yaml\nidentity: p0.key\n", "site.yaml:3", "pins for p1"},
    };
    for (size_t k = 0; k < CV_COUNT(faults); k++) {
        cv_config config;
        assert_int_not_equal(load(faults[k].text, &config), CV_OK);
        assert_contains(cv_message(), faults[k].place);
        assert_contains(cv_message(), faults[k].cause);
        assert_null(config.cluster.parties);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_load_and_show_the_defaults),
        cmocka_unit_test(every_key_is_read),
        cmocka_unit_test(each_fault_has_its_place_and_cause),
    };
    return cmocka_run_group_tests(tests, make_cluster, remove_cluster);
}
