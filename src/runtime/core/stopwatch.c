// Two readings *bracket* a launch if it was made between them, and is still pending at the second.
// A run cannot show which readings the program subtracts, and some programs time just the launch's
// call, or work that the host does meanwhile. So the second reading is only *doubtful*, and the
// next one decides. A program that records events is taken to know that launches are asynchronous.
#include "runtime/core/stopwatch.h"

#include "runtime/core/order.h"

// Finding a site takes time, so a program that keeps reading its clock gets only this many in a
// row.
enum { MOST_IDLE_READINGS = 64 };

typedef struct {
    const Caller *caller; // NULL if the site is not known
    Site site;
    OrderTally tally;
} ClockReading;

struct Stopwatch {
    ClockReading last;
    int idle_readings;    // since the last work
    uint64_t launch_site; // if not 0, the last reading is doubtful because of that launch
};

Stopwatch *stopwatch_open(void) {
    return memory_alloc(1, sizeof(Stopwatch));
}

void stopwatch_end(Runtime *runtime) {
    Stopwatch *stopwatch = runtime->stopwatch;
    if (!stopwatch->launch_site)
        return;

    Finding finding = {
        .kind = FINDING_MISSING_WAIT,
        .other.site = stopwatch->launch_site,
        .is_warning = true,
        .account = "This reads the clock before the launch on line " OTHER_LINE " has been waited "
                   "for. A GPU runs a kernel in the background, so only its launch is timed.",
        .advice = "Call cudaDeviceSynchronize() before this line, or time the kernel with events.",
    };
    runtime_report_at(runtime, finding, &stopwatch->last.site);
    stopwatch->launch_site = 0;
}

// Whether the reading that follows a doubtful one shows that it ended no timing of a launch.
static bool clears_doubt(const Runtime *runtime, const ClockReading *doubtful,
                         const ClockReading *next) {
    bool has_launched = next->tally.launches != doubtful->tally.launches;
    bool has_copied = next->tally.copies != doubtful->tally.copies;

    // With no launch since, it began a timing of a wait or of the host's own work. But if a copy
    // follows, the copy's time has the kernel's in it.
    if (!has_launched)
        return !has_copied;

    // It began a timing that is done right, after a warm-up; or it paces a loop.
    return !order_unawaited_launch(runtime) ||
           site_identifier(&next->site) == site_identifier(&doubtful->site);
}

// Returns the launch that two readings bracket, or NULL. One line that reads the clock in each
// round of a loop is pacing that loop.
static const StreamWork *bracketed_launch(const Runtime *runtime, const ClockReading *first,
                                          const ClockReading *second) {
    bool is_pair = first->caller && first->caller == second->caller &&
                   site_identifier(&first->site) != site_identifier(&second->site);
    if (!is_pair || first->tally.launches == second->tally.launches ||
        first->tally.marks != second->tally.marks)
        return NULL;

    const StreamWork *launch = order_unawaited_launch(runtime);
    bool is_between = launch && launch->caller == second->caller &&
                      launch->activity.number > first->tally.activities;
    return is_between ? launch : NULL;
}

void stopwatch_read(Runtime *runtime) {
    Stopwatch *stopwatch = runtime->stopwatch;
    ClockReading reading = {.tally = order_tally(runtime)};
    bool is_idle = reading.tally.activities == stopwatch->last.tally.activities;
    stopwatch->idle_readings = is_idle ? MIN(stopwatch->idle_readings + 1, MOST_IDLE_READINGS) : 0;
    if (stopwatch->idle_readings < MOST_IDLE_READINGS) {
        reading.caller = runtime->caller;
        reading.site = runtime_site(runtime);
    }

    if (stopwatch->launch_site && !clears_doubt(runtime, &stopwatch->last, &reading))
        stopwatch_end(runtime);

    const StreamWork *launch = bracketed_launch(runtime, &stopwatch->last, &reading);
    stopwatch->launch_site = launch ? launch->activity.site : 0;
    stopwatch->last = reading;
}
