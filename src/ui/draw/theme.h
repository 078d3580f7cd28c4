// The colours and text sizes of every screen. Themes are static, and are never freed.
#pragma once

#include <stdint.h>

typedef uint32_t Color; // RGBA, with red in the low byte; 0 draws nothing

// Makes an opaque Color from a number that is written as in CSS: 0xRRGGBB.
#define RGB(hex) (0xff000000U | ((hex)&0xffU) << 16 | ((hex)&0xff00U) | (hex) >> 16)

#define COLOR_BLACK RGB(0x000000)
#define COLOR_WHITE RGB(0xffffff)

// Text sizes, in a draw list's units: pixels of a screen 1080 lines high.
enum { SIZE_TITLE = 44, SIZE_CAPTION = 33, SIZE_LARGE = 28, SIZE_BODY = 24, SIZE_SMALL = 20 };

typedef enum { THEME_LIGHT, THEME_DARK } ThemeKind;

typedef struct {
    Color page, card;  // the backgrounds of the page and of the cards on it
    Color edge, faint; // borders, and fills that hardly show
    Color ink, muted;  // text, and text that matters less
    Color hatch;       // the lines of hatching, and the faintest text
    Color highlight;   // the background of the current source line
    // These are Okabe and Ito's colours, which colour-blind readers can tell apart.
    Color blue, vermilion, green, purple, orange, sky, yellow;
} Theme;

const Theme *theme_get(ThemeKind kind);

// Returns the colour that is `part` of the way from one to the other, for a part from 0 to 1.
Color color_mix(Color from, Color to, float part);

static inline unsigned color_alpha(Color color) {
    return color >> 24;
}

// Returns the colour with another opacity, from 0 to 1.
static inline Color color_fade(Color color, float opacity) {
    return (color & 0xffffffU) | (Color)(255 * opacity) << 24;
}

// Mixes a colour with the card's background, so that text can be read on it.
static inline Color theme_tint(const Theme *theme, Color color, float strength) {
    return color_mix(theme->card, color, strength);
}
