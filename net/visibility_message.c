#include "net/visibility_message.h"

#include <string.h>

#include "proto/message.h"

cv_status cv_visibility_message(const cv_cluster *cluster, cv_visibility visibility,
                                cv_arena *arena, Covey__V1__Visibility **out) {
    CV_TRY(cv_message_new(&covey__v1__visibility__descriptor, arena, out));
    if (!cv_is_private(visibility)) {
        (*out)->kind = visibility == CV_PUBLIC ? COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC
                                               : COVEY__V1__VISIBILITY__KIND__KIND_SECRET;
        return CV_OK;
    }
    const char *name = cluster->parties[visibility].name;
    (*out)->kind = COVEY__V1__VISIBILITY__KIND__KIND_PRIVATE;
    (*out)->party = cv_arena_string(arena, name, strlen(name));
    CV_REQUIRE_MEMORY((*out)->party);
    return CV_OK;
}

cv_status cv_visibility_read(const cv_cluster *cluster, const Covey__V1__Visibility *in,
                             cv_visibility *out) {
    CV_REQUIRE(in != NULL, CV_ERR_INPUT, "it has no visibility");
    if (in->kind == COVEY__V1__VISIBILITY__KIND__KIND_PRIVATE) {
        unsigned party;
        CV_TRY(cv_cluster_party_named(cluster, in->party, &party));
        *out = (cv_visibility)party;
        return CV_OK;
    }
    bool is_public = in->kind == COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC;
    CV_REQUIRE(is_public || in->kind == COVEY__V1__VISIBILITY__KIND__KIND_SECRET, CV_ERR_INPUT,
               "its visibility must be public, private or secret");
    CV_REQUIRE(in->party[0] == 0, CV_ERR_INPUT, "it names a party, but is not private");
    *out = is_public ? CV_PUBLIC : CV_SECRET;
    return CV_OK;
}
