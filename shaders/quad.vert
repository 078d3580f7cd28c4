layout(location = 0) in vec2 position;
layout(location = 1) in vec4 in_place;
layout(location = 2) in vec4 in_style;
layout(location = 3) in vec4 in_fill;
layout(location = 4) in vec4 in_stroke;

flat out vec4 place, style, fill, stroke;

void main() {
    place = in_place;
    style = in_style;
    fill = in_fill;
    stroke = in_stroke;
    gl_Position = vec4((position / screen * 2.0 - 1.0) * vec2(1, -1), 0, 1);
}
