// A *fiber* is a function that can be paused and resumed on one thread. This file takes the place
// of base/fiber.c, since WebAssembly has no ucontext and cannot switch stacks. Emscripten's
// Asyncify does it another way. To leave a fiber, it returns from every function that is under way,
// saving their variables as it goes. To come back, it calls them again and restores those.
#include "base/fiber.h"

#include "base/memory.h"

#include <emscripten/fiber.h>
#include <stdlib.h>

enum { STACK_BYTES = 4 << 20, SAVED_BYTES = 1 << 17, FIBER_ALIGNMENT = 64 };

// "Inside" is the fiber's own code, and "outside" is the code that resumes it.
struct Fiber {
    _Alignas(16) char stack[STACK_BYTES]; // for the fiber's variables whose address is taken
    char saved_inside[SAVED_BYTES];       // for its other variables, while it is stopped
    char saved_outside[SAVED_BYTES];      // for the outside's, while the fiber runs
    emscripten_fiber_t inside, outside;
};

Fiber *fiber_open(void (*run)(void *data), void *data) {
    Fiber *fiber = memory_alloc_aligned(ROUND_UP(sizeof *fiber, FIBER_ALIGNMENT));
    emscripten_fiber_init(&fiber->inside, run, data, fiber->stack, STACK_BYTES, fiber->saved_inside,
                          SAVED_BYTES);
    emscripten_fiber_init_from_current_context(&fiber->outside, fiber->saved_outside, SAVED_BYTES);
    return fiber;
}

void fiber_close(Fiber *fiber) {
    free(fiber);
}

void fiber_resume(Fiber *fiber) {
    emscripten_fiber_swap(&fiber->outside, &fiber->inside);
}

void fiber_yield(Fiber *fiber) {
    emscripten_fiber_swap(&fiber->inside, &fiber->outside);
}
