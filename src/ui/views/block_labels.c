// Labels a grid's blocks "x=0", "x=1" and so on, above and to the left of the cells that they
// write.
//
// Every block is labelled if there is room, and otherwise every 2nd, 5th, 10th, 20th and so on. A
// label is centred on the part of its block that is in view, so it stays visible while the user
// pans across a large block.
#include "ui/views/block_labels.h"

#include <math.h>

enum { LABEL_PADDING = 8 }; // Neighbouring labels may overlap by this much.

// The share of a block that must be in view for the block to count as whole.
#define WHOLE_BLOCK 0.99

static TextStyle label_style(const Frame *frame) {
    return (TextStyle){
        .face = FACE_MONO,
        .size = SIZE_BODY,
        .color = frame->theme->muted,
        .align = ALIGN_CENTER,
    };
}

// Returns the width that a label needs along an axis of this many blocks.
float cells_block_label_width(const Frame *frame, int blocks) {
    Text longest = text_format("y=%d", blocks - 1);
    return draw_width(&frame->draw, label_style(frame), longest.s) + 2 * LABEL_PADDING;
}

// Returns the first of 1, 2, 5, 10, 20, 50 and so on, such that this many blocks can hold a label.
static int blocks_per_label(const Axis *axis, int block_cells, float label_length) {
    int blocks = 1;
    for (int i = 0; (double)blocks * block_cells * axis->cell < label_length; i++) {
        bool starts_with_two = i % 3 == 1;
        blocks = starts_with_two ? blocks / 2 * 5 : 2 * blocks;
    }
    return blocks;
}

// Labels the blocks along the x axis or the y axis. `strip` gives the labels' y and height for the
// x axis, and their x and width for the y axis.
static void label_axis(Frame *frame, const Axis *axis, int block_cells, Box strip, bool is_x) {
    int first;
    int end;
    axis_visible(axis, &first, &end);
    float length = is_x ? cells_block_label_width(frame, DIVIDE_UP(end, block_cells))
                        : SIZE_BODY + LABEL_PADDING;
    int every = blocks_per_label(axis, block_cells, length);
    int64_t first_block = ROUND_UP(first / block_cells, every);

    float free_from = -INFINITY;
    for (int64_t block = first_block; block * block_cells < end; block += every) {
        float from = MAX(axis_at(axis, (double)(block * block_cells)), axis->start);
        float to =
            MIN(axis_at(axis, (double)((block + 1) * block_cells)), axis->start + axis->length);
        float start = (from + to - length) / 2;
        bool is_sliver =
            to - from < length / 2 && to - from < WHOLE_BLOCK * block_cells * axis->cell;
        if (start < free_from || is_sliver)
            continue;

        Box box =
            is_x ? (Box){start, strip.y, length, strip.h} : (Box){strip.x, start, strip.w, length};
        draw_text(&frame->draw, box, label_style(frame),
                  text_format("%c=%d", is_x ? 'x' : 'y', (int)block).s);
        free_from = start + length - LABEL_PADDING;
    }
}

// Labels the blocks along both axes of an area. `block` is the size of one block, in cells.
void cells_name_blocks(Frame *frame, const CellArea *area, Dim3 block) {
    Box box = cells_box(area);
    Box above = {.y = box.y - BLOCK_LABEL_HEIGHT - 4, .h = BLOCK_LABEL_HEIGHT};
    label_axis(frame, &area->x, block.x, above, /*is_x=*/true);

    float width = cells_block_label_width(frame, DIVIDE_UP(area->y.count, block.y));
    Box beside = {.x = box.x - width, .w = width - LABEL_PADDING};
    label_axis(frame, &area->y, block.y, beside, /*is_x=*/false);
}
