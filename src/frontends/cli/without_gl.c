// What replaces show.c when the program is built with WARPGLASS_WINDOW=OFF.
#include "frontends/cli/commands.h"

static bool refuse(const Request *request, Error *error) {
    (void)request;
    return error_set(error, ERROR_NO_GL,
                     "this build has no OpenGL, so it has no window and writes no pictures: write "
                     "a page with -o FILE.html, or build with -DWARPGLASS_WINDOW=ON");
}

bool show_in_window(const Request *request, Presentation *presentation, Error *error) {
    (void)presentation;
    return refuse(request, error);
}

bool show_in_file(const Request *request, Presentation *presentation, Error *error) {
    (void)presentation;
    return refuse(request, error);
}

bool bench_frames(const Request *request, json_t *report, Error *error) {
    (void)report;
    return refuse(request, error);
}

bool probe_route(const Request *request, RouteProbe *probe, Error *error) {
    (void)probe;
    return refuse(request, error);
}
