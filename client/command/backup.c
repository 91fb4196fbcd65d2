/* covey backup and covey restore */
#include <stdio.h>

#include "base/clock.h"
#include "client/command/command.h"
#include "daemon/config.h"
#include "daemon/store/backup.h"

static const char backup_help[] =
    "Usage: covey backup --config FILE DIR\n"
    "\n"
    "Copies a party's catalogue and sealed files to DIR, which must be new or empty. Run it on\n"
    "the daemon's machine, as the daemon's user. The daemon may go on working meanwhile.\n"
    "\n"
    "The backup holds no key, and cannot be restored without the storage key. Keep a copy of\n"
    "that key apart from the backups.\n"
    "\n"
    "Options:\n"
    "  --config FILE  the daemon's config\n"
    "\n"
    "Example:\n"
    "  covey backup --config /etc/covey/p0.yaml /backups/covey-monday\n";

static const char restore_help[] =
    "Usage: covey restore --config FILE DIR\n"
    "\n"
    "Puts the backup in DIR into the party's data folder. Stop the daemon first, and run it as\n"
    "the daemon's user. It checks all of the backup before it changes anything, and moves aside\n"
    "what the data folder held.\n"
    "\n"
    "Once started, the daemon catches up from its peers' ledger. Values written since the backup\n"
    "are missing at this party, and `covey ls` names them. Spent grants stay spent.\n"
    "\n"
    "Options:\n"
    "  --config FILE  the daemon's config, with the storage key of the backup's time\n"
    "\n"
    "Example:\n"
    "  covey restore --config /etc/covey/p0.yaml /backups/covey-monday\n";

static void print_contents(const cv_backup_report *report) {
    (void)printf("It has the catalogue of %s and %zu sealed file%s of %zu bytes in all.\n",
                 cv_time_name(report->time).text, report->files, report->files == 1 ? "" : "s",
                 report->bytes);
    if (report->lacking > 0)
        (void)printf("It lacks %zu that were damaged, or erased while it was made.\n",
                     report->lacking);
}

static cv_status back_up(const cv_store_owner *owner, const char *folder) {
    cv_backup_report report;
    CV_TRY(cv_backup_make(owner, folder, &report));
    (void)printf("Wrote a backup of %s to %s.\n", owner->party, folder);
    print_contents(&report);
    (void)puts("It holds no key, and cannot be restored without the storage key. Keep a copy of\n"
               "that key apart from the backups.");
    return cv_annotate(cv_error_raise(&report.damage),
                       "the backup can be restored, but keep the older ones: %zu of the daemon's "
                       "files could not be copied, among them",
                       report.damaged);
}

static cv_status restore(const cv_store_owner *owner, const char *folder) {
    cv_backup_report report;
    CV_TRY(cv_backup_restore(owner, folder, &report));
    (void)printf("Restored the backup of %s from %s to %s.\n", owner->party, folder, owner->data);
    print_contents(&report);
    if (report.aside[0] != 0)
        (void)printf("What was there is now in %s.\nRemove that once all is well, since no drop "
                     "reaches it.\n",
                     report.aside);
    (void)puts(
        "Now start the daemon. It catches up from its peers' ledger, so spent grants stay\n"
        "spent. Values written since the backup are missing at this party: `covey ls` names\n"
        "them, and they must be put or computed again.");
    return CV_OK;
}

static cv_status with_store(const cv_command *command, cv_words words,
                            cv_status (*work)(const cv_store_owner *, const char *)) {
    const char *path = NULL;
    const cv_option options[] = {{"--config", .text = &path}};
    CV_TRY(cv_options_take(command, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(path != NULL, command, "name the daemon's config with --config");
    CV_REQUIRE_USAGE(words.count == 1 && words.at[0][0] != 0, command,
                     "name one folder for the backup");
    cv_config config;
    CV_TRY(cv_config_load(path, &config));
    const cv_store_owner owner = {cv_party_name(&config, config.party), config.data,
                                  &config.storage_key};
    cv_status status =
        config.data != NULL
            ? work(&owner, words.at[0])
            : CV_FAIL(CV_ERR_INPUT, "%s keeps its data in memory, and has no data folder", path);
    cv_config_free(&config);
    return status;
}

static cv_status backup_command(cv_words words) {
    return with_store(&cv_command_backup, words, back_up);
}

static cv_status restore_command(cv_words words) {
    return with_store(&cv_command_restore, words, restore);
}

const cv_command cv_command_backup = {"backup", "copy a party's store, while its daemon runs",
                                      backup_help, backup_command};
const cv_command cv_command_restore = {"restore", "put a backup in the place of a party's store",
                                       restore_help, restore_command};
