// What the keys do to the state. Nothing here knows of a window: a front end turns its own events
// into these key codes, and carries out any KeyEffect that comes back.
#pragma once

#include "base/error.h"
#include "ui/state/state.h"

// A key is its ASCII code, or one of these.
enum {
    KEY_TAB = '\t',
    KEY_ENTER = '\r',
    KEY_ESCAPE = 27,
    KEY_LEFT = 256,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_F5,
};

// What the window must still do after a key has been applied to the state.
typedef enum {
    EFFECT_NONE,
    EFFECT_REFUSED, // the key could do nothing, and the state's notice says why
    EFFECT_QUIT,
    EFFECT_SAVE,
    EFFECT_ADD_SLIDE,
    EFFECT_FULL_SCREEN,
} KeyEffect;

// Changes the state for one key, or fails with the reason. A handler works on a copy of the state,
// which is thrown away if it fails or leaves settings that break a limit. So it need undo nothing.
typedef bool KeyHandler(State *state, int key, Error *error);

// Some keys that belong together, and their line in the help.
typedef struct {
    const char *shown, *meaning; // how the help writes the keys, and what it says of them
    int keys[12];                // the list ends with 0
    KeyHandler *apply;           // NULL if only the window can act on the keys
    KeyEffect effect;            // what the window does in that case
    bool keeps_help;             // the keys do not close the help
    bool keeps_slide;            // the keys do not count as leaving a lesson's slide
} Binding;

// Returns all the bindings, in the order of the help. The last has no `shown`.
const Binding *keys_table(void);

// These convert between a key and its name: its character, or a word such as PageDown in any case.
// keys_named returns 0 for any other name.
int keys_named(const char *name);
Word keys_name(int key);

// Applies a key to the state. A key that is refused changes only the notice, which then says why.
KeyEffect keys_apply(State *state, int key);

// Whether each of some space-separated names is of a key that would be refused.
bool keys_are_refused(const State *state, const char *names);

// Applies keys given as space-separated names, such as "t + right". Fails on an unknown name, and
// on a key that only a window can act on. The first refusal, if any, is left as the notice.
bool keys_apply_script(State *state, const char *script, Error *error);
