// Checks the histogram kernels. The racy kernel may lose updates, but each bin that is updated must
// keep at least one.
#include "frontends/selftest/trial.h"

#include <stdlib.h>

enum { RACY };
enum { DNA, BINS };

static void check_case(Selftest *test, const Settings *settings) {
    int n = settings->size.x;
    int k = settings->params[0];
    int bins = 1 << 2 * k;
    Plan plan = settings_plan(settings);
    selftest_begin(test, &plan, selftest_name(settings));
    char *dna = test->host[DNA];
    int *got = memset(test->host[BINS], 0, (size_t)bins * sizeof(int));
    int *wanted = memory_alloc((size_t)bins, sizeof(int));
    for (int i = 0, bin = 0; i < n; i++) {
        dna[i] = (char)(2 * selftest_random(test) + 1.999F);
        bin = (4 * bin + dna[i]) % bins;
        wanted[bin] += i >= k - 1;
    }
    bool launched = selftest_launch(test);
    for (int bin = 0; launched && bin < bins; bin++)
        if (got[bin] > wanted[bin] ||
            got[bin] < (settings->kernel == RACY ? MIN(wanted[bin], 1) : wanted[bin]))
            selftest_fail(test, "bin %d has %d, not %d", bin, got[bin], wanted[bin]);
    free(wanted);
    selftest_end(test);
}

// Checks one of the two launches that fill the histogram's buffers, by running it alone.
static void check_fill(Selftest *test, int launch) {
    Settings settings = settings_default(&histogram_scene);
    settings.size.x = 259;
    Plan plan = settings_plan(&settings);
    plan.launches[0] = plan.launches[launch];
    plan.launch_count = 1;
    selftest_begin(test, &plan, selftest_name(&settings));
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < plan.buffers[launch].length; i++) {
        int got = launch == DNA ? ((const unsigned char *)test->host[DNA])[i]
                                : ((const int *)test->host[BINS])[i];
        int wanted =
            launch == DNA ? "0001122333"[(selftest_scramble((uint32_t)i, 1) >> 8) % 10] - '0' : 0;
        if (got != wanted)
            selftest_fail(test, "element %d is %d, not %d", i, got, wanted);
    }
    selftest_end(test);
}

void check_histogram(Selftest *test) {
    static const int cases[][3] = {{1, 1, 32},     {6, 6, 32},      {64, 2, 64},     {65, 3, 33},
                                   {5000, 1, 256}, {5000, 6, 1024}, {300001, 4, 128}};
    Settings settings = settings_default(&histogram_scene);
    for (settings.kernel = 0; histogram_scene.kernels[settings.kernel]; settings.kernel++)
        for (int i = 0; i < COUNT_OF(cases); i++) {
            settings.size.x = cases[i][0];
            settings.params[0] = cases[i][1];
            settings.block.x = cases[i][2];
            check_case(test, &settings);
        }
    check_fill(test, DNA);
    check_fill(test, BINS);
}
