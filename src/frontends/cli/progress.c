// This file tells on standard error how far long work has come. On a terminal one line is written
// over and over. In a log, which keeps every line, the lines come far more rarely.
//
// No signal has a handler. An *interruption* (Ctrl-C, SIGTERM or SIGHUP) is blocked, and stays
// pending until the work next tells of its progress. The work then fails as after any other error,
// and so cleans up after itself.
#include "frontends/cli/progress.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define QUIET_SECONDS 2.0
#define SECONDS_BETWEEN_ON_TERMINAL 0.25
#define SECONDS_BETWEEN_IN_LOG 15.0

#define ERASE_REST_OF_LINE "\033[K"

Progress progress_start(void) {
    return (Progress){.start = clock_seconds()};
}

// Prints what is being done, if it is time to. `done` goes from 0 to 1, or is negative if unknown.
void progress_show(Progress *progress, const char *doing, double done) {
    double now = clock_seconds();
    if (done < progress->done) // the work has begun again, as when a race is suspected
        progress->start = now;
    progress->done = done;

    bool is_terminal = isatty(STDERR_FILENO);
    double pause = is_terminal ? SECONDS_BETWEEN_ON_TERMINAL : SECONDS_BETWEEN_IN_LOG;
    double spent = now - progress->start;
    if (spent < QUIET_SECONDS || now - progress->last_shown < pause)
        return;

    Text line = text_format("warpglass: %s", doing);
    if (done > 0 && done < 1)
        text_append(&line, ", %.0f%% done, about %s left", floor(100 * done),
                    text_seconds(ceil(spent * (1 - done) / done)).s);
    fprintf(stderr, is_terminal ? "\r%s" ERASE_REST_OF_LINE : "%s\n", line.s);
    progress->last_shown = now;
    progress->has_line = is_terminal;
}

// Erases the line, so that something else can be printed.
void progress_end(Progress *progress) {
    if (progress->has_line)
        fputs("\r" ERASE_REST_OF_LINE, stderr);
    progress->has_line = false;
}

// SIGHUP is no interruption if it is being ignored, as it is under nohup.
static sigset_t interruptions(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);

    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void progress_hold_interruptions(void) {
    sigset_t signals = interruptions();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

void progress_release_interruptions(void) {
    sigset_t signals = interruptions();
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

// Takes an interruption that is pending, without waiting, and says whether there was one.
static bool take_interruption(void) {
    sigset_t signals = interruptions();
    return sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0;
}

// Does as progress_show, but returns false once the work has been interrupted. A `doing` of NULL
// erases the line, and starts the quiet time again.
bool progress_tell(Progress *progress, const char *doing, double done) {
    if (doing) {
        progress_show(progress, doing, done);
    } else {
        progress_end(progress);
        progress->start = clock_seconds();
    }

    if (take_interruption())
        progress->is_interrupted = true;
    return !progress->is_interrupted;
}

static bool tell(void *progress, const char *doing, double done) {
    return progress_tell(progress, doing, done);
}

static void print_note(void *progress, const char *text) {
    progress_end(progress);
    fputs(text, stderr);
}

Listener progress_listener(Progress *progress) {
    return (Listener){.tell = tell, .note = print_note, .self = progress};
}
