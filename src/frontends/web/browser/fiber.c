// Fibers in WebAssembly, which has no ucontext. Emscripten unwinds one stack and rewinds the other.
#include "base/fiber.h"

#include "base/memory.h"

#include <emscripten/fiber.h>
#include <stdlib.h>

// Variables whose address is taken are on the first stack. The rest are saved to the second.
enum { STACK_BYTES = 4 << 20, SAVED_BYTES = 1 << 17 };

struct Fiber {
    _Alignas(16) char stack[STACK_BYTES];
    char saved_inside[SAVED_BYTES], saved_outside[SAVED_BYTES];
    emscripten_fiber_t inside, outside;
};

Fiber *fiber_open(void (*run)(void *data), void *data) {
    Fiber *fiber = memory_alloc_aligned(ROUND_UP(sizeof *fiber, 64));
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
