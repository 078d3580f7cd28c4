// Draws a lesson's slide that has paragraphs or an image, in place of a launch. An image takes the
// right half of the slide, or all of it if there is no text. The paragraphs are set as large as
// will fit in the rest. One function both measures and draws them, so that the two cannot disagree.
#include "ui/app/slide_body.h"

#include "ui/app/quote.h"

// The distance between lines, and the gap between paragraphs, as multiples of the text's size.
#define LEADING 1.25F
#define PARAGRAPH_GAP 0.7F

// This part of the spare height goes above the text. Text that is exactly centred looks low.
#define SPARE_ABOVE 0.45F

enum { LARGEST_SIZE = 50, SIZE_STEP = 2, WIDEST_TEXT = 1500, IMAGE_GAP = 60 };
enum { ITEM_INDENT = 56, BULLET_INDENT = 14, BULLET_RADIUS = 7 };

// A paragraph that starts with this is an item of a list.
static const char item_mark[] = "- ";

// The slide's paragraphs, with the run's numbers in place of their quotes, such as {loads}.
typedef struct {
    Text texts[MOST_PARAGRAPHS];
    int count;
} FilledParagraphs;

// Draws the bullet beside the first line of an item.
static void draw_bullet(Frame *frame, Box indent, float size) {
    Box dot = {
        .x = indent.x + BULLET_INDENT,
        .y = indent.y + LEADING * size / 2 - BULLET_RADIUS,
        .w = 2 * BULLET_RADIUS,
        .h = 2 * BULLET_RADIUS,
    };
    draw_shape(&frame->draw, dot, (Shape){.fill = frame->theme->blue, .radius = BULLET_RADIUS});
}

// Lays one paragraph out at the top of a box, and draws it if `draws` is set. Returns its height.
static float lay_out_paragraph(Frame *frame, Box box, const char *text, float size, bool draws) {
    if (strncmp(text, item_mark, strlen(item_mark)) == 0) {
        text += strlen(item_mark);
        Box indent = cut_left(&box, ITEM_INDENT);
        if (draws)
            draw_bullet(frame, indent, size);
    }

    TextStyle style = {.face = FACE_TEXT, .size = size};
    box.h = LEADING * size * (float)widget_line_count(&frame->draw, box.w, style, text);
    if (draws)
        widget_paragraph(&frame->draw, box, style, text);
    return box.h;
}

// Does the same for all the paragraphs, one below another.
static float lay_out_paragraphs(Frame *frame, Box box, const FilledParagraphs *paragraphs,
                                float size, bool draws) {
    float top = box.y;
    float gap = PARAGRAPH_GAP * size;
    for (int i = 0; i < paragraphs->count; i++)
        cut_top(&box, lay_out_paragraph(frame, box, paragraphs->texts[i].s, size, draws) + gap);
    return box.y - top - gap;
}

static void draw_paragraphs(Frame *frame, Box box) {
    const Slide *slide = &frame->from.state->slide;
    FilledParagraphs paragraphs = {.count = slide->paragraph_count};
    for (int i = 0; i < paragraphs.count; i++)
        paragraphs.texts[i] = quote_fill(frame, slide->paragraphs[i], &frame->shown->settings);

    bool draws = false;
    float size = LARGEST_SIZE;
    float height = lay_out_paragraphs(frame, box, &paragraphs, size, draws);
    while (height > box.h && size > SIZE_SMALL) {
        size -= SIZE_STEP;
        height = lay_out_paragraphs(frame, box, &paragraphs, size, draws);
    }

    cut_top(&box, MAX(box.h - height, 0) * SPARE_ABOVE);
    draws = box.h > 0;
    lay_out_paragraphs(frame, box, &paragraphs, size, draws);
}

void slide_draw_body(Frame *frame) {
    const Slide *slide = &frame->from.state->slide;
    Box box = box_inset(frame->content, 0, 10);
    if (slide->image) {
        float image_width = slide->paragraph_count ? box.w / 2 : box.w;
        draw_image(&frame->draw, cut_right(&box, image_width), slide->image);
        cut_right(&box, IMAGE_GAP);
    } else {
        box = box_inset(box, MAX(box.w - WIDEST_TEXT, 0) / 2, 0);
    }
    draw_paragraphs(frame, box);
}
