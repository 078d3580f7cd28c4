#include "ui/input/keys.h"

#include "base/values.h"
#include "ui/input/step_keys.h"
#include "ui/settings/param.h"
#include "ui/state/cursor.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { STEP_MILLISECONDS = 250 };

static Settings *settings_of(State *state) {
    return &state_scene(state)->settings;
}

static bool refuse(Error *error, const char *why) {
    return error_set(error, ERROR_NOT_APPLICABLE, "%s", why);
}

static bool pick_scene(State *state, int key, Error *error) {
    (void)error;
    state->scene = key == '0' ? state->scene : key - '1';
    state->shows_picker = key == '0' && !state->shows_picker;
    return true;
}

// Handles a key while the scene picker is open. A key that moves the selection changes the scene at
// once, and any other key closes the picker. Returns whether the picker consumed the key.
static bool move_in_picker(State *state, int key) {
    int change = key == KEY_RIGHT || key == KEY_TAB || key == KEY_PAGE_DOWN ? 1
                 : key == KEY_LEFT || key == KEY_PAGE_UP                    ? -1
                 : key == KEY_DOWN                                          ? PICKER_COLUMNS
                 : key == KEY_UP                                            ? -PICKER_COLUMNS
                                                                            : 0;
    if (change)
        state->scene = CLAMP(state->scene + change, 0, state->table->named_count - 1);
    state->shows_picker = change != 0;
    return change != 0 || key == KEY_ENTER || key == KEY_ESCAPE || key == ' ' || key == '0';
}

static bool change_param(State *state, int key, Error *error) {
    return param_change(settings_of(state), tolower(key) == 'u', isupper(key) ? 1 : -1, error);
}

static bool show_program(State *state, int key, Error *error) {
    (void)key;
    state->scene = state_program_index(state);
    return settings_of(state)->capture ||
           refuse(error, "no program is open; warpglass FILE.cu opens one");
}

static bool next_scene(State *state, int key, Error *error) {
    const Scene *scene = settings_of(state)->scene;
    int change = key == KEY_PAGE_UP ? -1 : 1;
    int count = state->table->named_count;
    if (scene_shows_program(scene))
        return scene->next_launch(state_scene(state), change, error);
    state->scene = (state->scene + count + change) % count;
    return true;
}

// Returns the next power of two above `side` if `grows` is set, and otherwise the next one below.
static int stepped(int side, bool grows) {
    int power = 1;
    while (grows ? power <= side : 2 * power < side)
        power *= 2;
    return power;
}

static bool resize_block(State *state, int key, Error *error) {
    Settings *settings = settings_of(state);
    Dim3 old = settings->block;
    Dim3 *block = &settings->block;
    bool grows = key == '+' || key == '=', is_single = dim3_volume(old) == 1;
    if (!settings_may_choose_block(settings, error))
        return false;
    if (is_single && !grows)
        return refuse(error, "a block has at least one thread");
    // A dimension of 1 is left as it is, so a 1D block stays 1D.
    const Scene *block_scene = scene_for_block(settings);
    bool is_flat = block_scene->has_flat_blocks ||
                   (settings_for_block(settings).size.y == 1 && !block_scene->has_square_blocks);
    block->x = old.x > 1 || is_single ? stepped(old.x, grows) : 1;
    block->y = old.y > 1 || (is_single && !is_flat) ? stepped(old.y, grows) : 1;
    block->z = old.z > 1 ? stepped(old.z, grows) : 1;
    return true;
}

static bool resize_side(State *state, int key, Error *error) {
    Settings *settings = settings_of(state);
    Dim3 *block = &settings->block;
    int *side = tolower(key) == 'x' ? &block->x : tolower(key) == 'y' ? &block->y : &block->z;
    if (!settings_may_choose_block(settings, error))
        return false;
    if (*side == 1 && islower(key))
        return refuse(error, "that side of the block is 1 already");
    if (settings_are_tiled(settings) && side != &block->z)
        block->x = block->y = *side + (isupper(key) ? 1 : -1);
    else
        *side = stepped(*side, isupper(key));
    return true;
}

