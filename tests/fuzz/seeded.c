/* Stands in for libFuzzer in the test suite: feeds a target the same random inputs in every run.
 *
 *     fuzz_TARGET [COUNT] */
#include "harness.h"
#include "target.h"

#include <string.h>

int main(int argc, char **argv) {
    const char *device = getenv("NAM_DEVICE");
    uint64_t usual = device && !strcmp(device, "cpu") ? 300 : 12; /* a driver compiles for most inputs */
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : usual;
    for (uint64_t seed = 0; seed < count; seed++) {
        uint8_t bytes[2000];
        rng r = {seed};
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)rng_next(&r);
        LLVMFuzzerTestOneInput(bytes, sizeof bytes);
    }
}
