/* The label of daemon/store/archive.h: a line for each field, its name, a space and its value. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "crypto/seal.h"
#include "daemon/store/archive.h"

#define TITLE "covey-backup "
#define FORMAT "1"

enum { LABEL_SIZE = 1024, FIELD_SIZE = 256 };

typedef struct label_text {
    char text[LABEL_SIZE];
} label_text;

/* The last line is a keyed hash of those before it. */
static label_text text_of(const cv_store_owner *owner, const cv_label *label) {
    label_text out;
    char digits[2 * CV_DIGEST_SIZE + 1];
    cv_id key_id = cv_seal_key_id(owner->key);
    cv_digest_text(&label->catalogue, digits);
    size_t size =
        (size_t)snprintf(out.text, LABEL_SIZE,
                         TITLE FORMAT "\nparty %.255s\nkey-id %s\ntime %" PRIu64 "\ncatalogue %s\n",
                         owner->party, cv_id_name(&key_id).text, label->time, digits);
    cv_hash hash;
    cv_hash_start(&hash, "covey backup label v1");
    cv_hash_add(&hash, owner->key->bytes, CV_DIGEST_SIZE);
    cv_hash_add(&hash, out.text, size);
    cv_digest check = cv_hash_finish(&hash);
    cv_digest_text(&check, digits);
    (void)snprintf(out.text + size, LABEL_SIZE - size, "check %s\n", digits);
    return out;
}

cv_status cv_label_write(const cv_store_owner *owner, const char *folder, const cv_label *label) {
    label_text made = text_of(owner, label);
    return cv_file_keep(folder, CV_BACKUP_NAME, made.text, strlen(made.text));
}

/* The rest of the line after `start`, or "". */
static const char *field(const char *text, const char *start, char out[FIELD_SIZE]) {
    const char *found = strstr(text, start);
    const char *value = found != NULL ? found + strlen(start) : "";
    (void)snprintf(out, FIELD_SIZE, "%.*s", (int)strcspn(value, "\n"), value);
    return out;
}

static cv_status check_owner(const cv_store_owner *owner, const char *folder, const char *text) {
    char value[FIELD_SIZE];
    CV_REQUIRE(strncmp(text, TITLE, strlen(TITLE)) == 0, CV_ERR_INPUT,
               "%s is not a backup of covey's", folder);
    CV_REQUIRE(strcmp(field(text, TITLE, value), FORMAT) == 0, CV_ERR_UNSUPPORTED,
               "%s is a backup of format %s, and this version of covey reads only format " FORMAT
               "; use the newer version that wrote it",
               folder, value);
    CV_REQUIRE(strcmp(field(text, "\nparty ", value), owner->party) == 0, CV_ERR_INPUT,
               "%s is a backup of party '%s', and the config is that of '%s'", folder, value,
               owner->party);
    cv_id key_id = cv_seal_key_id(owner->key);
    CV_REQUIRE(strcmp(field(text, "\nkey-id ", value), cv_id_name(&key_id).text) == 0, CV_ERR_INPUT,
               "%s was sealed with another storage key (%.12s) than the config names (%s); put "
               "that key back, since nothing else opens it",
               folder, value, cv_id_short(&key_id).text);
    return CV_OK;
}

/* A label is good if it is the very one that would be written for what it says. */
static cv_status parse(const cv_store_owner *owner, const char *folder, const cv_bytes *found,
                       cv_label *out) {
    char text[CV_MESSAGE_SIZE], value[FIELD_SIZE];
    cv_copy_printable(text, (const char *)found->data);
    CV_TRY(check_owner(owner, folder, text));
    *out = (cv_label){.time = strtoull(field(text, "\ntime ", value), NULL, 10)};
    field(text, "\ncatalogue ", value);
    bool has_hash = sodium_hex2bin(out->catalogue.bytes, CV_DIGEST_SIZE, value, strlen(value), NULL,
                                   NULL, NULL) == 0;
    label_text expected = text_of(owner, out);
    CV_REQUIRE(has_hash && found->size == strlen(expected.text) &&
                   sodium_memcmp(found->data, expected.text, found->size) == 0,
               CV_ERR_DAMAGED, "%s/" CV_BACKUP_NAME " is not what was written; use another backup",
               folder);
    return CV_OK;
}

cv_status cv_label_read(const cv_store_owner *owner, const char *folder, cv_label *out) {
    CV_REQUIRE(!cv_store_folder_has(folder, CV_UNFINISHED_NAME), CV_ERR_INPUT,
               "%s is a backup that was never finished; use another", folder);
    char path[PATH_MAX];
    CV_TRY(cv_file_join(path, folder, CV_BACKUP_NAME));
    cv_bytes found = {0};
    cv_status status =
        cv_annotate(cv_file_read(path, LABEL_SIZE, &found), "%s is not a whole backup", folder);
    if (status == CV_OK)
        status = parse(owner, folder, &found, out);
    cv_bytes_free(&found);
    return status;
}
