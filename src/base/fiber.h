// A fiber: a function that runs on a stack of its own, on the caller's thread, so that it can stop
// half way and go on later.
#pragma once

typedef struct Fiber Fiber;

// `run` starts at the first fiber_resume, and must never return. The caller closes the fiber.
Fiber *fiber_open(void (*run)(void *data), void *data);
void fiber_close(Fiber *fiber);

// Runs the fiber until it yields. This is called from outside the fiber.
void fiber_resume(Fiber *fiber);

// Goes back to whoever resumed the fiber. This is called from inside it.
void fiber_yield(Fiber *fiber);
