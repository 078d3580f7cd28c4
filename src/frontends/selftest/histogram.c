// Checks the histogram kernels, and the two that fill their buffers. The input is DNA, with each
// base as a number from 0 to 3. A *k-mer* is k bases in a row, and each possible one has a bin.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again.
#include "frontends/selftest/checks.h"
#include "frontends/selftest/reference.h"

#include <stdlib.h>

enum { DNA, BINS };      // the scene's buffers, which the launches of the same numbers fill
enum { RACY_KERNEL };    // the first of its kernels
enum { KMER_PARAM };     // its one parameter, which is k
enum { BASE_KINDS = 4 }; // A, C, G and T

enum { FILLED_LENGTH = 259 }; // a little more than one block of a filling kernel
enum { DNA_SEED = 1 };

static int bin_count(int k) {
    return 1 << 2 * k; // 4 to the power of k
}

static void fill_dna(Selftest *test, int length) {
    char *dna = test->host[DNA];
    for (int i = 0; i < length; i++)
        dna[i] = (char)(2 * selftest_random(test) + 1.999F); // from 0 to 3
}

// Returns the right count for each bin. The caller frees the result.
static int *count_kmers(const char *dna, int length, int k) {
    int *counts = memory_alloc((size_t)bin_count(k), sizeof *counts);
    int bin = 0; // the last k bases, as the digits of a number in base 4
    for (int i = 0; i < length; i++) {
        bin = (BASE_KINDS * bin + dna[i]) % bin_count(k);
        if (i + 1 >= k)
            counts[bin]++;
    }
    return counts;
}

// The racy kernel may lose updates, but a bin that is updated must keep at least one.
static void compare_bins(Selftest *test, const int *wanted, int bins, bool is_racy) {
    const int *got = test->host[BINS];
    for (int bin = 0; bin < bins; bin++) {
        int least = is_racy ? MIN(wanted[bin], 1) : wanted[bin];
        if (got[bin] < least || got[bin] > wanted[bin])
            selftest_fail(test, "bin %d has %d, not %d", bin, got[bin], wanted[bin]);
    }
}

static void check_counting(Selftest *test, const Settings *settings) {
    int length = settings->size.x;
    int k = settings->params[KMER_PARAM];
    Plan plan = settings_plan(settings);

    selftest_begin(test, &plan, selftest_name(settings));
    fill_dna(test, length);
    memset(test->host[BINS], 0, (size_t)bin_count(k) * sizeof(int));
    int *wanted = count_kmers(test->host[DNA], length, k);

    if (selftest_launch(test))
        compare_bins(test, wanted, bin_count(k), settings->kernel == RACY_KERNEL);
    free(wanted);
    selftest_end(test);
}

// Returns the base that the kernel fill_bases puts at an index. It makes more A and T than C and G.
static int filled_base(int index) {
    static const int bases[] = {0, 0, 0, 1, 1, 2, 2, 3, 3, 3};
    return bases[(reference_scramble((uint32_t)index, DNA_SEED) >> 8) % COUNT_OF(bases)];
}

static void compare_filled(Selftest *test, int buffer, int length) {
    const unsigned char *dna = test->host[DNA];
    const int *bins = test->host[BINS];
    for (int i = 0; i < length; i++) {
        int got = buffer == DNA ? dna[i] : bins[i];
        int wanted = buffer == DNA ? filled_base(i) : 0;
        if (got != wanted)
            selftest_fail(test, "element %d is %d, not %d", i, got, wanted);
    }
}

// Checks the launch that fills one of the buffers, by running it alone.
static void check_filling(Selftest *test, int buffer) {
    Settings settings = settings_default(&histogram_scene);
    settings.size.x = FILLED_LENGTH;
    Plan plan = settings_plan(&settings);
    plan.launches[0] = plan.launches[buffer];
    plan.launch_count = 1;

    selftest_begin(test, &plan, selftest_name(&settings));
    if (selftest_launch(test))
        compare_filled(test, buffer, plan.buffers[buffer].length);
    selftest_end(test);
}

void check_histogram(Selftest *test) {
    static const struct {
        int length, k, block;
    } cases[] = {
        {1, 1, 32},     {6, 6, 32},      {64, 2, 64},      {65, 3, 33},
        {5000, 1, 256}, {5000, 6, 1024}, {300001, 4, 128},
    };
    Settings settings = settings_default(&histogram_scene);
    for (int kernel = 0; histogram_scene.kernels[kernel]; kernel++)
        for (int i = 0; i < COUNT_OF(cases); i++) {
            settings.kernel = kernel;
            settings.size.x = cases[i].length;
            settings.params[KMER_PARAM] = cases[i].k;
            settings.block.x = cases[i].block;
            check_counting(test, &settings);
        }

    check_filling(test, DNA);
    check_filling(test, BINS);
}
