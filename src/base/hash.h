/* 128-bit content hashes. Equal hashes are taken to mean equal content. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t low, high;
} Hash;

Hash hash_bytes(const void *bytes, size_t length);

/* The same for a file's bytes, in little memory. False, with errno set, if it cannot be read. */
bool hash_file(const char *path, Hash *hash);

static inline Hash hash_string(const char *string) { return hash_bytes(string, strlen(string)); }
static inline bool hash_equal(Hash a, Hash b) { return a.low == b.low && a.high == b.high; }

/* The hash of some 64-bit words: HASH_WORDS(kind, HASH_PARTS(input), number_bits(weight)). */
#define HASH_WORDS(...)                                                                            \
    hash_bytes((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))
#define HASH_PARTS(hash) (hash).low, (hash).high

static inline Hash hash_combine(Hash a, Hash b) { return HASH_WORDS(HASH_PARTS(a), HASH_PARTS(b)); }

static inline uint64_t number_bits(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}
