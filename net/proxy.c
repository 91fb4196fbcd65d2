#include "net/proxy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool parse_credentials(const char *text, const char *end, char *out) {
    for (size_t size = 0; text < end; size++) {
        char next = *text++;
        if (next == '%') {
            if (end - text < 2 || !isxdigit((unsigned char)text[0]) ||
                !isxdigit((unsigned char)text[1]))
                return false;
            next = (char)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
            text += 2;
        }
        if (next == '\0' || size + 1 == CV_PROXY_CREDENTIALS_SIZE)
            return false;
        out[size] = next;
    }
    return strchr(out, ':') != NULL;
}

static bool parse_address(const char *text, cv_address *out) {
    char bare[sizeof out->text] = "";
    size_t length = strlen(text);
    length -= length > 0 && text[length - 1] == '/';
    if (length >= sizeof bare)
        return false;
    memcpy(bare, text, length);
    return cv_address_parse(bare, out) == CV_OK;
}

cv_status cv_proxy_parse(const char *text, cv_proxy *out) {
    *out = (cv_proxy){0};
    static const char scheme[] = "http://";
    if (strncmp(text, scheme, strlen(scheme)) == 0)
        text += strlen(scheme);
    const char *at = strrchr(text, '@');
    if (strstr(text, "://") == NULL &&
        (at == NULL || parse_credentials(text, at, out->credentials)) &&
        parse_address(at != NULL ? at + 1 : text, &out->address))
        return CV_OK;
    explicit_bzero(out, sizeof *out);
    return CV_FAIL(CV_ERR_INPUT, "expected a proxy such as host:3128 or "
                                 "http://user:password@host:3128, with %%25 for a %% sign");
}

cv_status cv_proxy_from_environment(cv_proxy *out) {
    *out = (cv_proxy){0};
    const char *text = getenv("COVEY_PROXY");
    if (text == NULL || text[0] == '\0')
        return CV_OK;
    return cv_annotate(cv_proxy_parse(text, out), "COVEY_PROXY");
}
