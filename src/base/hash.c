#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_bytes(const void *bytes, size_t length) {
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return (Hash){hash.low64, hash.high64};
}

bool hash_file(const char *path, Hash *hash) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    char block[1 << 16];
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0)
        XXH3_128bits_update(&state, block, (size_t)count);
    int cause = errno;
    close(descriptor);
    errno = cause;
    XXH128_hash_t digest = XXH3_128bits_digest(&state);
    *hash = (Hash){digest.low64, digest.high64};
    return count == 0;
}
