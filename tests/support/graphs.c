#include "tests/support/graphs.h"

#include <stdio.h>

#include "base/file.h"
#include "compiler/compile.h"
#include "graph/codec.h"

cv_graph *cv_graph_of(const char *text) {
    cv_graph *graph;
    assert_ok(cv_compile("test.mlir", text, strlen(text), &graph));
    return graph;
}

cv_bytes cv_fixture_text(const char *name) {
    char path[128];
    cv_bytes text = {0};
    (void)snprintf(path, sizeof path, "tests/compiler/fixtures/%s.mlir", name);
    assert_ok(cv_file_read(path, 1 << 20, &text));
    return text;
}

cv_graph *cv_fixture_graph(const char *name) {
    cv_bytes text = cv_fixture_text(name);
    cv_graph *graph = cv_graph_of((const char *)text.data);
    cv_bytes_free(&text);
    return graph;
}

void cv_expect_refusal(const char *text, cv_status code, const char *part) {
    cv_graph *graph = NULL;
    cv_status status = cv_compile("test.mlir", text, strlen(text), &graph);
    if (status != code || strstr(cv_message(), part) == NULL)
        cv_test_fail("%.500s\ngave status %d and \"%s\", not %d and \"%s\"", text, status,
                     status == CV_OK ? "" : cv_message(), code, part);
    assert_null(graph);
}

static cv_digest digest_of(const char *text) {
    cv_graph *graph = cv_graph_of(text);
    cv_digest digest = cv_graph_digest(graph);
    cv_graph_free(graph);
    return digest;
}

bool cv_same_program(const char *first, const char *second) {
    cv_digest digests[] = {digest_of(first), digest_of(second)};
    return cv_digest_equal(&digests[0], &digests[1]);
}

cv_op *cv_first_op(const cv_block *block, cv_opcode code) {
    for (size_t i = 0; i < block->op_count; i++) {
        cv_op *op = block->ops[i];
        cv_op *found = op->code == code ? op : NULL;
        for (size_t r = 0; r < op->region_count && found == NULL; r++)
            found = cv_first_op(op->regions[r], code);
        if (found != NULL)
            return found;
    }
    return NULL;
}

void cv_mutate(uint8_t *bytes, size_t size) {
    for (uint64_t changes = 1 + cv_test_random() % 3; changes > 0; changes--) {
        size_t to = cv_test_random() % size;
        size_t from = cv_test_random() % size;
        size_t length = 1 + cv_test_random() % 24;
        switch (cv_test_random() % 4) {
        case 0:
            bytes[to] = (uint8_t)cv_test_random();
            break;
        case 1:
            bytes[to] += cv_test_random() % 2 ? 1 : -1;
            break;
        case 2:
            bytes[to] = bytes[from];
            break;
        default:
            memmove(bytes + to, bytes + from, CV_MIN(length, size - CV_MAX(to, from)));
        }
    }
}
