// A slide's picture, stretched over a box.
flat in vec4 place; // the box's corner and size

uniform sampler2D image;

out vec4 color;

void main() {
    vec2 pixel = vec2(gl_FragCoord.x, screen.y - gl_FragCoord.y);
    color = texture(image, (pixel - place.xy) / place.zw);
}