static bool resize_problem(State *state, int key, Error *error) {
    Dim3 *size = &settings_of(state)->size;
    int *sides[] = {&size->x, &size->y, &size->z};
    bool is_single = size->x == 1 && size->y == 1 && size->z == 1;
    if (!settings_may_choose_size(settings_of(state), error))
        return false;
    if (state_scene(state)->view->why_one_size)
        return refuse(error, state_scene(state)->view->why_one_size);
    if (is_single && key == '[')
        return refuse(error, "the size is 1 already");
    int fewest = settings_of(state)->scene->fewest_sides;
    for (int i = 0; i < 3; i++)
        if (*sides[i] > 1 || (i < fewest && (is_single || fewest == 3)))
            *sides[i] = key == ']' ? 2 * *sides[i] : (*sides[i] + 1) / 2;
    return true;
}

static bool next_kernel(State *state, int key, Error *error) {
    Settings *settings = settings_of(state);
    const Scene *scene = settings_of(state)->scene;
    int count = values_count(scene->kernels);
    if (scene_shows_program(scene))
        return scene->next_launch(state_scene(state), isupper(key) ? -1 : 1, error);
    if (tolower(key) == 't' && scene->plain != scene->better)
        settings->kernel = settings->kernel == scene->better ? scene->plain : scene->better;
    else
        settings_choose_kernel(settings, (settings->kernel + (key == 'K' ? count - 1 : 1)) % count);
    return count > 1 || refuse(error, "this scene has only one kernel");
}

static bool next_colors(State *state, int key, Error *error) {
    int *colors = &state_scene(state)->colors;
    int count = values_count(settings_of(state)->scene->colors);
    *colors = (*colors + (key == 'M' ? count - 1 : 1)) % count;
    return count > 1 || refuse(error, "this scene has one set of colours");
}

static bool next_values(State *state, int key, Error *error) {
    (void)key;
    settings_of(state)->values = settings_of(state)->values ? VALUES_WHOLE : VALUES_REAL;
    return scene_must_have_values(state->table, settings_of(state)->scene, error);
}

static bool move_time(State *state, int key, Error *error) {
    if (!settings_of(state)->scene->drifts)
        return refuse(error, "the inputs of this scene stay as they are");
    int *time = &settings_of(state)->milliseconds;
    if (key == '<' && *time == 0)
        return refuse(error, "this is the start");
    state->is_playing = false;
    *time = CLAMP(*time + (key == '>' ? 1 : -1) * STEP_MILLISECONDS, 0, LAST_MILLISECOND);
    return true;
}

static bool move_layer(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    int layers = settings_extent(&shown->settings).z;
    shown->first_layer += key == 'L' ? -1 : 1;
    Plan plan = settings_plan(&shown->settings);
    if (layers == 1 || plan_main_launch(&plan)->is_apart)
        return refuse(error, "this launch has only one layer");
    return (shown->first_layer >= 0 && shown->first_layer < layers) ||
           refuse(error, "there are no more layers that way");
}

static bool zoom(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    double most = settings_most_zoom(&shown->settings);
    double old = shown->zoom;
    shown->zoom = key == 'O' ? 1 : CLAMP(key == 'i' ? 2 * old : old / 2, 1, most);
    if (shown->zoom == old)
        return refuse(error, key == 'i' ? "this is as close as it goes" : "all of it is in view");
    if (shown->pointing != POINT_DEFAULT) {
        Dim3 extent = settings_extent(&shown->settings);
        shown->pan[AXIS_X] = (double)shown->point.x / MAX(extent.x - 1, 1);
        shown->pan[AXIS_Y] = (double)shown->point.y / MAX(extent.y - 1, 1);
    }
    return true;
}

