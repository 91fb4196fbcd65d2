#include "client/founding.h"

#include <stdio.h>

#include "base/file.h"
#include "crypto/random.h"

static cv_status write_config(const cv_founding *founding, unsigned party, const char *name) {
    cv_bytes text = {0};
    cv_status status = cv_bytes_printf(
        &text,
        "# The daemon of one party of a trial cluster. Relative paths start at this folder.\n"
        "party: %s\n"
        "cluster: %s\n"
        "identity: %s\n"
        "log_level: %s\n",
        name, founding->cluster + founding->folder_length,
        founding->parties[party].identity + founding->folder_length, founding->log_level);
    if (status == CV_OK)
        status = cv_file_write(founding->parties[party].config, text.data, text.size, 0666);
    cv_bytes_free(&text);
    return status;
}

static cv_status add_party(const cv_founding *founding, unsigned party, cv_identity *identity,
                           cv_cluster *cluster) {
    char name[16];
    char address[32];
    (void)snprintf(name, sizeof name, "p%u", party);
    (void)snprintf(address, sizeof address, "127.0.0.1:%u", founding->parties[party].port);
    CV_TRY(cv_identity_generate(name, identity));
    CV_TRY(cv_cluster_add_party(cluster, name, address, &identity->certificate));
    CV_TRY(cv_identity_save(identity, founding->parties[party].identity));
    return write_config(founding, party, name);
}

cv_status cv_found_cluster(const cv_founding *founding, cv_cluster *out_cluster,
                           cv_identity *out_client) {
    CV_TRY(cv_crypto_init());
    for (unsigned party = 0; party < CV_LOCAL_PARTIES; party++) {
        cv_identity identity = {0};
        cv_status status = add_party(founding, party, &identity, out_cluster);
        cv_identity_free(&identity);
        CV_TRY(status);
    }
    CV_TRY(cv_identity_generate("analyst", out_client));
    CV_TRY(cv_cluster_add_client(out_cluster, "analyst", &out_client->certificate));
    return cv_cluster_save(out_cluster, founding->cluster);
}
