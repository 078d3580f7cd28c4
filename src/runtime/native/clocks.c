// Stands in front of the calls with which programs read a clock, and tells the runtime of each
// reading. Libraries read clocks for their own ends, so only a call from the user's own code
// counts. That is why the clocks of C++ and of OpenMP are here too, although they only call
// clock_gettime.
#include "runtime/core/stopwatch.h"
#include "runtime/native/entry.h"
#include "runtime/native/images.h"
#include "runtime/native/interposing.h"

#include <sys/time.h>
#include <time.h>

enum { NANOSECONDS_IN_A_SECOND = 1000000000 };

static void note_reading(const void *return_address) {
    if (images_locate((uintptr_t)return_address).image >= 0)
        entry_observe(stopwatch_read);
}

IN_FRONT_OF(clock_gettime);
int front_clock_gettime(clockid_t which, struct timespec *now) {
    note_reading(__builtin_return_address(0));
    return ORIGINAL(clock_gettime)(which, now);
}

IN_FRONT_OF(gettimeofday);
int front_gettimeofday(struct timeval *now, void *zone) {
    note_reading(__builtin_return_address(0));
    return ORIGINAL(gettimeofday)(now, zone);
}

IN_FRONT_OF(timespec_get);
int front_timespec_get(struct timespec *now, int base) {
    note_reading(__builtin_return_address(0));
    return ORIGINAL(timespec_get)(now, base);
}

IN_FRONT_OF(clock);
clock_t front_clock(void) {
    note_reading(__builtin_return_address(0));
    return ORIGINAL(clock)();
}

// The libraries of the rest may not be loaded, so these do the work themselves.
static int64_t nanoseconds_on(clockid_t which) {
    struct timespec now;
    ORIGINAL(clock_gettime)(which, &now);
    return (int64_t)now.tv_sec * NANOSECONDS_IN_A_SECOND + now.tv_nsec;
}

EXPORT int64_t front_steady_clock(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");
int64_t front_steady_clock(void) {
    note_reading(__builtin_return_address(0));
    return nanoseconds_on(CLOCK_MONOTONIC);
}

// This is high_resolution_clock too.
EXPORT int64_t front_system_clock(void) __asm__("_ZNSt6chrono3_V212system_clock3nowEv");
int64_t front_system_clock(void) {
    note_reading(__builtin_return_address(0));
    return nanoseconds_on(CLOCK_REALTIME);
}

EXPORT double front_omp_get_wtime(void) __asm__("omp_get_wtime");
double front_omp_get_wtime(void) {
    note_reading(__builtin_return_address(0));
    return (double)nanoseconds_on(CLOCK_MONOTONIC) / NANOSECONDS_IN_A_SECOND;
}
