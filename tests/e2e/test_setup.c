/* The commands that set real sites up: init --site, keygen and cluster. No daemon runs. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crypto/random.h"
#include "daemon/config.h"
#include "tests/support/public.h"

#define COVEY(...) CV_WORDS(covey, __VA_ARGS__)
#define SITE(folder, ...) COVEY("init", "--site", folder, __VA_ARGS__)
#define CLUSTER(action, ...) COVEY("cluster", action, __VA_ARGS__)
#define PARTIES "helper/p0.entry", "clinic/p1.entry", "lab/p2.entry"
#define CLIENTS "steward.entry", "deputy.entry", "analyst.entry"

static char covey[PATH_MAX];
static cv_path folder;

/* What a program that succeeds prints, or the start of a file. */
typedef struct text {
    char at[8192];
} text;

static text run(const char *const *words) {
    cv_process process = {0};
    text out;
    if (cv_process_run(&process, words) != 0)
        cv_test_fail("%s %s failed:\n%s", words[0], words[1], cv_process_errors(&process));
    (void)snprintf(out.at, sizeof out.at, "%s", cv_process_output(&process));
    cv_process_free(&process);
    return out;
}

static text file_text(const char *path) {
    return run(CV_WORDS("cat", path));
}

static text digest_after(const char *const *words) {
    text out = run(words);
    const char *line = strstr(out.at, "Digest: ");
    assert_non_null(line);
    memmove(out.at, line, strlen(line) + 1);
    return out;
}

static void expect_private(const char *path) {
    struct stat found;
    assert_int_equal(stat(path, &found), 0);
    assert_int_equal(found.st_mode & 0077, 0);
}

static int make_sites(void **state) {
    folder = cv_folder_new();
    assert_int_equal(chdir(folder.text), 0);
    run(SITE("helper", "--name", "p0", "--address", "127.0.0.1:7100"));
    run(SITE("clinic", "--name", "p1", "--organisation", "clinic", "--address", "127.0.0.2:7100",
             "--listen", "[::1]:7200", "--approver", "steward", "--approver=deputy", "--data",
             "/a \"folder\": #\\"));
    run(SITE("lab", "--name", "p2", "--outbound-only", "--proxy", "user:word@127.0.0.1:3128"));
    run(COVEY("keygen", "--client", "steward", "--organisation", "clinic"));
    run(COVEY("keygen", "--client", "deputy", "--organisation", "clinic", "--out", "deputy.key"));
    run(COVEY("keygen", "--client", "analyst"));
    run(CLUSTER("create", "cluster.yaml", CLIENTS, PARTIES));
    (void)state;
    return 0;
}

static int remove_sites(void **state) {
    assert_int_equal(chdir("/"), 0);
    cv_folder_remove(&folder);
    (void)state;
    return 0;
}

static void the_sites_configs_load(void **state) {
    cv_config clinic, lab;
    run(CV_WORDS("cp", "cluster.yaml", "clinic"));
    run(CV_WORDS("cp", "cluster.yaml", "lab"));
    assert_ok(cv_config_load("clinic/coveyd.yaml", &clinic));
    assert_ok(cv_config_load("lab/coveyd.yaml", &lab));
    assert_false(clinic.cluster.is_trial);
    assert_int_equal(clinic.party, 1);
    assert_string_equal(clinic.cluster.parties[1].organisation, "clinic");
    assert_string_equal(clinic.listen.text, "[::1]:7200");
    assert_string_equal(clinic.data, "/a \"folder\": #\\");
    assert_int_equal(clinic.approvers.count, 2);
    assert_false(lab.listens);
    assert_string_equal(lab.data, "lab/data");
    assert_string_equal(lab.proxy.credentials, "user:word");
    assert_false(cv_digest_equal(&clinic.storage_key, &lab.storage_key));
    cv_config_free(&clinic);
    cv_config_free(&lab);
    (void)state;
}

static void only_the_entry_is_printed(void **state) {
    text site = run(SITE("new/site", "--name", "p3", "--outbound-only"));
    text person = run(COVEY("keygen", "--client", "auditor"));
    assert_string_equal(site.at, file_text("new/site/p3.entry").at);
    assert_string_equal(person.at, file_text("auditor.entry").at);
    assert_contains(person.at, "BEGIN CERTIFICATE");
    assert_null(strstr(site.at, "PRIVATE"));
    assert_null(strstr(person.at, "PRIVATE"));
    expect_private("new/site/party.key");
    expect_private("new/site/storage.key");
    expect_private("auditor.pem");
    run(CV_WORDS("sh", "-c", "\"$0\" keygen --client guest >guest.entry", covey));
    run(CLUSTER("add", "cluster.yaml", "guest.entry"));
    (void)state;
}

