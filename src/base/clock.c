// A measurement is repeated and its median is taken, since a few runs are always slowed by
// something else. Of an even number of times, the median here is the longer of the middle two.
#include "base/clock.h"

#include <stdlib.h>

static int compare_times(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    if (first < second)
        return -1;
    return first > second ? 1 : 0;
}

double clock_median(double *seconds, int count) {
    qsort(seconds, (size_t)count, sizeof *seconds, compare_times);
    return seconds[count / 2];
}
