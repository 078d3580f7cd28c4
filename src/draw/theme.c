#include "draw/theme.h"

const Theme *theme_get(ThemeKind kind) {
    static const Theme themes[] = {
        [THEME_LIGHT] = {RGB(0xfafaf7), RGB(0xffffff), RGB(0xc5cad3), RGB(0xeceef1), RGB(0x16181f),
                         RGB(0x4f596b), RGB(0x8a93a3), RGB(0xffeeb3), RGB(0x0072b2), RGB(0xd55e00),
                         RGB(0x00805e), RGB(0xb5418c), RGB(0xe69f00), RGB(0x56b4e9), RGB(0xf0e442)},
        [THEME_DARK] = {RGB(0x12141a), RGB(0x1c1f27), RGB(0x454c5a), RGB(0x2a2e39), RGB(0xf2f3f5),
                        RGB(0xaeb6c4), RGB(0x6f7889), RGB(0x54481a), RGB(0x56b4e9), RGB(0xf5843c),
                        RGB(0x2cc79b), RGB(0xe68cc2), RGB(0xe69f00), RGB(0x3d7fd6), RGB(0xc9c03a)},
    };
    return &themes[kind];
}

Color color_mix(Color from, Color to, float part) {
    Color mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        float a = (float)(from >> shift & 0xff), b = (float)(to >> shift & 0xff);
        mixed |= (Color)(a + (b - a) * part + 0.5F) << shift;
    }
    return mixed;
}
