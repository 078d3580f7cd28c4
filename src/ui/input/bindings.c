// This is the one table of keys. Each row is a *binding*: some keys, their line in the help, and
// the function that handles them. The same rows decide what a key does and what the help says of
// it, so the two cannot drift apart.
//
// A key closes the help unless its row has `keeps_help`, and counts as leaving a lesson's slide
// unless it has `keeps_slide`. The table ends with a row of zeros.
#include "ui/input/keys.h"

#include "ui/input/handlers.h"

// This makes the usual row. The keys come last.
#define BINDING(keys_shown, words, handler, ...)                                                   \
    {                                                                                              \
        .shown = (keys_shown), .meaning = (words), .apply = (handler), .keys = { __VA_ARGS__ }     \
    }

// This makes a row for keys that only the window can act on.
#define WINDOW_BINDING(keys_shown, words, key_effect, ...)                                         \
    {                                                                                              \
        .shown = (keys_shown), .meaning = (words), .effect = (key_effect), .keys = { __VA_ARGS__ } \
    }

static const Binding bindings[] = {
    BINDING("1 to 9, 0", "open a scene; 0 shows them all", key_pick_scene, '1', '2', '3', '4', '5',
            '6', '7', '8', '9', '0'),
    BINDING("P", "back to your program", key_show_program, 'P'),
    BINDING("Tab PageDown", "next scene, or page of a lesson", key_next_scene, KEY_TAB,
            KEY_PAGE_DOWN, KEY_PAGE_UP),

    BINDING("+ -", "block or tile size", key_resize_block, '+', '=', '-', '_'),
    BINDING("x X y Y z Z", "shrink (x) or grow (X) a block's side", key_resize_block_side, 'x', 'X',
            'y', 'Y', 'z', 'Z'),
    BINDING("[ ]", "problem size", key_resize_problem, '[', ']'),
    BINDING("t k", "naive or tiled; next kernel or launch", key_next_kernel, 't', 'T', 'k', 'K'),
    BINDING("r R u U", "the scene's own numbers, such as stride", key_change_param, 'r', 'R', 'u',
            'U'),
    BINDING("m M", "what the colours show", key_next_colors, 'm', 'M'),
    BINDING("v", "whole or real inputs", key_switch_values, 'v'),
    BINDING("< >", "move the inputs back or on in time", key_move_time, '<', '>'),

    BINDING("Space", "play or pause", key_play, ' '),
    BINDING("s w c h", "step, warp, compare or host view", key_toggle_view, 's', 'w', 'c', 'h'),
    BINDING("I F D", "explain a cell; an array's flow; caches", key_toggle_view, 'I', 'F', 'D'),
    BINDING("V W", "matmul's ladder; sweep of tiles", key_toggle_view, 'V', 'W'),
    BINDING("Left Right", "previous or next step", key_step, KEY_LEFT, KEY_RIGHT),
    BINDING("Home End", "first or last step", key_step, KEY_HOME, KEY_END),
    BINDING("Up Down", "larger or smaller steps", key_change_grain, KEY_UP, KEY_DOWN),
    BINDING("j J a A", "next or previous block, warp", key_select_next, 'j', 'J', 'a', 'A'),
    BINDING("B G", "another order of blocks, of warps", key_change_order, 'B', 'G'),

    BINDING("e E", "put a bug in the kernel; take it out", key_next_bug, 'e', 'E'),
    BINDING("Enter", "a cell's store; a size where the bug shows", key_enter, KEY_ENTER),
    BINDING("n", "next finding", key_next_finding, 'n'),

    BINDING("i o O", "zoom in, out, all", key_zoom, 'i', 'o', 'O'),
    BINDING("l L", "next or previous layer", key_move_layer, 'l', 'L'),
    {
        .shown = "g C",
        .meaning = "block grid; fewer cards",
        .apply = key_toggle_grid_or_cards,
        .keys = {'g', 'C'},
        .keeps_help = true,
    },
    {
        .shown = "d H",
        .meaning = "dark or light; pointer highlight",
        .apply = key_toggle_theme_or_pointer,
        .keys = {'d', 'H'},
        .keeps_help = true,
        .keeps_slide = true,
    },
    {
        .shown = "{ }",
        .meaning = "smaller or larger captions",
        .apply = key_resize_text,
        .keys = {'{', '}'},
        .keeps_slide = true,
    },
    {
        .shown = "b .",
        .meaning = "blank the screen",
        .apply = key_blank,
        .keys = {'b', '.'},
        .keeps_help = true,
        .keeps_slide = true,
    },

    WINDOW_BINDING("f F5", "full screen", EFFECT_FULL_SCREEN, 'f', KEY_F5),
    WINDOW_BINDING("p", "save a picture", EFFECT_SAVE, 'p'),
    {
        .shown = "N",
        .meaning = "the speaker's notes",
        .apply = key_show_notes,
        .keys = {'N'},
        .keeps_slide = true,
    },
    WINDOW_BINDING("S", "add this view to a lesson", EFFECT_ADD_SLIDE, 'S'),
    {
        .shown = "?",
        .meaning = "these keys",
        .apply = key_toggle_help,
        .keys = {'?'},
        .keeps_help = true,
        .keeps_slide = true,
    },
    BINDING("Esc", "close this, or unselect", key_close, KEY_ESCAPE),
    WINDOW_BINDING("q", "quit", EFFECT_QUIT, 'q', 'Q'),
    {0},
};

const Binding *keys_table(void) {
    return bindings;
}
