#include "net/proxy.h"

#include <ctype.h>
#include <sodium.h>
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
    (void)snprintf(bare, sizeof bare, "%.*s", (int)length, text);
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

cv_status cv_proxy_request(const cv_proxy *proxy, const cv_address *target, cv_bytes *out) {
    CV_TRY(cv_bytes_printf(out, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n", target->text, target->text));
    if (proxy->credentials[0] == '\0')
        return cv_bytes_printf(out, "\r\n");
    char encoded[2 * CV_PROXY_CREDENTIALS_SIZE];
    sodium_bin2base64(encoded, sizeof encoded, (const uint8_t *)proxy->credentials,
                      strlen(proxy->credentials), sodium_base64_VARIANT_ORIGINAL);
    cv_status status = cv_bytes_printf(out, "Proxy-Authorization: Basic %s\r\n\r\n", encoded);
    explicit_bzero(encoded, sizeof encoded);
    return status;
}

static const char *advice_for(const cv_proxy *proxy, unsigned long code) {
    if (code == 407)
        return proxy->credentials[0] != '\0' ? "check the proxy's user and password"
                                             : "give the proxy as http://user:password@host:port";
    return code >= 500 ? "check that its coveyd is running and that the proxy can reach it"
                       : "ask the proxy's operator to allow CONNECT to that host and port";
}

/* status-line = "HTTP/1." digit " " 3digit [ " " reason ] */
cv_status cv_proxy_check_answer(const cv_proxy *proxy, const cv_address *target, const char *head) {
    static const char start[] = "HTTP/1.";
    const char *digits = head + strcspn(head, " ");
    CV_REQUIRE(strncmp(head, start, strlen(start)) == 0 && *digits == ' ' &&
                   strspn(digits + 1, "0123456789") == 3,
               CV_ERR_IO, "the proxy %s does not answer in HTTP; check its address",
               proxy->address.text);
    unsigned long code = strtoul(digits, NULL, 10);
    if (code / 100 == 2)
        return CV_OK;
    char line[80] = "";
    for (size_t i = 0; i + 1 < sizeof line && isprint((unsigned char)digits[1 + i]); i++)
        line[i] = digits[1 + i];
    return CV_FAIL(CV_ERR_IO, "the proxy %s answered \"%s\" to CONNECT %s; %s", proxy->address.text,
                   line, target->text, advice_for(proxy, code));
}
