// Signal frames as Linux lays them out on 64-bit Arm, built by hand so that any CPU can read them.
#include "runtime/native/arm_frame.h"
#include "support/support.h"

#include <string.h>

enum { FRAME_BYTES = 4096 };

// The vector registers come first in a frame, and then the syndrome, if there is one.
enum { VECTOR_RECORD = 0x46508001, VECTOR_BYTES = 528 };
enum { SYNDROME_RECORD = 0x45535201, SYNDROME_BYTES = 16 };

// These are permission faults of a load, a store, a cache instruction and an instruction's fetch.
#define OF_LOAD 0x9200000fU
#define OF_STORE 0x9200004fU
#define OF_CACHE_CLEAN 0x9200014fU
#define OF_FETCH 0x8200004fU

// A syndrome of 0 leaves its record out.
static bool says_write(uint64_t syndrome) {
    uint8_t frame[FRAME_BYTES] = {0};
    const uint32_t vector_start[] = {VECTOR_RECORD, VECTOR_BYTES};
    const uint32_t syndrome_start[] = {SYNDROME_RECORD, SYNDROME_BYTES};
    memcpy(frame, vector_start, sizeof vector_start);
    if (syndrome) {
        memcpy(frame + VECTOR_BYTES, syndrome_start, sizeof syndrome_start);
        memcpy(frame + VECTOR_BYTES + sizeof syndrome_start, &syndrome, sizeof syndrome);
    }
    return arm_frame_is_write(frame, sizeof frame);
}

TEST(only_a_store_is_a_write) {
    assert_true(says_write(OF_STORE));
    assert_false(says_write(OF_LOAD));
    assert_false(says_write(OF_CACHE_CLEAN));
    assert_false(says_write(OF_FETCH));
    assert_false(says_write(0));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_store_is_a_write)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
