#include "net/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "net/handle.h"

static bool parse_port(const char *text, uint16_t *out) {
    unsigned long port = strtoul(text, NULL, 10);
    *out = (uint16_t)port;
    return text[strspn(text, "0123456789")] == '\0' && port >= 1 && port <= UINT16_MAX;
}

static bool parse_host(const char *text, size_t length, char out[CV_HOST_SIZE]) {
    bool is_ipv6 = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    if (is_ipv6) {
        text++;
        length -= 2;
    }
    if (length == 0 || length >= CV_HOST_SIZE)
        return false;
    for (size_t i = 0; i < length; i++)
        out[i] = (char)tolower((unsigned char)text[i]);
    struct in6_addr unused;
    return is_ipv6 ? inet_pton(AF_INET6, out, &unused) == 1
                   : strspn(out, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == length;
}

cv_status cv_address_parse(const char *text, cv_address *out) {
    *out = (cv_address){0};
    const char *colon = strrchr(text, ':');
    CV_REQUIRE(colon != NULL && parse_host(text, (size_t)(colon - text), out->host), CV_ERR_INPUT,
               "expected an address such as host:7400 or [::1]:7400, found \"%.300s\"", text);
    CV_REQUIRE(parse_port(colon + 1, &out->port), CV_ERR_INPUT,
               "expected a port from 1 to 65535, found \"%.80s\"", colon + 1);
    bool is_ipv6 = text[0] == '[';
    (void)snprintf(out->text, sizeof out->text, "%s%s%s:%hu", is_ipv6 ? "[" : "", out->host,
                   is_ipv6 ? "]" : "", out->port);
    return CV_OK;
}

static cv_status bind_any_port(int descriptor, cv_address *out) {
    struct sockaddr_in bound = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof bound;
    CV_REQUIRE(bind(descriptor, (struct sockaddr *)&bound, size) == 0 &&
                   getsockname(descriptor, (struct sockaddr *)&bound, &size) == 0,
               CV_ERR_IO, "cannot find a free port on 127.0.0.1: %s", strerror(errno));
    char text[sizeof "127.0.0.1:65535"];
    (void)snprintf(text, sizeof text, "127.0.0.1:%hu", ntohs(bound.sin_port));
    return cv_address_parse(text, out);
}

cv_status cv_address_reserve(cv_address *out, int *out_socket) {
    int descriptor;
    CV_TRY(cv_tcp_open(AF_INET, &descriptor));
    cv_status status = bind_any_port(descriptor, out);
    if (status == CV_OK)
        *out_socket = descriptor;
    else
        close(descriptor);
    return status;
}
