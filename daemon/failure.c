#include "daemon/failure.h"

#define CODE(name) [CV_ERR_##name] = COVEY__V1__FAILURE__CODE__CODE_##name

static const Covey__V1__Failure__Code codes[] = {
    CODE(INPUT),  CODE(UNSUPPORTED), CODE(LIMIT),    CODE(MEMORY),  CODE(IO),
    CODE(DENIED), CODE(PEER),        CODE(RANGE),    CODE(PRIVATE), CODE(CANCELLED),
    CODE(STALE),  CODE(DAMAGED),     CODE(INTERNAL),
};
_Static_assert(CV_COUNT(codes) == CV_ERR_INTERNAL + 1, "each status has a code");

cv_failure cv_failure_here(const cv_config *config, cv_status status) {
    cv_failure failure = {.party = config->party, .error.code = status};
    cv_copy_printable(failure.error.message, cv_message());
    return failure;
}

Covey__V1__Failure cv_failure_encode(const cv_config *config, const cv_failure *failure) {
    Covey__V1__Failure out = COVEY__V1__FAILURE__INIT;
    out.code = codes[failure->error.code];
    out.party = (char *)cv_party_name(config, failure->party);
    out.message = (char *)failure->error.message;
    return out;
}

cv_status cv_failure_decode(const cv_config *config, const Covey__V1__Failure *in,
                            cv_failure *out) {
    out->error.code = CV_ERR_PEER;
    for (size_t status = CV_ERR_INPUT; status < CV_COUNT(codes); status++)
        if (codes[status] == in->code)
            out->error.code = (cv_status)status;
    cv_copy_printable(out->error.message, in->message);
    return cv_cluster_party_named(&config->cluster, in->party, &out->party);
}
