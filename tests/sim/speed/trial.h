// What the two timing programs share. Each takes a kernel's name, its number of dimensions and a
// side, and prints the milliseconds of one launch and a digest of its output.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    int dimensions, side;
    size_t bytes;
    float *values; // room for three arrays: zeros for the output, and then the two inputs
} Trial;

// Reads the program's arguments, and fills the inputs with the same small numbers every time.
static inline Trial trial_open(char **arguments) {
    Trial trial;
    trial.dimensions = (int)strtol(arguments[2], NULL, 10);
    trial.side = (int)strtol(arguments[3], NULL, 10);
    size_t count = (size_t)trial.side * (size_t)(trial.dimensions == 2 ? trial.side : 1);
    trial.bytes = count * sizeof(float);
    trial.values = (float *)calloc(3, trial.bytes);

    uint32_t random = 1;
    for (size_t i = count; i < 3 * count; i++) {
        random = random * 1664525 + 1013904223; // a linear congruential generator
        trial.values[i] = (float)(random >> 28);
    }
    return trial;
}

static inline double trial_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// Prints the time and a digest of the output, and frees the arrays.
static inline void trial_close(Trial *trial, double milliseconds) {
    uint32_t digest = 0;
    for (size_t i = 0; i < trial->bytes / sizeof(float); i++)
        digest = digest * 31 + ((const uint32_t *)trial->values)[i];
    printf("%.1f %08x\n", milliseconds, digest);
    free(trial->values);
}