static bool toggle(State *state, int key, Error *error) {
    (void)error;
    state_scene(state)->hides_grid ^= key == 'g';
    state->is_blank = key == 'b' || key == '.';
    state->shows_help ^= key == '?';
    state->shows_pointer ^= key == 'H';
    const unsigned all_but_source = ALL_CARDS & ~(1U << CARD_SOURCE);
    if (key == 'C')
        state->hidden_cards = !state->hidden_cards               ? all_but_source
                              : state->hidden_cards == ALL_CARDS ? 0
                                                                 : ALL_CARDS;
    if (key == 'd')
        state->theme = state->theme == THEME_LIGHT ? THEME_DARK : THEME_LIGHT;
    return true;
}

static bool resize_text(State *state, int key, Error *error) {
    state->text_size += key == '}' ? 1 : -1;
    return (state->text_size >= 0 && state->text_size <= LARGEST_TEXT_SIZE) ||
           refuse(error, key == '}' ? "captions go no larger" : "captions go no smaller");
}

static bool close_open(State *state, int key, Error *error) {
    (void)key, (void)error;
    SceneState *shown = state_scene(state);
    if (!state->shows_help && shown->view == &result_view)
        shown->pointing = POINT_DEFAULT;
    if (!state->shows_help) {
        state->is_playing &= shown->view == &result_view;
        shown->view = &result_view;
        shown->cursor.finding = 0;
        shown->element = (ElementRef){0};
    }
    state->shows_help = false;
    return true;
}

static bool show_notes(State *state, int key, Error *error) {
    (void)key;
    if (!state->slide.notes)
        return refuse(error, "this is no page of a lesson with notes");
    state->notice = text_format("%s", state->slide.notes);
    return true;
}

