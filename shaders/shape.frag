// Rounded boxes, lines and glyphs. A line is a box that is turned.
flat in vec4 place; // a box's centre and half size; for a glyph, from the pixel to the atlas
flat in vec4 style; // radius, stroke width (-1 for a glyph, -2 for hatching), and the x axis
flat in vec4 fill, stroke;

uniform sampler2D atlas;

out vec4 color;

void main() {
    vec2 pixel = vec2(gl_FragCoord.x, screen.y - gl_FragCoord.y);
    if (style.y == -1.0) {
        color = vec4(fill.rgb, fill.a * texelFetch(atlas, ivec2(pixel + place.xy), 0).r);
        return;
    }
    vec2 from = pixel - place.xy;
    vec2 turned = vec2(dot(from, style.zw), dot(from, vec2(-style.w, style.z)));
    vec2 corner = abs(turned) - place.zw + style.x;
    float inside = style.x - length(max(corner, 0.0)) - min(max(corner.x, corner.y), 0.0);
    color = style.y == -2.0 ? vec4(hatched(fill.rgb, pixel), 1)
                            : mix(stroke, fill, coverage(inside - style.y));
    color.a *= coverage(inside);
}
