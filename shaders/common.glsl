// Goes before every shader, after the line that asks for GLSL 3.30 or GLSL ES 3.00. Positions are
// in pixels, with y running down.
precision highp float;
precision highp int;

uniform vec2 screen;
uniform float scale; // pixels to a unit of the draw list
uniform vec3 hatch_color;

// How much of a pixel is covered, at a distance inside an edge.
float coverage(float inside) {
    return clamp(inside + 0.5, 0.0, 1.0);
}

vec3 hatched(vec3 ground, vec2 pixel) {
    float period = max(floor(12.0 * scale), 5.0);
    float away = abs(fract((pixel.x + pixel.y) / period) - 0.5) * period * 0.707;
    return mix(ground, hatch_color, coverage(max(0.8 * scale, 0.5) - away));
}