static void nothing_is_overwritten(void **state) {
    text key = file_text("lab/storage.key"), identity = file_text("analyst.pem");
    assert_int_equal(unlink("lab/coveyd.yaml") | unlink("lab/party.key"), 0);
    cv_expect_exit(2, "storage.key exists", SITE("lab", "--name", "p2", "--outbound-only"));
    assert_int_equal(access("lab/party.key", F_OK), -1);
    cv_expect_exit(2, "analyst.pem exists", COVEY("keygen", "--client", "analyst"));
    cv_expect_exit(2, "deputy.entry exists", COVEY("keygen", "--client", "deputy"));
    cv_expect_exit(2, "cluster.yaml exists", CLUSTER("create", "cluster.yaml", PARTIES));
    assert_string_equal(file_text("lab/storage.key").at, key.at);
    assert_string_equal(file_text("analyst.pem").at, identity.at);
    (void)state;
}

static void a_bad_site_leaves_nothing(void **state) {
#define BAD(cause, ...) cv_expect_exit(2, cause, SITE("bad/site", __VA_ARGS__))
#define OUTBOUND "--name", "p3", "--outbound-only"
    BAD("--name NAME", "--outbound-only");
    BAD("either --address", "--name", "p3");
    BAD("either --address", OUTBOUND, "--address", "127.0.0.1:1");
    BAD("is no name", "--name", "../p3", "--outbound-only");
    BAD("is no name", OUTBOUND, "--organisation", "two words");
    BAD("give that one to --listen", "--name", "p3", "--address", "0.0.0.0:7100");
    BAD("--listen: ", OUTBOUND, "--listen", "7100");
    BAD("--proxy: ", OUTBOUND, "--proxy", "nowhere");
    BAD("--approver: ", OUTBOUND, "--approver", "a,b");
    BAD("--approver needs a value", OUTBOUND, "--approver");
    BAD("named twice", OUTBOUND, "--approver", "a", "--approver", "a");
    BAD("the party's name", OUTBOUND, "--approver", "p3");
    BAD("whole path", OUTBOUND, "--data", "memory");
    BAD("control character", OUTBOUND, "--data", "/a\nhook: [b]");
    BAD("unexpected 'more'", OUTBOUND, "more");
    assert_int_equal(access("bad", F_OK), -1);
    (void)state;
}

static void keygen_refuses_bad_words(void **state) {
#define NEXT(name) "keygen", "--next", name, "--cluster", "cluster.yaml", "--out", "next.key"
    cv_expect_exit(2, "either --client", COVEY("keygen"));
    cv_expect_exit(2, "either --client", COVEY(NEXT("p1"), "--client", "guest"));
    cv_expect_exit(2, "is no name", COVEY("keygen", "--client", "../guest"));
    cv_expect_exit(2, "needs --cluster", COVEY("keygen", "--next", "p1"));
    cv_expect_exit(2, "is called p7", COVEY(NEXT("p7")));
    cv_expect_exit(2, ".entry", COVEY("keygen", "--client", "guest", "--out", "guest.entry"));
    cv_expect_exit(2, "cannot write", COVEY("keygen", "--client", "guest", "--out", "no/where"));
    (void)state;
}

static void a_bad_cluster_is_not_written(void **state) {
#define CREATE(cause, ...) cv_expect_exit(2, cause, CLUSTER("create", "bad.yaml", __VA_ARGS__))
    run(SITE("twin", "--name", "p3", "--organisation", "Clinic", "--address", "127.0.0.3:7100"));
    run(COVEY("keygen", "--client", "stray", "--organisation", "clinik"));
    CREATE("these name 1", "helper/p0.entry", "analyst.entry");
    CREATE("used twice", PARTIES, "clinic/p1.entry");
    CREATE("could read everything", "helper/p0.entry", "clinic/p1.entry", "twin/p3.entry");
    CREATE("runs no party", PARTIES, "stray.entry");
    CREATE("name a .entry file", PARTIES, "analyst.pem");
    CREATE("one party or one client", "cluster.yaml");
    assert_int_equal(access("bad.yaml", F_OK), -1);
    cv_expect_exit(2, "say what to do", COVEY("cluster"));
    cv_expect_exit(2, "remove FILE CLIENT", CLUSTER("remove", "cluster.yaml"));
    (void)state;
}

