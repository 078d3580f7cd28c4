// The functions that page.js calls. A function that may run a fiber returns nothing, since Asyncify
// would lose its result; the script asks for that afterwards. Strings are UTF-8. One that is
// returned lasts until the next call, and one that is passed in stays the caller's.
#pragma once

#include "base/archive.h"

#include <emscripten.h>
#include <stdbool.h>

// Takes the page's archive, which is never freed, and opens the view that the page starts on.
EMSCRIPTEN_KEEPALIVE void browser_start(uint8_t *archive, size_t size);

// Opens a command such as "matmul --block 4" or "lesson tiling --page 3". The command is not
// trusted. If it is refused, the view stays, and its notice says why.
EMSCRIPTEN_KEEPALIVE void browser_open(const char *command);

// Keys go by the names of keys_named. browser_key returns what is left for the script to do.
EMSCRIPTEN_KEEPALIVE bool browser_has_key(const char *name);
EMSCRIPTEN_KEEPALIVE bool browser_key_applies(const char *name);
EMSCRIPTEN_KEEPALIVE const char *browser_key(const char *name);

// Positions are in the canvas's pixels. These return whether to draw again.
EMSCRIPTEN_KEEPALIVE bool browser_move(float x, float y);
EMSCRIPTEN_KEEPALIVE void browser_press(float x, float y);
EMSCRIPTEN_KEEPALIVE bool browser_release(float x, float y, bool is_cancelled);
EMSCRIPTEN_KEEPALIVE bool browser_zoom(float x, float y, double factor);

EMSCRIPTEN_KEEPALIVE void browser_draw(int width, int height);

// Gives the background work a slice of time.
EMSCRIPTEN_KEEPALIVE void browser_work(double seconds);

// Facts about the last frame, and about the work since. page.js has the same numbers.
enum {
    BROWSER_IS_BUSY = 1,
    BROWSER_HAS_NEWS = 2,
    BROWSER_IS_PLAYING = 4,
    BROWSER_IS_DARK = 8,
    BROWSER_HAS_LESSON = 16,
};
EMSCRIPTEN_KEEPALIVE int browser_flags(void);
EMSCRIPTEN_KEEPALIVE const char *browser_title(void);
EMSCRIPTEN_KEEPALIVE const char *browser_caption(void);
EMSCRIPTEN_KEEPALIVE const char *browser_failure(void); // why nothing can be drawn; empty if it can

// The lesson to which a slide was last added.
EMSCRIPTEN_KEEPALIVE const char *browser_lesson_name(void);
EMSCRIPTEN_KEEPALIVE const char *browser_lesson_text(void);

// What `warpglass test` or `warpglass stats ...` would print, for "test" or "stats ...". It works
// without a pause, so it is for tests and the browser's console.
EMSCRIPTEN_KEEPALIVE const char *browser_report(const char *command);

// The files that are embedded in the native program come from the page's archive here.
extern Archive browser_archive;
