// What the keys do to the state.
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
    EFFECT_REFUSED,
    EFFECT_QUIT,
    EFFECT_SAVE,
    EFFECT_ADD_SLIDE,
    EFFECT_FULL_SCREEN
} KeyEffect;

typedef struct {
    const char *shown, *meaning;
    int keys[12]; // ends with 0
    bool (*apply)(State *state, int key, Error *error);
    KeyEffect effect;
} Binding;

// The table ends with a binding that has no `shown`.
const Binding *keys_table(void);

// A key's name is its character, or a word such as PageDown in any case. keys_named gives 0 for any
// other name.
int keys_named(const char *name);
Word keys_name(int key);

// Applies a key to the state. A key that is refused changes only the notice, which then says why.
KeyEffect keys_apply(State *state, int key);

// Whether each of some space-separated names is of a key that would be refused.
bool keys_are_refused(const State *state, const char *names);

// Applies keys given as space-separated names, such as "t + right". Fails on an unknown name, and
// on a key that only a window can act on. The first refusal, if any, is left as the notice.
bool keys_apply_script(State *state, const char *script, Error *error);
