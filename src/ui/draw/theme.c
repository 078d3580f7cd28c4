// Both themes use each colour for the same purpose. The dark theme's are lighter, so that text in
// them can be read on a dark page.
#include "ui/draw/theme.h"

const Theme *theme_get(ThemeKind kind) {
    static const Theme themes[] = {
        [THEME_LIGHT] =
            {
                .page = RGB(0xfafaf7),
                .card = RGB(0xffffff),
                .edge = RGB(0xc5cad3),
                .faint = RGB(0xeceef1),
                .ink = RGB(0x16181f),
                .muted = RGB(0x4f596b),
                .hatch = RGB(0x8a93a3),
                .highlight = RGB(0xffeeb3),
                .blue = RGB(0x0072b2),
                .vermilion = RGB(0xd55e00),
                .green = RGB(0x00805e),
                .purple = RGB(0xb5418c),
                .orange = RGB(0xe69f00),
                .sky = RGB(0x56b4e9),
                .yellow = RGB(0xf0e442),
            },
        [THEME_DARK] =
            {
                .page = RGB(0x12141a),
                .card = RGB(0x1c1f27),
                .edge = RGB(0x454c5a),
                .faint = RGB(0x2a2e39),
                .ink = RGB(0xf2f3f5),
                .muted = RGB(0xaeb6c4),
                .hatch = RGB(0x6f7889),
                .highlight = RGB(0x54481a),
                .blue = RGB(0x56b4e9),
                .vermilion = RGB(0xf5843c),
                .green = RGB(0x2cc79b),
                .purple = RGB(0xe68cc2),
                .orange = RGB(0xe69f00),
                .sky = RGB(0x3d7fd6),
                .yellow = RGB(0xc9c03a),
            },
    };
    return &themes[kind];
}

// Returns the colour that is `part` of the way from one to the other, in each of its four bytes.
Color color_mix(Color from, Color to, float part) {
    Color mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        float from_channel = (float)(from >> shift & 0xff);
        float to_channel = (float)(to >> shift & 0xff);
        float channel = from_channel + (to_channel - from_channel) * part;
        mixed |= (Color)(channel + 0.5F) << shift;
    }
    return mixed;
}