const Binding *keys_table(void) {
    static const Binding table[] = {
        {
            .shown = "1 to 9, 0",
            .meaning = "open a scene; 0 shows them all",
            .keys = {'1', '2', '3', '4', '5', '6', '7', '8', '9', '0'},
            .apply = pick_scene,
        },
        {.shown = "P", .meaning = "back to your program", .keys = {'P'}, .apply = show_program},
        {
            .shown = "Tab PageDown",
            .meaning = "next scene, or page of a lesson",
            .keys = {KEY_TAB, KEY_PAGE_DOWN, KEY_PAGE_UP},
            .apply = next_scene,
        },
        {.shown = "+ -",
         .meaning = "block or tile size",
         .keys = {'+', '=', '-', '_'},
         .apply = resize_block},
        {
            .shown = "x X y Y z Z",
            .meaning = "shrink (x) or grow (X) a block's side",
            .keys = {'x', 'X', 'y', 'Y', 'z', 'Z'},
            .apply = resize_side,
        },
        {.shown = "[ ]", .meaning = "problem size", .keys = {'[', ']'}, .apply = resize_problem},
        {.shown = "t k",
         .meaning = "naive or tiled; next kernel or launch",
         .keys = {'t', 'T', 'k', 'K'},
         .apply = next_kernel},
        {.shown = "r R u U",
         .meaning = "the scene's own numbers, such as stride",
         .keys = {'r', 'R', 'u', 'U'},
         .apply = change_param},
        {.shown = "m M",
         .meaning = "what the colours show",
         .keys = {'m', 'M'},
         .apply = next_colors},
        {.shown = "v", .meaning = "whole or real inputs", .keys = {'v'}, .apply = next_values},
        {.shown = "< >",
         .meaning = "move the inputs back or on in time",
         .keys = {'<', '>'},
         .apply = move_time},
        {.shown = "Space", .meaning = "play or pause", .keys = {' '}, .apply = step_keys_play},
        {.shown = "s w c h",
         .meaning = "step, warp, compare or host view",
         .keys = {'s', 'w', 'c', 'h'},
         .apply = step_keys_view},
        {.shown = "I F D",
         .meaning = "explain a cell; an array's flow; caches",
         .keys = {'I', 'F', 'D'},
         .apply = step_keys_view},
        {.shown = "V W",
         .meaning = "matmul's ladder; sweep of tiles",
         .keys = {'V', 'W'},
         .apply = step_keys_view},
        {.shown = "Left Right",
         .meaning = "previous or next step",
         .keys = {KEY_LEFT, KEY_RIGHT},
         .apply = step_keys_move},
        {.shown = "Home End",
         .meaning = "first or last step",
         .keys = {KEY_HOME, KEY_END},
         .apply = step_keys_move},
        {.shown = "Up Down",
         .meaning = "larger or smaller steps",
         .keys = {KEY_UP, KEY_DOWN},
         .apply = step_keys_grain},
        {.shown = "j J a A",
         .meaning = "next or previous block, warp",
         .keys = {'j', 'J', 'a', 'A'},
         .apply = step_keys_select},
        {.shown = "B G",
         .meaning = "another order of blocks, of warps",
         .keys = {'B', 'G'},
         .apply = step_keys_order},
        {.shown = "e E",
         .meaning = "put a bug in the kernel; take it out",
         .keys = {'e', 'E'},
         .apply = step_keys_break},
        {.shown = "Enter",
         .meaning = "a cell's store; a size where the bug shows",
         .keys = {KEY_ENTER},
         .apply = step_keys_offer},
        {.shown = "n", .meaning = "next finding", .keys = {'n'}, .apply = step_keys_finding},
        {.shown = "i o O", .meaning = "zoom in, out, all", .keys = {'i', 'o', 'O'}, .apply = zoom},
        {.shown = "l L",
         .meaning = "next or previous layer",
         .keys = {'l', 'L'},
         .apply = move_layer},
        {.shown = "g C", .meaning = "block grid; fewer cards", .keys = {'g', 'C'}, .apply = toggle},
        {.shown = "d H",
         .meaning = "dark or light; pointer highlight",
         .keys = {'d', 'H'},
         .apply = toggle},
        {.shown = "{ }",
         .meaning = "smaller or larger captions",
         .keys = {'{', '}'},
         .apply = resize_text},
        {.shown = "b .", .meaning = "blank the screen", .keys = {'b', '.'}, .apply = toggle},
        {.shown = "f F5",
         .meaning = "full screen",
         .keys = {'f', KEY_F5},
         .apply = NULL,
         .effect = EFFECT_FULL_SCREEN},
        {.shown = "p",
         .meaning = "save a picture",
         .keys = {'p'},
         .apply = NULL,
         .effect = EFFECT_SAVE},
        {.shown = "N", .meaning = "the speaker's notes", .keys = {'N'}, .apply = show_notes},
        {.shown = "S",
         .meaning = "add this view to a lesson",
         .keys = {'S'},
         .apply = NULL,
         .effect = EFFECT_ADD_SLIDE},
        {.shown = "?", .meaning = "these keys", .keys = {'?'}, .apply = toggle},
        {.shown = "Esc",
         .meaning = "close this, or unselect",
         .keys = {KEY_ESCAPE},
         .apply = close_open},
        {.shown = "q", .meaning = "quit", .keys = {'q', 'Q'}, .apply = NULL, .effect = EFFECT_QUIT},
        {0},
    };
    return table;
}

static const Binding *binding_of(int key) {
    for (const Binding *binding = keys_table(); binding->shown; binding++)
        for (const int *bound = binding->keys; *bound; bound++)
            if (*bound == key)
                return binding;
    return NULL;
}

// Resets the cursor if the launch has changed, since its steps and findings are then different.
// Goes back to the result view if the open view cannot show the launch.
static void fit_cursor(SceneState *shown, const Settings *before) {
    if (before->scene == shown->settings.scene &&
        !settings_differ_only_in_time(before, &shown->settings))
        shown->cursor = (StepCursor){.grain = shown->cursor.grain,
                                     .step = 1,
                                     .numbered_step =
                                         shown->view->keeps_step ? shown->cursor.numbered_step : 0};
    if (before->scene == shown->settings.scene &&
        !settings_differ_only_in_time(before, &shown->settings) &&
        (!dim3_equal(before->size, shown->settings.size) || !cursor_element_is_global(shown) ||
         memcmp(before->params, shown->settings.params, sizeof before->params) != 0))
        shown->element = (ElementRef){0};
    if (before->scene == shown->settings.scene &&
        (before->kernel != shown->settings.kernel || before->bug != shown->settings.bug))
        shown->first_line = shown->last_line = 0; // they were another file's
    if (shown->view->check && !shown->view->check(shown, &(Error){0}))
        shown->view = &result_view;
}

