/* libFuzzer's way in. One program serves every target, which FUZZ_TARGET names. */
#include "tests/fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const char *name = getenv("FUZZ_TARGET");
    FuzzFunction *target = name ? fuzz_target(name) : NULL;
    Error fault = {"FUZZ_TARGET names no target"};
    if (target && target((const char *)bytes, length, &fault)) return 0;
    fprintf(stderr, "fault: %s\n", fault.message);
    abort();
}
