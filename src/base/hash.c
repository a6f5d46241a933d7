#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_bytes(const void *bytes, size_t length) {
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return (Hash){hash.low64, hash.high64};
}
