// What a generated harness is made of. It comes before the student's source, where no macro of that
// can reach it. It keeps to its own namespace, and to headers that compile quickly.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace warpglass {

static unsigned seed = 1;

// Returns 32 random bits. The same arguments give the same bits in every run.
static inline unsigned next_bits() {
    seed = seed * 1664525u + 1013904223u;
    unsigned mixed = (seed ^ seed >> 16) * 0x45d9f3bu;
    return mixed ^ mixed >> 16;
}

// These return a number from `least` to `most`. It is real if the bounds are, and otherwise an int.
template <class Whole> static inline int between(Whole least, Whole most) {
    return (int)least + (int)(next_bits() % ((unsigned)most - (unsigned)least + 1));
}

static inline double between(double least, double most) {
    double share = next_bits() / 4294967296.0;
    return least + share * (most - least);
}

static inline float between(float least, float most) {
    return (float)between((double)least, (double)most);
}

// The bounds get the type of their sum, so one real bound is enough to give real numbers.
template <class Least, class Most>
static inline auto random(Least least, Most most) -> decltype(between(least + most, least + most)) {
    typedef decltype(least + most) Bound;
    return between((Bound)least, (Bound)most);
}

// The value of the last word that starts with `start`, such as "n=".
static inline int argument(char **words, const char *start) {
    int value = 0;
    while (*++words)
        if (strncmp(*words, start, strlen(start)) == 0)
            value = (int)strtod(*words + strlen(start), NULL);
    seed = seed * 31 + (unsigned)value;
    return value;
}

template <class Element> struct Array {
    int rows, cols;
    size_t pitch;
    Element *host, *device;

    Array(int row_count, int col_count)
        : rows(row_count), cols(col_count), pitch(sizeof(Element) * col_count) {
        host = rows < 0 || cols < 0 ? NULL : (Element *)malloc(pitch * rows + 1);
        if (!host || cudaMalloc(&device, pitch * rows) != cudaSuccess) {
            fprintf(stderr, "The harness cannot allocate an array of %d by %d.\n", rows, cols);
            exit(1);
        }
    }

    ~Array() {
        free(host);
        cudaFree(device);
    }

    template <class Fill> void fill(Fill set) {
        for (int i = 0; i < rows * cols; i++)
            set(host[i], i, i / cols, i % cols);
        cudaMemcpy2D(device, pitch, host, pitch, pitch, rows, cudaMemcpyHostToDevice);
        cudaDeviceSynchronize(); // or a non-blocking stream could overtake the copy
    }
};

} // namespace warpglass
