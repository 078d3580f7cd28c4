// This file takes the place of show.c and bench_frames.c in a build with WARPGLASS_WINDOW=OFF. Each
// function fails, and says what can be done instead.
#include "frontends/cli/bench.h"
#include "frontends/cli/show.h"

#define UNUSED __attribute__((unused))

static bool refuse(Error *error) {
    return error_set(error, ERROR_NO_GL,
                     "this build has no OpenGL, so it has no window and writes no pictures: write "
                     "a page with -o FILE.html, or build with -DWARPGLASS_WINDOW=ON");
}

bool show_in_window(UNUSED const Showing *showing, Error *error) {
    return refuse(error);
}

bool show_in_file(UNUSED const Showing *showing, UNUSED const char *path, UNUSED double seconds,
                  Error *error) {
    return refuse(error);
}

bool show_probe_route(UNUSED const State *state, UNUSED DeviceOptions device,
                      UNUSED RouteProbe *probe, Error *error) {
    return refuse(error);
}

bool bench_frames(UNUSED const BenchJob *job, Error *error) {
    return refuse(error);
}
