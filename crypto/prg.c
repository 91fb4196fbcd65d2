#include "crypto/prg.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "crypto/prg_x86.h"
#include "crypto/random.h"
#include "runtime/cpu.h"

struct cv_prg {
    cv_aes_schedule schedule;
    void (*tuned_fill)(const cv_aes_schedule *, cv_block128, uint8_t *, size_t);
    EVP_CIPHER_CTX *cipher; /* the portable path, when there is no tuned one */
};

static cv_status set_key(cv_prg *prg, const uint8_t key[CV_PRG_KEY_SIZE]) {
#ifdef __x86_64__
    if (cv_cpu_features() & CV_CPU_AESNI) {
        cv_aesni_expand(key, &prg->schedule);
        prg->tuned_fill = cv_cpu_features() & CV_CPU_VAES ? cv_vaes_fill : cv_aesni_fill;
        return CV_OK;
    }
#endif
    prg->cipher = EVP_CIPHER_CTX_new();
    CV_REQUIRE_MEMORY(prg->cipher);
    CV_REQUIRE(EVP_EncryptInit_ex(prg->cipher, EVP_aes_128_ecb(), NULL, key, NULL) == 1,
               CV_ERR_INTERNAL, "OpenSSL offers no AES-128; check its configuration");
    return CV_OK;
}

cv_status cv_prg_new(const uint8_t key[CV_PRG_KEY_SIZE], cv_prg **out) {
    cv_prg *prg = calloc(1, sizeof *prg);
    CV_REQUIRE_MEMORY(prg);
    cv_status status = set_key(prg, key);
    if (status == CV_OK)
        *out = prg;
    else
        cv_prg_free(prg);
    return status;
}

void cv_prg_free(cv_prg *prg) {
    if (prg == NULL)
        return;
    EVP_CIPHER_CTX_free(prg->cipher); /* which wipes its copy of the key */
    cv_wipe(prg, sizeof *prg);
    free(prg);
}

/* OpenSSL's own counter mode counts big-endian, so the counters are laid out here. Whole blocks
 * under a key already set cannot fail; if they did, going on would use counters as masks. */
static void portable_fill(EVP_CIPHER_CTX *cipher, cv_block128 next, uint8_t *out, size_t size) {
    cv_block128 blocks[256];
    for (size_t step; size > 0; size -= step, out += step) {
        step = CV_MIN(size, sizeof blocks);
        size_t count = (step + sizeof next - 1) / sizeof next;
        for (size_t i = 0; i < count; i++, next.low++)
            blocks[i] = next;
        int length = (int)(count * sizeof next);
        if (EVP_EncryptUpdate(cipher, (uint8_t *)blocks, &length, (uint8_t *)blocks, length) != 1)
            abort();
        memcpy(out, blocks, step);
    }
}

void cv_prg_fill(cv_prg *prg, cv_block128 start, void *out, size_t size) {
    if (prg->tuned_fill != NULL)
        prg->tuned_fill(&prg->schedule, start, out, size);
    else
        portable_fill(prg->cipher, start, out, size);
}

cv_block128 cv_prg_block(cv_prg *prg, cv_block128 block) {
    cv_block128 result;
    cv_prg_fill(prg, block, &result, sizeof result);
    return result;
}
