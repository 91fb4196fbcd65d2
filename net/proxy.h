/* An HTTP proxy that connections leave through, by CONNECT. Any thread may call. */
#ifndef CV_NET_PROXY_H
#define CV_NET_PROXY_H

#include "base/bytes.h"
#include "net/address.h"

enum { CV_PROXY_CREDENTIALS_SIZE = 512 };

/* A plain value. A zeroed one is no proxy. */
typedef struct cv_proxy {
    cv_address address;
    char credentials[CV_PROXY_CREDENTIALS_SIZE]; /* secret: "user:password", or empty */
} cv_proxy;

/* Reads "[http://][user:password@]host:port", where the credentials may have %XX escapes. A failure
 * does not quote the text. */
cv_status cv_proxy_parse(const char *text, cv_proxy *out);

/* A client's proxy: the one in COVEY_PROXY, or none. */
cv_status cv_proxy_from_environment(cv_proxy *out);

/* Appends the request for a tunnel to `target`. It holds the credentials. */
cv_status cv_proxy_request(const cv_proxy *proxy, const cv_address *target, cv_bytes *out);

/* Whether the head of the proxy's answer grants the tunnel. The failure quotes its first line. */
cv_status cv_proxy_check_answer(const cv_proxy *proxy, const cv_address *target, const char *head);

static inline bool cv_proxy_is_set(const cv_proxy *proxy) {
    return proxy->address.port != 0;
}

#endif
