// Goes before every shader. Positions are in pixels, with y running down.
#version 330 core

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
