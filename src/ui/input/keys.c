// A key is applied to a copy of the state, and the copy is kept only if its handler succeeds and
// its settings pass every limit. So no key can lead to a launch that cannot run, and no handler has
// to know the limits. The table of keys is in bindings.c.
//
// A *binding* is a row of that table. *Settings* say what is launched, and the *picker* is the
// screen that offers all the scenes (subjects such as matmul). The *notice* is a message that is
// shown until the next key. A *script* is a list of keys' names with spaces between them, such as
// "t + right".
#include "ui/input/keys.h"

#include "ui/state/cursor.h"

#include <stdio.h>
#include <strings.h>

// No key has a name this long, so a longer word in a script is cut short for the error message.
enum { LONGEST_NAME = 40 };

static const Binding *binding_of(int key) {
    for (const Binding *binding = keys_table(); binding->shown; binding++)
        for (int i = 0; binding->keys[i]; i++)
            if (binding->keys[i] == key)
                return binding;
    return NULL;
}

// Returns how many scenes a key moves the picker's selection by, or 0 if it does not move it.
static int picker_distance(int key) {
    switch (key) {
    case KEY_RIGHT:
    case KEY_TAB:
    case KEY_PAGE_DOWN: return 1;
    case KEY_LEFT:
    case KEY_PAGE_UP: return -1;
    case KEY_DOWN: return PICKER_COLUMNS;
    case KEY_UP: return -PICKER_COLUMNS;
    default: return 0;
    }
}

// Handles a key while the scene picker is open. A key that moves the selection changes the scene at
// once, and any other key closes the picker. Returns whether the picker consumed the key.
static bool apply_in_picker(State *state, int key) {
    int distance = picker_distance(key);
    if (distance != 0) {
        state->scene = CLAMP(state->scene + distance, 0, state->table->named_count - 1);
        return true;
    }

    state->shows_picker = false;
    return key == KEY_ENTER || key == KEY_ESCAPE || key == ' ' || key == '0';
}

// Drops whatever in a scene's state made sense only for its earlier settings.
static void forget_old_launch(SceneState *shown, const Settings *before) {
    const Settings *now = &shown->settings;
    if (before->scene != now->scene || settings_differ_only_in_time(before, now))
        return;

    // The steps and findings are those of another launch.
    shown->cursor = (StepCursor){
        .grain = shown->cursor.grain,
        .step = 1,
        .numbered_step = shown->view->keeps_step ? shown->cursor.numbered_step : 0,
    };

    // An element of a buffer is still there if the buffers have kept their shapes.
    bool has_same_buffers = dim3_equal(before->size, now->size) &&
                            memcmp(before->params, now->params, sizeof now->params) == 0;
    if (!has_same_buffers || !cursor_element_is_global(shown))
        shown->element = (ElementRef){0};

    // The chosen source lines are those of another file.
    if (before->kernel != now->kernel || before->bug != now->bug) {
        shown->first_line = 0;
        shown->last_line = 0;
    }
}

// Applies a key that has a handler. If this fails, the state is as it was.
static bool apply_binding(State *state, const Binding *binding, int key, Error *error) {
    State changed = *state;
    if (!binding->apply(&changed, key, error))
        return false;
    SceneState *shown = state_scene(&changed);
    if (!settings_check(&shown->settings, error))
        return false;

    state_fit_to_launch(shown);
    forget_old_launch(shown, &state_scene(state)->settings);
    if (shown->view->check && !shown->view->check(shown, &(Error){0}))
        shown->view = &result_view;

    if (!binding->keeps_slide)
        changed.is_exploring = true;
    if (!binding->keeps_help)
        changed.shows_help = false;
    *state = changed;
    return true;
}

static KeyEffect refuse(State *state, const char *why) {
    state_say_no_change(state, why);
    return EFFECT_REFUSED;
}

// Applies a key to the state, and returns what is left for the window to do.
KeyEffect keys_apply(State *state, int key) {
    state->notice.s[0] = '\0';
    const Binding *binding = binding_of(key);
    if (binding && !binding->apply)
        return binding->effect;

    // Any key only ends the blanking, whatever a presenter's remote control may send.
    if (state->is_blank) {
        state->is_blank = false;
        return EFFECT_NONE;
    }
    if (state->shows_picker && apply_in_picker(state, key))
        return EFFECT_NONE;

    if (!binding)
        return refuse(state, "that key does nothing here; ? lists the keys");
    Error error;
    if (!apply_binding(state, binding, key, &error))
        return refuse(state, error.message);
    return EFFECT_NONE;
}

// If a key has two names, the first is the one that is shown.
static const struct {
    const char *name;
    int key;
} key_names[] = {
    {"Space", ' '},     {"Tab", KEY_TAB},     {"Esc", KEY_ESCAPE},     {"Escape", KEY_ESCAPE},
    {"Left", KEY_LEFT}, {"Right", KEY_RIGHT}, {"Up", KEY_UP},          {"Down", KEY_DOWN},
    {"Home", KEY_HOME}, {"End", KEY_END},     {"PageUp", KEY_PAGE_UP}, {"PageDown", KEY_PAGE_DOWN},
    {"F5", KEY_F5},     {"Enter", KEY_ENTER}, {"Return", KEY_ENTER},   {"plus", '+'},
    {"minus", '-'},
};

// Returns the key that has this name, or 0 if none has.
int keys_named(const char *name) {
    for (int i = 0; i < COUNT_OF(key_names); i++)
        if (strcasecmp(name, key_names[i].name) == 0)
            return key_names[i].key;
    return strlen(name) == 1 ? name[0] : 0;
}

Word keys_name(int key) {
    Word name = {{(char)key}};
    bool is_visible_character = key > ' ' && key <= '~';
    if (is_visible_character)
        return name;

    for (int i = 0; i < COUNT_OF(key_names); i++) {
        if (key_names[i].key == key) {
            snprintf(name.s, sizeof name.s, "%s", key_names[i].name);
            break;
        }
    }
    return name;
}

// Takes the first name off a script. Returns false if there is none left.
static bool take_name(const char **script, Text *name) {
    static const char spaces[] = " \t\r\n";
    const char *start = *script + strspn(*script, spaces);
    size_t length = strcspn(start, spaces);
    *name = text_format("%.*s", (int)MIN(length, LONGEST_NAME), start);
    *script = start + length;
    return length > 0;
}

// Whether every key of a script would be refused. The state is not changed.
bool keys_are_refused(const State *state, const char *names) {
    State tried = *state;
    Text name;
    while (take_name(&names, &name)) {
        int key = keys_named(name.s);
        if (!key || keys_apply(&tried, key) != EFFECT_REFUSED)
            return false;
    }
    return true;
}

// Applies each key of a script. The first notice, if there is any, is the one that is left.
bool keys_apply_script(State *state, const char *script, Error *error) {
    Text first_notice = state->notice;
    Text name;
    while (take_name(&script, &name)) {
        int key = keys_named(name.s);
        const Binding *binding = binding_of(key);
        if (!binding)
            return error_set(error, ERROR_UNKNOWN_NAME,
                             "'%s' is not a key of warpglass; put spaces between keys", name.s);
        if (!binding->apply)
            return error_set(error, ERROR_NOT_APPLICABLE, "'%s' (%s) works only in the window",
                             name.s, binding->meaning);

        keys_apply(state, key);
        if (!*first_notice.s)
            first_notice = state->notice;
    }
    state->notice = first_notice;
    return true;
}
