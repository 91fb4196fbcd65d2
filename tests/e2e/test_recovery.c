/* Parties whose stores are damaged, or restored to an earlier day. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/plant.h"

#define EXPECT(plant, client, status, part, ...) \
    cv_plant_expect(plant, client, status, part, CV_WORDS(__VA_ARGS__))

static void run_store_command(cv_plant *plant, const char *command, unsigned party) {
    char name[32];
    (void)snprintf(name, sizeof name, "backup%u", party);
    cv_path config = cv_plant_config(plant, party), backup = cv_path_in(&plant->trial.folder, name);
    cv_expect_exit(0, "", CV_WORDS(CV_COVEY, command, "--config", config.text, backup.text));
}

/* The parties whose bits are set go back to their backups, which were made while they ran. */
static void restore_after_a_week(cv_plant *plant, unsigned parties) {
    const char *square = plant->square.text;
    cv_plant_start(plant);
    EXPECT(plant, "op1", 0, "", "put", "old", plant->three.text);
    EXPECT(plant, "op1", 0, "", "put", "replaced", plant->three.text);
    EXPECT(plant, "op1", 0, "", "put", "dropped", plant->three.text);
    EXPECT(plant, "op1", 0, "", "grant", square, "@old", "--to", "analyst", "--uses", "1",
           "--expires", "1h");
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        if (parties >> party & 1)
            run_store_command(plant, "backup", party);

    EXPECT(plant, "analyst", 0, "9", "run", square, "@old");
    EXPECT(plant, "op1", 0, "", "run", square, "@old", "--store", "replaced");
    EXPECT(plant, "op1", 0, "", "put", "new", plant->three.text);
    EXPECT(plant, "op1", 0, "", "drop", "dropped");
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++) {
        if (parties >> party & 1) {
            assert_int_equal(cv_trial_stop(&plant->trial, party, SIGTERM), 0);
            run_store_command(plant, "restore", party);
        }
    }
    cv_plant_start(plant);
}

static void expect_recovery(cv_plant *plant, unsigned parties) {
    restore_after_a_week(plant, parties);
    unsigned party = (unsigned)__builtin_ctz(parties);
    cv_process_await(&plant->trial.daemons[party], "stored @new, of which this party has no share",
                     1);
    EXPECT(plant, "op1", 0, "3", "get", "old");
    EXPECT(plant, "op1", 1, "no share of @new", "get", "new");
    EXPECT(plant, "op1", 1, "no share of @replaced", "get", "replaced");
    EXPECT(plant, "op1", 2, "there is no value", "get", "dropped");
    EXPECT(plant, "op1", 0, "old", "ls");
    const char *troubles = cv_process_errors(&plant->command);
    assert_contains(troubles, "@new");
    assert_contains(troubles, "@replaced");
    assert_null(strstr(troubles, "@old"));
    assert_true(cv_plant_metric(plant, party, "covey_values_in_trouble") == 2);

    EXPECT(plant, "op1", 0, "used up", "grants");
    EXPECT(plant, "analyst", 1, "awaits the consent of p1", "run", plant->square.text, "@old",
           "--timeout", "0");
    EXPECT(plant, "op1", 0, "", "put", "new", plant->three.text);
    EXPECT(plant, "op1", 0, "3", "get", "new");
    EXPECT(plant, "op1", 0, "is intact", "audit");
    char name[16];
    (void)snprintf(name, sizeof name, "p%u", party);
    EXPECT(plant, "op1", 0, "has caught up", "audit", "--party", name);
}

static void a_restored_party_catches_up_and_names_what_it_lacks(void **state) {
    expect_recovery(*state, 1 << 2);
}

static void a_restored_sequencer_takes_its_ledger_back(void **state) {
    expect_recovery(*state, 1 << 0);
}

static void one_party_that_was_not_restored_is_enough(void **state) {
    expect_recovery(*state, 1 << 0 | 1 << 1);
}

