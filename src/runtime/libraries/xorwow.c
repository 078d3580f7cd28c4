// Marsaglia's XORWOW is a shift register of 160 bits, whose last word is added to a counter. On a
// GPU, 4096 threads each make one *subsequence*, and those start 2^67 steps apart. So result n
// comes from step n / 4096 of subsequence n % 4096.
//
// A step only shifts and XORs, so it is a linear map on the state's bits: a matrix. Squaring that
// matrix k times gives one that *jumps* 2^k steps at once.
#include "runtime/libraries/xorwow.h"

#include <stdbool.h>

enum { BITS_IN_WORD = 32, STATE_BITS = BITS_IN_WORD * XORWOW_WORDS };
enum { LOG_OF_SUBSEQUENCE_LENGTH = 67, COUNTER_STEP = 362437 };

// A matrix, as the state that each single bit is turned into.
typedef struct {
    XorwowState images[STATE_BITS];
} XorwowJump;

static XorwowState step(XorwowState old) {
    uint32_t first = old.words[0] ^ old.words[0] >> 2;
    uint32_t last = old.words[4];
    uint32_t mixed = last ^ last << 4 ^ first ^ first << 1;
    return (XorwowState){.words = {old.words[1], old.words[2], old.words[3], last, mixed}};
}

// The new state is the XOR of the images of all the bits that are set.
static XorwowState jump_from(const XorwowJump *jump, XorwowState old) {
    XorwowState sum = {0};
    for (int bit = 0; bit < STATE_BITS; bit++) {
        bool is_set = old.words[bit / BITS_IN_WORD] >> bit % BITS_IN_WORD & 1;
        uint32_t mask = is_set ? UINT32_MAX : 0;
        for (int i = 0; i < XORWOW_WORDS; i++)
            sum.words[i] ^= jump->images[bit].words[i] & mask;
    }
    return sum;
}

static XorwowJump jump_of_one_step(void) {
    XorwowJump jump;
    for (int bit = 0; bit < STATE_BITS; bit++) {
        XorwowState single = {0};
        single.words[bit / BITS_IN_WORD] = 1U << bit % BITS_IN_WORD;
        jump.images[bit] = step(single);
    }
    return jump;
}

static XorwowJump twice_as_far(const XorwowJump *jump) {
    XorwowJump doubled;
    for (int bit = 0; bit < STATE_BITS; bit++)
        doubled.images[bit] = jump_from(jump, jump->images[bit]);
    return doubled;
}

// Scrambles a seed into the first state and the counter, with cuRAND's own constants.
static XorwowState seed_state(uint64_t seed, uint32_t *first_count) {
    uint32_t low = 1099087573U * ((uint32_t)seed ^ 0xaad26b49);
    uint32_t high = 2591861531U * ((uint32_t)(seed >> BITS_IN_WORD) ^ 0xf7dcefdd);
    *first_count = 6615241 + low + high;
    return (XorwowState){
        .words = {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high,
                  5783321 + low},
    };
}

// Sets up all the subsequences, so that the next result is the one of this position.
void xorwow_start(Xorwow *generator, uint64_t seed, uint64_t position) {
    generator->position = position;
    XorwowState state = seed_state(seed, &generator->first_count);

    // The jump is doubled until it spans a whole subsequence. On the way, it takes the state past
    // the steps that every subsequence has made, by one jump for each bit of their number.
    uint64_t steps_made = position / XORWOW_SUBSEQUENCES;
    XorwowJump jump = jump_of_one_step();
    for (int i = 0; i < LOG_OF_SUBSEQUENCE_LENGTH; i++) {
        if (steps_made & 1)
            state = jump_from(&jump, state);
        steps_made >>= 1;
        jump = twice_as_far(&jump);
    }

    // The subsequences before the position have made one step more than the rest.
    for (uint64_t i = 0; i < XORWOW_SUBSEQUENCES; i++) {
        generator->states[i] = i < position % XORWOW_SUBSEQUENCES ? step(state) : state;
        state = jump_from(&jump, state);
    }
}

uint32_t xorwow_next(Xorwow *generator) {
    XorwowState *state = &generator->states[generator->position % XORWOW_SUBSEQUENCES];
    uint32_t steps_made = (uint32_t)(generator->position / XORWOW_SUBSEQUENCES + 1);
    *state = step(*state);
    generator->position++;
    return state->words[XORWOW_WORDS - 1] + generator->first_count + COUNTER_STEP * steps_made;
}
