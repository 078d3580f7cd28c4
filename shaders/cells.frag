// Magnifies painted texels to cells, and draws the borders of cells, warps and blocks.
uniform sampler2D texels;
uniform vec2 origin, cell_size, cells_per_texel;
uniform vec2 block_size, first_in_block;
uniform float first_thread, block_line_width;
uniform vec3 card_color, faint_color;
uniform vec4 cell_line, warp_line, block_line;

out vec4 color;

void main() {
    vec2 pixel = vec2(gl_FragCoord.x, screen.y - gl_FragCoord.y);
    vec2 at = (pixel - origin) / cell_size, cell = floor(at);
    ivec2 last = textureSize(texels, 0) - 1;
    vec4 texel = texelFetch(texels, clamp(ivec2((cell + 0.5) / cells_per_texel), ivec2(0), last), 0);

    // The alpha is a kind of cell: see kernels/paint.h.
    vec3 paint = texel.a > 0.5 ? texel.rgb : texel.a > 0.0 ? faint_color : hatched(card_color, pixel);

    vec2 into_cell = (at - cell) * cell_size;
    float thin = max(floor(scale + 0.5), 1.0);
    if (texel.a > 0.0 && min(into_cell.x, into_cell.y) < thin)
        paint = mix(paint, cell_line.rgb, cell_line.a);

    vec2 blocks = floor((cell + first_in_block + 0.5) / block_size);
    vec2 in_block = cell + first_in_block - blocks * block_size;
    float thread = first_thread + in_block.y * block_size.x + in_block.x;
    vec2 warps_before = floor((thread - vec2(1, block_size.x)) / 32.0);
    float warp = floor(thread / 32.0);
    if ((warps_before.x != warp && into_cell.x < thin) || (warps_before.y != warp && into_cell.y < thin))
        paint = mix(paint, warp_line.rgb, warp_line.a);

    vec2 into_block = in_block * cell_size + into_cell;
    vec2 to_border = min(into_block, block_size * cell_size - into_block);
    // Borders closer than a few pixels would hide the cells.
    vec2 apart = clamp(block_size * cell_size / (3.0 * block_line_width) - 1.0, 0.0, 1.0);
    vec2 on_border = apart * vec2(lessThan(to_border, vec2(0.5 * block_line_width)));
    color = vec4(mix(paint, block_line.rgb, block_line.a * max(on_border.x, on_border.y)), 1);
}
