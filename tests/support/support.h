// What the test programs share.
#pragma once

#include "analysis/hazards/inspect.h"
#include "base/error.h"
#include "ui/app/app.h"
#include "ui/app/scenes.h"
#include "ui/options/apply.h"
#include "ui/options/command.h"
#include "ui/scenes/scenes.h"
#include "ui/views/views.h"

#include "sim/launch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state_)

#define assert_fine(call, error)                                                                   \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

// The caller frees it.
char *read_whole(const char *folder, const char *name);

// From 0 up to, but not including, `end`.
int random_below(uint32_t *seed, int end);
int random_key(uint32_t *seed);

// Options as they are typed, with single spaces between: "matmul --block 4". A value may follow
// its option after `=` instead, with `_` for its own spaces: "--keys=t_right".
bool parse_state(State *state, const char *typed, Error *error);
State state_of(const char *typed);

Text command_of(const State *state);

extern const OptionContext scenes_only;

// All that it takes to build frames in the simulator, with no GL.
typedef struct {
    Devices devices;
    App app;
} Headless;

int headless_set_up(void **headless); // for cmocka
int headless_tear_down(void **headless);
Frame *headless_draw(Headless *headless, State *state); // once all its work is done
bool frame_says(const Frame *frame, const char *words);
void assert_legible(const Frame *frame); // no text is cut, overlapped, tiny or off the page
// Each cell of each array of up to 64 numbers has text in it. `shows_all` is false if arrays may
// be partly empty, as they are while stepping.
void assert_numbered(const Frame *frame, bool shows_all);
void assert_says(Headless *headless, const char *typed, const char *words);

// A module loaded into a memory of its own.
typedef struct {
    PtxModule *ptx;
    SimMemory *memory;
    SimModule module;
} Bench;

Bench bench_open(const char *ptx);
Bench bench_open_file(const char *name); // of the tests' build folder
void bench_close(Bench *bench);
uint64_t bench_alloc(Bench *bench, const char *name, size_t size);
void *bench_bytes(const Bench *bench, uint64_t address);
SimKernel *bench_link(const Bench *bench, const char *kernel, SimCode code);

// Both forms of a file of kernels, in the first one's memory.
typedef struct {
    Bench optimised, debug;
} Forms;

Forms *forms_open(const char *name);
void forms_close(Forms *forms);

// Counts and checks the first kernel whose symbol has those letters. The caller frees the result.
Inspection forms_inspect(Forms *forms, const char *kernel, SimLaunch launch);
