// What the grader may use of the machine. In a container, or in a cluster's job, that is less than
// the machine has, and a process that takes more memory than its share is killed.
#pragma once

#include <stdint.h>

// Returns the bytes of memory that the grader and its trials may use together.
uint64_t container_memory(void);

// Returns how many processes have been killed here for lack of memory. It is 0 if that is unknown.
uint64_t container_count_kills(void);

// Returns how many trials may run at once, which is at least one.
int container_count_trials(void);

// Keeps the caller, and all that it starts, to as many cores as its share of the CPUs can keep
// busy. The simulator starts a thread for each core, and more would only spend a case's time in
// waiting.
void container_keep_to_cores(void);
