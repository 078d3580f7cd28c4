// The colours and text sizes of every screen. Themes are static, and are never freed.
#pragma once

#include <stdint.h>

typedef uint32_t Color; // RGBA, with red in the low byte; 0 draws nothing

#define RGB(hex) (0xff000000U | ((hex)&0xffU) << 16 | ((hex)&0xff00U) | (hex) >> 16)

// Text sizes, in a draw list's units: pixels of a screen 1080 lines high.
enum { SIZE_TITLE = 44, SIZE_CAPTION = 33, SIZE_LARGE = 28, SIZE_BODY = 24, SIZE_SMALL = 20 };

typedef enum { THEME_LIGHT, THEME_DARK } ThemeKind;

typedef struct {
    Color page, card, edge, faint;
    Color ink, muted, hatch, highlight;
    // Okabe and Ito's colours, which colour-blind readers can tell apart.
    Color blue, vermilion, green, purple, orange, sky, yellow;
} Theme;

const Theme *theme_get(ThemeKind kind);

Color color_mix(Color from, Color to, float part);

static inline Color color_fade(Color color, float opacity) {
    return (color & 0xffffffU) | (Color)(255 * opacity) << 24;
}

// Mixes a colour with the card's background, so that text can be read on it.
static inline Color theme_tint(const Theme *theme, Color color, float strength) {
    return color_mix(theme->card, color, strength);
}
