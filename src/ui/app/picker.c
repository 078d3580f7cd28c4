// The *picker* is the page on which a *scene* is chosen: a subject, such as matrix multiplication.
// Each scene has a card with a thumbnail, which is not a stored image. The scene's real first frame
// is composed, and the items of its draw list are shrunk into the card. So thumbnails follow the
// theme, and are never out of date. A *painting* is a texture with the colours of an array's cells.
#include "ui/app/picker.h"

#include "ui/app/compose.h"

#include <stdlib.h>

// A thumbnail's frame is composed for this many pixels, which limits the size of its paintings.
enum { THUMBNAIL_WIDTH = 480, THUMBNAIL_HEIGHT = 270 };

enum { NAME_HEIGHT = 44, NAME_SIZE = 32 };

// The keys 1 to 9 open the first scenes.
enum { SCENES_WITH_KEYS = 9 };

// A shrunk line would almost vanish, so it is thickened by this much.
#define LINE_BOOST 1.5F

// Block borders would hide the tiny cells. Dividing their alpha by this, and not by 255, leaves
// about a third of their opacity.
#define BLOCK_LINE_DIVISOR 700

// Returns where a box lies after `from` has been scaled and moved onto `to`.
static Box shrunk(Box box, Box from, Box to) {
    float scale = to.w / from.w;
    return (Box){
        .x = to.x + (box.x - from.x) * scale,
        .y = to.y + (box.y - from.y) * scale,
        .w = box.w * scale,
        .h = box.h * scale,
    };
}

// Text would be too small to read, so it becomes a faint bar of half its height.
static DrawItem text_as_bar(const DrawItem *text) {
    return (DrawItem){
        .kind = DRAW_SHAPE,
        .box = box_inset(text->box, 0, 0.25F * text->box.h),
        .clip = text->clip,
        .shape = {.fill = color_fade(text->type.color, 0.3F)},
    };
}

// Shrinks the cells of a DRAW_CELLS item. Of their borders, only faint ones round blocks are kept.
static void shrink_cells(DrawItem *item, Box from, Box to) {
    Point origin = item->cells.origin;
    Point size = item->cells.cell;
    Box first_cell = shrunk((Box){origin.x, origin.y, size.x, size.y}, from, to);
    item->cells.origin = (Point){first_cell.x, first_cell.y};
    item->cells.cell = (Point){first_cell.w, first_cell.h};

    float alpha = (float)(item->cells.block_line >> 24);
    item->cells.block_line = color_fade(item->cells.block_line, alpha / BLOCK_LINE_DIVISOR);
    item->cells.block_line_width = 1;
    item->cells.cell_line = 0;
    item->cells.warp_line = 0;
}

// Adds the content of another frame to this one, shrunk into a box.
static void add_shrunk_frame(Frame *frame, const Frame *other, Box to) {
    // Cells refer to their paintings by index, and those indices now start later.
    int first_painting = frame->paintings.list.count;
    for (int i = 0; i < other->paintings.list.count; i++)
        *ARRAY_PUSH(&frame->paintings.list) = other->paintings.list.items[i];

    Box from = other->content;
    float scale = to.w / from.w;
    for (int i = 0; i < other->draw.items.count; i++) {
        const DrawItem *original = &other->draw.items.items[i];
        DrawItem item = original->kind == DRAW_TEXT ? text_as_bar(original) : *original;
        item.box = shrunk(item.box, from, to);
        item.clip = shrunk(item.clip, from, to);
        if (item.kind == DRAW_CELLS) {
            item.cells.painting += first_painting;
            shrink_cells(&item, from, to);
        } else {
            item.shape.line *= LINE_BOOST * scale;
            item.shape.radius *= scale;
        }
        *ARRAY_PUSH(&frame->draw.items) = item;
    }
}

