// What the keys do to the state.
#pragma once

#include "base/error.h"
#include "state/state.h"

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

// What is left for the window to do.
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

// A key that can't apply changes nothing but the notice, which says why.
KeyEffect keys_apply(State *state, int key);

// Names with spaces between: "t + right". Fails on a name that is not a key's, and on a key that
// only a window can act on. The first refusal, if any, is left as the notice.
bool keys_apply_script(State *state, const char *script, Error *error);
