#include "cli/progress.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

Progress progress_start(void) {
    return (Progress){clock_seconds()};
}

void progress_show(Progress *progress, const char *doing, double done) {
    bool is_terminal = isatty(STDERR_FILENO);
    double now = clock_seconds(), spent = now - progress->start;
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
