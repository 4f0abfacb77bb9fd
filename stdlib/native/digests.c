// Message digests, by libmd. The running state lives in a byte array, so nothing needs freeing.
#include "stdlib/native/natives.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>

typedef union {
    MD5_CTX MD5;
    SHA1_CTX SHA1;
    SHA2_CTX SHA256, SHA512;
} Digest;

// Runs STEP(algorithm) for the algorithm that the call's first argument, a digest's size, stands for.
#define FOR_ALGORITHM(call, STEP)                                                                                      \
    switch ((call)->arguments[0].i32) {                                                                                \
    case MD5_DIGEST_LENGTH: STEP(MD5); break;                                                                          \
    case SHA1_DIGEST_LENGTH: STEP(SHA1); break;                                                                        \
    case SHA256_DIGEST_LENGTH: STEP(SHA256); break;                                                                    \
    default: STEP(SHA512);                                                                                             \
    }

static void *return_bytes(NativeCall *call, int64_t length) {
    call->result->array = native_new_array(call, native_array_type(call, native_type(call, "System.Byte")), length);
    return call->result->array ? call->result->array->data : NULL;
}

static Digest *running_digest(const NativeCall *call) { return (Digest *)call->arguments[1].array->data; }

void native_digest_begin(NativeCall *call) {
    Digest *digest = return_bytes(call, sizeof(Digest));
    if (!digest) return;
#define BEGIN(algorithm) algorithm##Init(&digest->algorithm)
    FOR_ALGORITHM(call, BEGIN)
}

void native_digest_update(NativeCall *call) {
    NativeSpan bytes = native_span(call, 2);
    if (!bytes.length) return;
#define UPDATE(algorithm) algorithm##Update(&running_digest(call)->algorithm, bytes.data, bytes.length)
    FOR_ALGORITHM(call, UPDATE)
}

void native_digest_finish(NativeCall *call) {
    uint8_t *result = return_bytes(call, call->arguments[0].i32);
    if (!result) return;
#define FINISH(algorithm) algorithm##Final(result, &running_digest(call)->algorithm)
    FOR_ALGORITHM(call, FINISH)
}
