#include <openssl/evp.h>

#include "crypto/random.h"
#include "crypto/signature.h"
#include "tests/support/test.h"

static cv_identity alice, bob;

static cv_status check(const cv_identity *by, const char *purpose, const char *text,
                       const cv_signature *signature) {
    return cv_signature_check(&by->certificate, purpose, text, strlen(text), signature->bytes,
                              signature->size);
}

static void signature_serves_one_signer_purpose_and_text(void **state) {
    (void)state;
    cv_signature made;
    assert_ok(cv_signature_make(&alice, "approve", "job", 3, &made));
    assert_ok(check(&alice, "approve", "job", &made));
    assert_fails(check(&bob, "approve", "job", &made), CV_ERR_DENIED, "not by");
    assert_fails(check(&alice, "deny", "job", &made), CV_ERR_DENIED, "something else");
    assert_fails(check(&alice, "approve", "jot", &made), CV_ERR_DENIED, "something else");
    assert_fails(check(&alice, "approvej", "ob", &made), CV_ERR_DENIED, "something else");
}

static void altered_signature_is_refused(void **state) {
    (void)state;
    cv_signature made;
    assert_ok(cv_signature_make(&alice, "approve", NULL, 0, &made));
    assert_ok(check(&alice, "approve", "", &made));
    for (size_t at = 0; at < made.size; at++) {
        cv_signature flipped = made, cut = made;
        flipped.bytes[at] ^= 1;
        cut.size = at;
        assert_int_equal(check(&alice, "approve", "", &flipped), CV_ERR_DENIED);
        assert_int_equal(check(&alice, "approve", "", &cut), CV_ERR_DENIED);
    }
}

static void signature_is_ordinary_ecdsa_with_sha256(void **state) {
    (void)state;
    cv_signature made = {.size = CV_MAX_SIGNATURE_SIZE};
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    assert_int_equal(EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, alice.key), 1);
    assert_int_equal(
        EVP_DigestSign(context, made.bytes, &made.size, (const uint8_t *)"approve\0job", 11), 1);
    EVP_MD_CTX_free(context);
    assert_ok(check(&alice, "approve", "job", &made));

    char text[2 * CV_DIGEST_SIZE + 1];
    cv_digest digest = cv_sha256("abc", 3);
    cv_digest_text(&digest, text);
    assert_string_equal(text, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

int main(void) {
    assert_ok(cv_crypto_init());
    assert_ok(cv_identity_generate("alice", &alice));
    assert_ok(cv_identity_generate("bob", &bob));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signature_serves_one_signer_purpose_and_text),
        cmocka_unit_test(altered_signature_is_refused),
        cmocka_unit_test(signature_is_ordinary_ecdsa_with_sha256),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cv_identity_free(&alice);
    cv_identity_free(&bob);
    return failures;
}