static void a_bad_change_changes_nothing(void **state) {
    text before = file_text("cluster.yaml");
    run(SITE("more", "--name", "p3", "--address", "127.0.0.3:7100"));
    run(COVEY("keygen", "--client", "guest"));
    run(COVEY("keygen", "--client", "analyst", "--out", "other.pem"));
    cv_expect_exit(2, "another key", CLUSTER("add", "cluster.yaml", "guest.entry", "other.entry"));
    cv_expect_exit(2, "a new party", CLUSTER("add", "cluster.yaml", "more/p3.entry"));
    cv_expect_exit(2, "is a party", CLUSTER("remove", "cluster.yaml", "p1"));
    cv_expect_exit(2, "is called guest", CLUSTER("remove", "cluster.yaml", "guest"));
    cv_expect_exit(2, "no next key", CLUSTER("retire", "cluster.yaml", "p1"));
    cv_expect_exit(2, "outbound-only", CLUSTER("via", "cluster.yaml", "p2"));
    cv_expect_exit(2, "same address", CLUSTER("via", "cluster.yaml", "p2", "127.0.0.1:7100"));
    assert_string_equal(file_text("cluster.yaml").at, before.at);
    (void)state;
}

static void the_digest_covers_keys_and_people_but_no_address(void **state) {
    text agreed = digest_after(CLUSTER("show", "cluster.yaml"));
    assert_string_equal(digest_after(CLUSTER("via", "cluster.yaml", "p2", "127.0.0.9:1")).at,
                        agreed.at);
    assert_contains(file_text("cluster.yaml").at, "via: p2");
    assert_string_not_equal(digest_after(CLUSTER("remove", "cluster.yaml", "steward")).at,
                            agreed.at);
    assert_string_equal(digest_after(CLUSTER("add", "cluster.yaml", CLIENTS)).at, agreed.at);

    run(SITE("fake", "--name", "p2", "--outbound-only"));
    run(CLUSTER("create", "fake.yaml", CLIENTS, "helper/p0.entry", "clinic/p1.entry",
                "fake/p2.entry"));
    run(CLUSTER("create", "order.yaml", CLIENTS, "helper/p0.entry", "lab/p2.entry",
                "clinic/p1.entry"));
    assert_string_not_equal(digest_after(CLUSTER("show", "fake.yaml")).at, agreed.at);
    assert_string_not_equal(digest_after(CLUSTER("show", "order.yaml")).at, agreed.at);
    (void)state;
}

static bool is_admitted(const char *key) {
    cv_cluster cluster;
    cv_identity identity;
    assert_ok(cv_cluster_load("cluster.yaml", &cluster));
    assert_ok(cv_identity_load(key, &identity));
    const cv_digest *fingerprint = &identity.certificate.fingerprint;
    bool is_found = cv_member_find(cluster.parties, cluster.party_count, fingerprint) != NULL ||
                    cv_member_find(cluster.clients, cluster.client_count, fingerprint) != NULL;
    cv_identity_free(&identity);
    cv_cluster_free(&cluster);
    return is_found;
}

static void rotate(const char *name, const char *old_key) {
    run(COVEY(NEXT(name)));
    run(COVEY(NEXT(name), "--out", "rival.key"));
    assert_false(is_admitted("next.key"));
    assert_contains(run(CLUSTER("add", "cluster.yaml", "next.entry")).at, "next key");
    assert_true(is_admitted(old_key) && is_admitted("next.key"));
    cv_expect_exit(2, "another next key", CLUSTER("add", "cluster.yaml", "rival.entry"));
    cv_expect_exit(2, "next key already", COVEY(NEXT(name), "--out", "third.key"));
    run(CLUSTER("retire", "cluster.yaml", name));
    assert_true(!is_admitted(old_key) && is_admitted("next.key"));
    run(CV_WORDS("rm", "next.key", "next.entry", "rival.key", "rival.entry"));
}

static void both_keys_are_good_until_the_old_one_retires(void **state) {
    rotate("p1", "clinic/party.key");
    rotate("steward", "steward.pem");
    (void)state;
}

#define WITH_SITES(test) cmocka_unit_test_setup_teardown(test, make_sites, remove_sites)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SITES(the_sites_configs_load),
        WITH_SITES(only_the_entry_is_printed),
        WITH_SITES(nothing_is_overwritten),
        WITH_SITES(a_bad_site_leaves_nothing),
        WITH_SITES(keygen_refuses_bad_words),
        WITH_SITES(a_bad_cluster_is_not_written),
        WITH_SITES(a_bad_change_changes_nothing),
        WITH_SITES(the_digest_covers_keys_and_people_but_no_address),
        WITH_SITES(both_keys_are_good_until_the_old_one_retires),
    };
    if (realpath(CV_COVEY, covey) == NULL || cv_crypto_init() != CV_OK)
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
