#include "ui/app/picker.h"

#include "ui/app/compose.h"

#include <stdlib.h>

enum { NAME_HEIGHT = 44, PAGE_WIDTH = 1920, PAGE_HEIGHT = 1080 };

static Box shrunk(Box box, Box from, Box to) {
    float scale = to.w / from.w;
    return (Box){to.x + (box.x - from.x) * scale, to.y + (box.y - from.y) * scale, box.w * scale,
                 box.h * scale};
}

// Text would be too small to read, so it becomes a faint bar.
static void add_shrunk(Frame *frame, const Frame *small, Box to) {
    Box from = small->content;
    float scale = to.w / from.w;
    int first_painting = frame->paintings.list.count;
    for (int i = 0; i < small->paintings.list.count; i++)
        *ARRAY_PUSH(&frame->paintings.list) = small->paintings.list.items[i];
    for (int i = 0; i < small->draw.items.count; i++) {
        DrawItem item = small->draw.items.items[i];
        if (item.kind == DRAW_TEXT) {
            Color color = item.type.color;
            item = (DrawItem){.kind = DRAW_SHAPE,
                              .box = box_inset(item.box, 0, 0.25F * item.box.h),
                              .clip = item.clip,
                              .shape = {.fill = color_fade(color, 0.3F)}};
        }
        item.box = shrunk(item.box, from, to);
        item.clip = shrunk(item.clip, from, to);
        if (item.kind == DRAW_CELLS) {
            Box origin = shrunk((Box){item.cells.origin.x, item.cells.origin.y, item.cells.cell.x,
                                      item.cells.cell.y},
                                from, to);
            item.cells.painting += first_painting;
            item.cells.origin = (Point){origin.x, origin.y};
            item.cells.cell = (Point){origin.w, origin.h};
            item.cells.cell_line = item.cells.warp_line = 0;
            item.cells.block_line =
                color_fade(item.cells.block_line, (float)(item.cells.block_line >> 24) / 700);
            item.cells.block_line_width = 1;
        } else {
            item.shape.line *= 1.5F * scale;
            item.shape.radius *= scale;
        }
        *ARRAY_PUSH(&frame->draw.items) = item;
    }
}

static void draw_thumbnail(Frame *frame, const State *state, Box box) {
    Settings settings = compose_picture_settings(state, frame->from.devices->gpu);
    FrameSources sources = frame->from;
    sources.state = state;
    sources.picture = query_ask(sources.queries, &thumbnail_query, &settings, NULL);
    sources.is_thumbnail = true;
    if (!sources.picture)
        return;
    Frame small = {0};
    compose_frame(&small, sources);
    float width = MIN(box.w, box.h * small.content.w / small.content.h);
    float height = width * small.content.h / small.content.w;
    add_shrunk(frame, &small, box_inset(box, (box.w - width) / 2, (box.h - height) / 2));
    frame->error = small.error.code ? small.error : frame->error;
    frame_free(&small);
}

void picker_draw(Frame *frame) {
    const Theme *theme = frame->theme;
    State *state = memory_alloc(1, sizeof *state);
    const SceneTable *table = frame->from.state->table;
    *state = state_default(table);
    state->theme = frame->from.state->theme;
    state->width = PAGE_WIDTH / 4;
    state->height = PAGE_HEIGHT / 4;
    int rows = DIVIDE_UP(table->named_count, PICKER_COLUMNS);
    Box all = box_inset(frame->content, -GAP / 2.0F, -GAP / 2.0F);
    for (int id = 0; id < table->named_count; id++) {
        int row = id / PICKER_COLUMNS;
        Box card = {all.x + all.w * (float)(id % PICKER_COLUMNS) / PICKER_COLUMNS,
                    all.y + all.h * (float)row / (float)rows, all.w / PICKER_COLUMNS,
                    all.h / (float)rows};
        card = frame->thumbnails[id] = box_inset(card, GAP / 2.0F, GAP / 2.0F);
        bool is_chosen = id == frame->from.state->scene;
        draw_shape(&frame->draw, card,
                   (Shape){.fill = theme->card,
                           .stroke = is_chosen ? theme->blue : theme->edge,
                           .line = is_chosen ? 6 : 2,
                           .radius = 14});
        Box inside = box_inset(card, 18, 12);
        Box name = cut_top(&inside, NAME_HEIGHT);
        draw_text(
            &frame->draw, name,
            (TextStyle){
                .face = FACE_MONO, .size = SIZE_LARGE, .color = theme->muted, .align = ALIGN_RIGHT},
            id < 9 ? text_format("%d", id + 1).s : "");
        draw_text(
            &frame->draw, name,
            (TextStyle){.face = FACE_STRONG, .size = 32, .color = is_chosen ? theme->blue : 0},
            table->scenes[id]->name);
        state->scene = id;
        draw_thumbnail(frame, state, inside);
    }
    free(state);
    const Scene *chosen = frame->shown->settings.scene;
    frame->title = text_format("Scenes");
    frame->caption = text_format("%s: %s.", chosen->name, chosen->summary);
}
