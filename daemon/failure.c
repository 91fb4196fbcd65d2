#include "daemon/failure.h"

#include <string.h>

#define CODE(name) [CV_ERR_##name] = COVEY__V1__FAILURE__CODE__CODE_##name

static const Covey__V1__Failure__Code codes[] = {
    CODE(INPUT), CODE(UNSUPPORTED), CODE(LIMIT),   CODE(MEMORY),    CODE(IO),       CODE(DENIED),
    CODE(PEER),  CODE(RANGE),       CODE(PRIVATE), CODE(CANCELLED), CODE(INTERNAL),
};
_Static_assert(CV_COUNT(codes) == CV_ERR_INTERNAL + 1, "each status has a code");

/* The length of the printable character at `text`, or 0. */
static size_t printable_length(const uint8_t *text) {
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return (text[0] >= ' ' && text[0] < 0x7f) || text[0] == '\n';
    size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    uint32_t point = text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= least[length] && point <= 0x10ffff && !is_surrogate ? length : 0;
}

void cv_copy_printable(char out[CV_MESSAGE_SIZE], const char *text) {
    size_t size = strnlen(text, CV_MESSAGE_SIZE - 1);
    memcpy(out, text, size);
    out[size] = 0;
    for (size_t at = 0; at < size;) {
        size_t length = printable_length((const uint8_t *)out + at);
        if (length == 0)
            out[at++] = '?';
        at += length;
    }
}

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
