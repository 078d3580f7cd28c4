#include "ui/scenes/gpu/machine.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { AXIS_WIDTH = 74, AXIS_HEIGHT = 32, LEGEND_HEIGHT = 36 };

const char *const machine_limit_names[] = {"threads", "block slots", "registers", "shared memory"};

static Shape shape_of(const Theme *theme, Limit limit) {
    const Color colors[] = {theme_tint(theme, theme->blue, 0.45F), theme->hatch, theme->vermilion,
                            theme->yellow};
    return (Shape){.fill = colors[limit]};
}

static TextStyle axis_type(const Frame *frame, Align align) {
    return (TextStyle){
        .face = FACE_MONO, .size = SIZE_SMALL, .color = frame->theme->muted, .align = align};
}

void machine_draw_occupancy(Frame *frame, Box box, const OccupancyPoint *points, int count,
                            int threads) {
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    Box plot = widget_card(draw, box, "Occupancy by threads in a block, and what limits it");
    Box legend = cut_bottom(&plot, LEGEND_HEIGHT);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        widget_swatch(draw, &legend, shape_of(theme, limit), machine_limit_names[limit]);
    Box labels = cut_bottom(&plot, AXIS_HEIGHT);
    cut_top(&plot, 32);
    cut_left(&plot, AXIS_WIDTH);
    for (int i = 0; i <= 2; i++) {
        float y = box_bottom(plot) - plot.h * (float)i / 2;
        draw_shape(draw, (Box){plot.x, y - 0.5F, plot.w, 1}, (Shape){.fill = theme->edge});
        draw_text(draw, (Box){plot.x - AXIS_WIDTH, y - 12, AXIS_WIDTH - 14, 24},
                  axis_type(frame, ALIGN_RIGHT), text_format("%d%%", 50 * i).s);
    }
    float width = plot.w / (float)count;
    int every = (int)ceilf(62 / width);
    int marked = 0;
    while (marked + 1 < count && points[marked].threads < threads)
        marked++;
    for (int i = 0; i < count; i++) {
        const Occupancy *occupancy = &points[i].occupancy;
        float height = plot.h * (float)occupancy->warps / (float)occupancy->most_warps;
        float x = plot.x + width * ((float)i + 0.5F);
        Shape shape = shape_of(theme, occupancy->limit);
        shape.stroke = i == marked ? theme->ink : shape.fill;
        shape.line = i == marked ? 3 : 0;
        draw_shape(draw, (Box){x - 0.42F * width, box_bottom(plot) - height, 0.84F * width, height},
                   shape);
        TextStyle type = i == marked ? (TextStyle){.face = FACE_MONO_STRONG,
                                                   .size = 22,
                                                   .color = 0,
                                                   .align = ALIGN_CENTER}
                                     : axis_type(frame, ALIGN_CENTER);
        if ((i - marked) % every == 0)
            draw_text(draw, (Box){x - 30, labels.y + 2, 60, labels.h}, type,
                      text_format("%d", points[i].threads).s);
        if (i == marked)
            draw_text(draw, (Box){MIN(x - 40, box_right(plot) - 62), plot.y - 32, 80, 28}, type,
                      occupancy_percent(occupancy).s);
    }
}

void machine_draw_limits(Frame *frame, Box box, const char *heading, const Occupancy *occupancy) {
    Word figures[LIMIT_COUNT];
    Bar bars[LIMIT_COUNT];
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        int allowed = occupancy->allowed[limit];
        figures[limit] = allowed == INT_MAX ? (Word){"any"} : text_count((uint64_t)allowed);
        bars[limit] = (Bar){
            .label = machine_limit_names[limit],
            .figure = figures[limit].s,
            .amount = MIN(allowed, occupancy->allowed[LIMIT_BLOCKS]),
            .shape = limit == occupancy->limit ? shape_of(frame->theme, limit)
                                               : (Shape){.fill = frame->theme->faint},
        };
    }
    widget_bars(&frame->draw, widget_card(&frame->draw, box, heading), bars, LIMIT_COUNT);
}

