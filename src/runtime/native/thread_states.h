// Knows the program's own threads, and whether each can get on by itself.
#pragma once

#include <stdbool.h>

typedef enum {
    THREAD_IN_PROGRAM, // it runs the program's code, or is blocked there
    THREAD_ENTERING,   // it waits for the runtime's lock
    THREAD_SLEEPING,   // it will wake by itself
    THREAD_YIELDING,   // it is in a wait for the device, and lets the others run
} ThreadState;

// Adds the calling thread, as the first. The others are added as they are created.
void thread_states_start(void);

// Sets the calling thread's state, and returns the one before.
ThreadState thread_states_set(ThreadState state);

// Whether the calling thread has slept since this was last asked.
bool thread_states_take_sleep(void);

// Whether the program has any thread but the calling one.
bool thread_states_has_others(void);

// Whether each of those is blocked or yielding, or else asleep if that counts.
bool thread_states_are_others_stuck(bool counts_sleep);
