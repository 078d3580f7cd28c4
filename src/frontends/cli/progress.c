#include "frontends/cli/progress.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

Progress progress_start(void) {
    return (Progress){.start = clock_seconds()};
}

void progress_show(Progress *progress, const char *doing, double done) {
    bool is_terminal = isatty(STDERR_FILENO);
    double now = clock_seconds();
    if (done < progress->done) // the work has begun again, as when a race is suspected
        progress->start = now;
    progress->done = done;
    double spent = now - progress->start;
    if (spent < 2 || now - progress->last_shown < (is_terminal ? 0.25 : 15))
        return;
    Text line = text_format("warpglass: %s", doing);
    if (done > 0 && done < 1)
        text_append(&line, ", %.0f%% done, about %s left", floor(100 * done),
                    text_seconds(ceil(spent * (1 - done) / done)).s);
    fprintf(stderr, is_terminal ? "\r%s\033[K" : "%s\n", line.s);
    progress->last_shown = now;
    progress->has_line = is_terminal;
}

void progress_end(Progress *progress) {
    if (progress->has_line)
        fputs("\r\033[K", stderr);
    progress->has_line = false;
}

static sigset_t interruptions(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // as under nohup
        sigaddset(&signals, SIGHUP);
    return signals;
}

void progress_hold_interruptions(bool holds) {
    sigset_t signals = interruptions();
    pthread_sigmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

bool progress_tell(void *self, const char *doing, double done) {
    Progress *progress = self;
    sigset_t signals = interruptions();
    if (doing) {
        progress_show(progress, doing, done);
    } else {
        progress_end(progress);
        progress->start = clock_seconds();
    }
    progress->is_interrupted |= sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0;
    return !progress->is_interrupted;
}

static void print_note(void *progress, const char *text) {
    progress_end(progress);
    fputs(text, stderr);
}

Listener progress_listener(Progress *progress) {
    return (Listener){.tell = progress_tell, .note = print_note, .self = progress};
}
