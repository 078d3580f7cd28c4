// The commands. Each returns false with an error, which decides the exit status. One that has
// printed its own findings fails with ERROR_FAULT and an empty message.
#pragma once

#include "course/lessons/presentation.h"
#include "ui/options/options.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const char *name, *usage, *summary;
    enum { TAKES_NOTHING, TAKES_SCENE, TAKES_NAME, TAKES_NAMES, TAKES_PROGRAM } takes;
    unsigned options; // the groups that it takes
    bool (*run)(const Request *request, Error *error);
    const char *scene; // that its options apply to, if it takes none
} Command;

// The first is the window, which has no name on the command line. The last has no `run`.
const Command *commands_table(void);

void help_print(FILE *stream);

bool command_window(const Request *request, Error *error);
bool command_render(const Request *request, Error *error);
bool command_lesson(const Request *request, Error *error);
// A program that ends with another status than 0 fails `run` with that in the error.
bool command_run(const Request *request, Error *error);
bool command_check(const Request *request, Error *error);

bool command_exercise(const Request *request, Error *error);
bool command_grade(const Request *request, Error *error);

// This one reads its own words, which are nvcc's. The first is the command's name.
bool command_nvcc(const char **words, Error *error);

// These two need OpenGL. `presentation` may be NULL.
bool show_in_window(const Request *request, Presentation *presentation, Error *error);
bool show_in_file(const Request *request, Presentation *presentation, Error *error);

// Checks the request's program, and writes its page, which opens on `start`.
bool write_program_page(const Request *request, const char *start, Error *error);

bool command_stats(const Request *request, Error *error);
bool command_explain(const Request *request, Error *error);
bool command_test(const Request *request, Error *error);
bool command_devices(const Request *request, Error *error);
bool command_bench(const Request *request, Error *error);

// Each adds its fields to the report, and without --json prints a table.
bool bench_frames(const Request *request, json_t *report, Error *error);
bool bench_matmul(const Request *request, json_t *report, Error *error);
bool bench_bandwidth(const Request *request, json_t *report, Error *error);
bool bench_rates(const Request *request, json_t *report, Error *error);
bool bench_simulator(const Request *request, json_t *report, Error *error);
uint64_t bench_peak_memory(void);
json_t *bench_measure_rates(Device *gpu, bool prints, Error *error); // NULL on failure

// Opens GL as the window would, or as `render` would with no display, to see which route works.
typedef struct {
    Text renderer, reason;
    Route route;
} RouteProbe;
bool probe_route(const Request *request, RouteProbe *probe, Error *error);
