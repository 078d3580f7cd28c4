// Fibers on POSIX's contexts. A fiber keeps two sets of saved registers, its own and its resumer's,
// and to resume or to yield is to save one set and load the other. The build for browsers has its
// own version of this file.
#include "base/fiber.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

enum { STACK_BYTES = 8 << 20 }; // as much as a thread gets

struct Fiber {
    ucontext_t inside;  // where the fiber goes on when it is resumed
    ucontext_t outside; // where its resumer goes on when it yields
    void (*run)(void *data);
    void *data, *stack;
};

// Starts a fiber's function. makecontext passes only ints, so the fiber's address comes in two
// halves.
static void enter(unsigned high, unsigned low) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Fiber *fiber = (const Fiber *)(uintptr_t)((uint64_t)high << 32 | low);
    fiber->run(fiber->data);
}

Fiber *fiber_open(void (*run)(void *data), void *data) {
    Fiber *fiber = memory_alloc(1, sizeof *fiber);
    *fiber = (Fiber){.run = run, .data = data, .stack = memory_alloc(STACK_BYTES, 1)};

    getcontext(&fiber->inside);
    fiber->inside.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES};
    uint64_t address = (uintptr_t)fiber;
    makecontext(&fiber->inside, (void (*)(void))enter, 2, (unsigned)(address >> 32),
                (unsigned)address);
    return fiber;
}

void fiber_close(Fiber *fiber) {
    free(fiber->stack);
    free(fiber);
}

void fiber_resume(Fiber *fiber) {
    swapcontext(&fiber->outside, &fiber->inside);
}

void fiber_yield(Fiber *fiber) {
    swapcontext(&fiber->inside, &fiber->outside);
}