void machine_draw_schedule(Frame *frame, Box box, const Schedule *schedule, bool is_measured) {
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    Box plot = widget_card(
        draw, box,
        is_measured
            ? "Which SM ran which block, and when: measured, for blocks that all take as long"
            : "Which SM runs which block, and when: a model, for blocks that all take as long");
    Box labels = cut_bottom(&plot, AXIS_HEIGHT);
    Box left = cut_left(&plot, AXIS_WIDTH + 16);
    draw_text(draw, cut_top(&left, 24), axis_type(frame, ALIGN_LEFT), "SM 0");
    draw_text(draw, cut_bottom(&left, 24), axis_type(frame, ALIGN_LEFT),
              text_format("SM %d", schedule->sms - 1).s);
    cut_left(&labels, AXIS_WIDTH + 16);
    draw_text(draw, labels, axis_type(frame, ALIGN_LEFT), "start");
    draw_text(draw, labels, axis_type(frame, ALIGN_RIGHT),
              is_measured ? text_seconds(schedule->length).s
                          : text_plural((uint64_t)schedule->length, "wave").s);
    draw_shape(draw, box_inset(plot, -2, -2),
               (Shape){.fill = theme->card, .stroke = theme->edge, .line = 1.5F});
    int wave = schedule->sms * schedule->slots;
    int tail = schedule->count - schedule->count % wave;
    Box legend = box_inset(labels, 0.2F * labels.w, 0);
    legend.y += 3;
    widget_swatch(draw, &legend, (Shape){.fill = theme_tint(theme, theme->blue, 0.6F)},
                  "full waves");
    widget_swatch(draw, &legend, (Shape){.fill = theme->vermilion}, "the tail");
    float scale = plot.w / MAX(schedule->length, 1e-9F);
    float row = plot.h / (float)schedule->sms;
    // Each slot of an SM gets a row of its own if there is room. Otherwise the SM's blocks are
    // drawn on top of each other.
    bool is_stacked = row / (float)schedule->slots < 4;
    float height = is_stacked ? row : row / (float)schedule->slots;
    if (is_stacked && schedule->slots > 1)
        widget_swatch(draw, &legend, (Shape){.fill = color_fade(theme->vermilion, 0.35F)},
                      "paler: fewer blocks");
    // Blocks that would cover each other on an SM share one rectangle, which gets darker with each
    // block.
    struct {
        int item, blocks;
    } *last = memory_alloc((size_t)schedule->sms, sizeof *last);
    for (int block = 0; block < schedule->count; block++) {
        const Stay *stay = &schedule->stays[block];
        float width = (stay->end - stay->start) * scale;
        float y = plot.y + row * (float)stay->sm + (is_stacked ? 0 : height * (float)stay->slot);
        Box place = {plot.x + stay->start * scale, y, MAX(width - (width > 12 ? 3.0F : 0), 1),
                     height > 4 ? height - 1 : height};
        Color color = block >= tail      ? theme->vermilion
                      : block / wave % 2 ? theme->sky
                                         : theme->blue;
        const DrawItem *under = &draw->items.items[last[stay->sm].item];
        if (!is_stacked || !last[stay->sm].blocks || fabsf(under->box.x - place.x) > 4 ||
            color_fade(under->shape.fill, 1) != color) {
            draw_shape(draw, place, (Shape){0});
            last[stay->sm].item = draw->items.count - 1;
            last[stay->sm].blocks = 0;
        }
        float part = is_stacked ? (float)++last[stay->sm].blocks / (float)schedule->slots : 1;
        draw->items.items[last[stay->sm].item].shape.fill =
            color_fade(color, MAX(1 - powf(0.2F, part), 0.35F));
    }
    free(last);
}