/* As when a virtual machine goes back to a snapshot, of which its daemon knows nothing. */
static void a_disk_that_was_put_back_catches_up_on_the_others_word(void **state) {
    cv_plant *plant = *state;
    cv_path data = cv_path_in(&plant->trial.folder, "p1.data"),
            snapshot = cv_path_in(&plant->trial.folder, "snapshot");
    cv_plant_start(plant);
    EXPECT(plant, "op1", 0, "", "put", "old", plant->three.text);
    assert_int_equal(cv_trial_stop(&plant->trial, 1, SIGTERM), 0);
    cv_expect_exit(0, "", CV_WORDS("cp", "-a", data.text, snapshot.text));
    cv_plant_start(plant);
    EXPECT(plant, "op1", 0, "", "put", "new", plant->three.text);
    assert_int_equal(cv_trial_stop(&plant->trial, 1, SIGTERM), 0);
    cv_folder_remove(&data);
    assert_int_equal(rename(snapshot.text, data.text), 0);
    cv_plant_start(plant);
    EXPECT(plant, "op1", 0, "3", "get", "old");
    EXPECT(plant, "op1", 1, "p1: this party has no share of @new", "get", "new");
}

static void a_party_with_another_clusters_ledger_is_named_and_not_merged(void **state) {
    cv_plant *plant = *state;
    cv_plant_start(plant);
    run_store_command(plant, "backup", 2);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++) {
        char name[32];
        (void)snprintf(name, sizeof name, "p%u.data", party);
        cv_path data = cv_path_in(&plant->trial.folder, name);
        assert_int_equal(cv_trial_stop(&plant->trial, party, SIGINT), 0);
        cv_folder_remove(&data);
    }
    cv_plant_start(plant);
    EXPECT(plant, "op1", 0, "", "put", "x", plant->three.text);
    assert_int_equal(cv_trial_stop(&plant->trial, 2, SIGINT), 0);
    run_store_command(plant, "restore", 2);
    cv_trial_start(&plant->trial, 2);
    cv_process_await(&plant->trial.daemons[0], "the ledger of p2 differs", 1);
    EXPECT(plant, "op1", 1, "ledger", "get", "x");
}

/* Flips the last bit of each sealed file. */
static void damage_files(const cv_plant *plant) {
    cv_path path = cv_path_in(&plant->trial.folder, "p1.data/sealed");
    DIR *folder = opendir(path.text);
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        int file = openat(dirfd(folder), entry->d_name, O_RDWR | O_CLOEXEC);
        if (file < 0)
            continue;
        uint8_t byte;
        off_t last = lseek(file, -1, SEEK_END);
        assert_int_equal(pread(file, &byte, 1, last), 1);
        byte ^= 1;
        assert_int_equal(pwrite(file, &byte, 1, last), 1);
        close(file);
    }
    closedir(folder);
}

static void a_damaged_share_is_reported_and_never_computed_on(void **state) {
    cv_plant *plant = *state;
    cv_plant_start(plant);
    EXPECT(plant, "analyst", 0, "", "put", "x", plant->three.text);
    run_store_command(plant, "backup", 1);
    damage_files(plant);
    EXPECT(plant, "analyst", 1, "p1: this party's share of @x is damaged", "run",
           plant->square.text, "@x", "--store", "y");
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        assert_true(cv_plant_metric(plant, party, "covey_sent_bytes_total") == 0);
    EXPECT(plant, "analyst", 0, "p1.data/sealed", "ls", "--json", "--party", "p1");
    EXPECT(plant, "analyst", 2, "there is no value", "get", "y");

    assert_int_equal(cv_trial_stop(&plant->trial, 1, SIGTERM), 0);
    run_store_command(plant, "restore", 1);
    cv_plant_start(plant);
    EXPECT(plant, "analyst", 0, "3", "get", "x");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(a_restored_party_catches_up_and_names_what_it_lacks),
        CV_PLANT_TEST(a_restored_sequencer_takes_its_ledger_back),
        CV_PLANT_TEST(one_party_that_was_not_restored_is_enough),
        CV_PLANT_TEST(a_disk_that_was_put_back_catches_up_on_the_others_word),
        CV_PLANT_TEST(a_party_with_another_clusters_ledger_is_named_and_not_merged),
        CV_PLANT_TEST(a_damaged_share_is_reported_and_never_computed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