// Draws what a state shows, in the middle of a box. Nothing is drawn until its kernels have run.
static void draw_thumbnail(Frame *frame, const State *state, Box box) {
    Settings settings = compose_picture_settings(state, frame->from.devices->gpu != NULL);
    FrameSources sources = frame->from;
    sources.state = state;
    sources.picture = query_ask(sources.queries, &thumbnail_query, &settings, NULL);
    sources.is_thumbnail = true;
    if (!sources.picture)
        return;

    Frame thumbnail = {0};
    compose_frame(&thumbnail, sources);
    Box content = thumbnail.content;
    float width = MIN(box.w, box.h * content.w / content.h);
    float height = width * content.h / content.w;
    add_shrunk_frame(frame, &thumbnail, box_inset(box, (box.w - width) / 2, (box.h - height) / 2));

    if (thumbnail.error.code)
        frame->error = thumbnail.error;
    frame_free(&thumbnail);
}

// Returns the box of one of `count` cards, which fill the content row by row.
static Box card_box(Box content, int index, int count) {
    int rows = DIVIDE_UP(count, PICKER_COLUMNS);
    int row = index / PICKER_COLUMNS;
    int column = index % PICKER_COLUMNS;

    // Each card's slot includes half a gap on every side.
    Box all = box_inset(content, -GAP / 2.0F, -GAP / 2.0F);
    Box slot = {
        .x = all.x + all.w * (float)column / PICKER_COLUMNS,
        .y = all.y + all.h * (float)row / (float)rows,
        .w = all.w / PICKER_COLUMNS,
        .h = all.h / (float)rows,
    };
    return box_inset(slot, GAP / 2.0F, GAP / 2.0F);
}

// Draws a scene's card, with its name and its key. Returns the box that is left for its thumbnail.
static Box draw_scene_card(Frame *frame, Box box, int index) {
    const Theme *theme = frame->theme;
    const State *state = frame->from.state;
    bool is_chosen = index == state->scene;
    Shape card = {
        .fill = theme->card,
        .stroke = is_chosen ? theme->blue : theme->edge,
        .line = is_chosen ? 6 : 2,
        .radius = 14,
    };
    draw_shape(&frame->draw, box, card);

    Box inside = box_inset(box, 18, 12);
    Box heading = cut_top(&inside, NAME_HEIGHT);
    Text key = index < SCENES_WITH_KEYS ? text_format("%d", index + 1) : (Text){0};
    TextStyle key_style = {
        .face = FACE_MONO,
        .size = SIZE_LARGE,
        .color = theme->muted,
        .align = ALIGN_RIGHT,
    };
    TextStyle name_style = {
        .face = FACE_STRONG,
        .size = NAME_SIZE,
        .color = is_chosen ? theme->blue : 0, // 0 is the theme's ink
    };
    draw_text(&frame->draw, heading, key_style, key.s);
    draw_text(&frame->draw, heading, name_style, state->table->scenes[index]->name);
    return inside;
}

void picker_draw(Frame *frame) {
    // The thumbnails show the scenes' defaults, whatever the user has changed. A State is large, so
    // this one is not on the stack.
    const SceneTable *table = frame->from.state->table;
    State *defaults = memory_alloc(1, sizeof *defaults);
    *defaults = state_default(table);
    defaults->theme = frame->from.state->theme;
    defaults->width = THUMBNAIL_WIDTH;
    defaults->height = THUMBNAIL_HEIGHT;

    // The scenes that can be opened by name come first. The one after them shows a user's program.
    for (int i = 0; i < table->named_count; i++) {
        frame->thumbnails[i] = card_box(frame->content, i, table->named_count);
        Box inside = draw_scene_card(frame, frame->thumbnails[i], i);
        defaults->scene = i;
        draw_thumbnail(frame, defaults, inside);
    }
    free(defaults);

    const Scene *chosen = frame->shown->settings.scene;
    frame->title = text_format("Scenes");
    frame->caption = text_format("%s: %s.", chosen->name, chosen->summary);
}