KeyEffect keys_apply(State *state, int key) {
    const Binding *binding = binding_of(key);
    state->notice.s[0] = '\0';
    if (binding && !binding->apply)
        return binding->effect;
    if (state->is_blank) { // any key, such as a presenter's remote sends, only ends the blanking
        state->is_blank = false;
        return EFFECT_NONE;
    }
    if (state->shows_picker && move_in_picker(state, key))
        return EFFECT_NONE;
    State changed = *state;
    Error error;
    if (!binding) {
        refuse(&error, "that key does nothing here; ? lists the keys");
    } else if (binding->apply(&changed, key, &error) &&
               settings_check(settings_of(&changed), &error)) {
        state_fit_to_launch(state_scene(&changed));
        fit_cursor(state_scene(&changed), settings_of(state));
        changed.is_exploring |= (binding->apply != toggle || key == 'g' || key == 'C') &&
                                binding->apply != resize_text && binding->apply != show_notes;
        changed.shows_help &= binding->apply == toggle;
        *state = changed;
        return EFFECT_NONE;
    }
    state->notice = text_format("No change: %s.", error.message);
    return EFFECT_REFUSED;
}

static const struct {
    const char *name;
    int key;
} key_names[] = {{"Space", ' '},         {"Tab", KEY_TAB},        {"Esc", KEY_ESCAPE},
                 {"Escape", KEY_ESCAPE}, {"Left", KEY_LEFT},      {"Right", KEY_RIGHT},
                 {"Up", KEY_UP},         {"Down", KEY_DOWN},      {"Home", KEY_HOME},
                 {"End", KEY_END},       {"PageUp", KEY_PAGE_UP}, {"PageDown", KEY_PAGE_DOWN},
                 {"F5", KEY_F5},         {"Enter", KEY_ENTER},    {"Return", KEY_ENTER},
                 {"plus", '+'},          {"minus", '-'}};

int keys_named(const char *name) {
    for (int i = 0; i < COUNT_OF(key_names); i++)
        if (strcasecmp(name, key_names[i].name) == 0)
            return key_names[i].key;
    return !name[0] || name[1] ? 0 : name[0];
}

Word keys_name(int key) {
    Word name = {{(char)key}};
    for (int i = COUNT_OF(key_names) - 1; i >= 0 && (key <= ' ' || key > '~'); i--)
        if (key_names[i].key == key)
            snprintf(name.s, sizeof name.s, "%s", key_names[i].name);
    return name;
}

// Takes the first name off a script. It is empty at the script's end.
static Text take_name(const char **script) {
    static const char spaces[] = " \t\r\n";
    const char *name = *script + strspn(*script, spaces);
    size_t length = strcspn(name, spaces);
    *script = name + length;
    return text_format("%.*s", (int)MIN(length, 40), name);
}

bool keys_are_refused(const State *state, const char *names) {
    State tried = *state;
    for (Text name = take_name(&names); *name.s; name = take_name(&names))
        if (!keys_named(name.s) || keys_apply(&tried, keys_named(name.s)) != EFFECT_REFUSED)
            return false;
    return true;
}

bool keys_apply_script(State *state, const char *script, Error *error) {
    Text refusal = state->notice;
    for (Text name = take_name(&script); *name.s; name = take_name(&script)) {
        const Binding *binding = binding_of(keys_named(name.s));
        if (!binding)
            return error_set(error, ERROR_UNKNOWN_NAME,
                             "'%s' is not a key of warpglass; put spaces between keys", name.s);
        if (!binding->apply)
            return error_set(error, ERROR_NOT_APPLICABLE, "'%s' (%s) works only in the window",
                             name.s, binding->meaning);
        keys_apply(state, keys_named(name.s));
        refusal = *refusal.s ? refusal : state->notice;
    }
    state->notice = refusal;
    return true;
}
