#include "scenes/matmul/roofline.h"

#include <math.h>

enum { AXIS_WIDTH = 70, AXIS_HEIGHT = 62, RADIUS = 15, MOST_POINTS = 16 };

// Both axes are logarithmic, so the four bounds are base-10 logarithms.
typedef struct {
    Box box;
    double left, right, bottom, top;
} Plot;

Text roofline_rate(double rate) {
    return text_format(rate < 1e13 ? "%.2g" : rate < 1e14 ? "%.1f" : "%.0f", rate / 1e12);
}

static Point place(const Plot *plot, double flop_per_byte, double rate) {
    double x = (log10(flop_per_byte) - plot->left) / (plot->right - plot->left);
    double y = (log10(rate) - plot->bottom) / (plot->top - plot->bottom);
    return (Point){plot->box.x + plot->box.w * (float)CLAMP(x, 0, 1),
                   box_bottom(plot->box) - plot->box.h * (float)CLAMP(y, 0, 1)};
}

static void draw_axes(DrawList *draw, const Plot *plot) {
    Type type = {FACE_MONO, SIZE_SMALL, draw->theme->muted, ALIGN_CENTER};
    Box box = plot->box;
    for (int power = (int)plot->left; power <= plot->right; power++) {
        float x = place(plot, pow(10, power), 1).x;
        draw_shape(draw, (Box){x - 0.5F, box.y, 1, box.h}, (Shape){draw->theme->edge});
        draw_text(draw, (Box){x - 30, box_bottom(box) + 6, 60, 24}, type,
                  text_value(pow(10, power)).s);
    }
    draw_text(draw, (Box){box.x - AXIS_WIDTH, box_bottom(box) + 34, box.w + AXIS_WIDTH, 28},
              (Type){FACE_TEXT, 22, type.color, ALIGN_CENTER}, "FLOP per byte loaded");
    type.align = ALIGN_RIGHT;
    int every = (int)ceil((plot->top - plot->bottom) / 8);
    for (int power = (int)plot->bottom; power <= plot->top; power += every) {
        float y = place(plot, 1, pow(10, power)).y;
        draw_shape(draw, (Box){box.x, y - 0.5F, box.w, 1}, (Shape){draw->theme->edge});
        draw_text(draw, (Box){box.x - AXIS_WIDTH - 10, y - 16, AXIS_WIDTH, 24}, type,
                  text_value(pow(10, power - 12)).s);
    }
}

// A point that would cover an earlier one is moved aside, with a line to its true place.
static void draw_points(DrawList *draw, const Plot *plot, const RoofPoint *points, int count) {
    Point badges[MOST_POINTS] = {0};
    for (int i = 0; i < count; i++) {
        if (points[i].rate <= 0 || points[i].flop_per_byte <= 0)
            continue;
        Point at = place(plot, points[i].flop_per_byte, points[i].rate), *badge = &badges[i];
        *badge = at;
        for (int j = 0; j < i; j++)
            if (hypotf(badge->x - badges[j].x, badge->y - badges[j].y) < 2 * RADIUS + 2) {
                badge->x += at.x < box_right(plot->box) - 4 * RADIUS ? RADIUS : -RADIUS;
                j = -1;
            }
        draw_line(draw, at, *badge, 3, points[i].color);
    }
    for (int i = 0; i < count; i++) {
        Box badge = box_inset((Box){badges[i].x, badges[i].y}, -RADIUS, -RADIUS);
        if (badges[i].x == 0)
            continue;
        draw_shape(draw, badge, (Shape){points[i].color, .radius = RADIUS});
        draw_text(draw, badge, (Type){FACE_MONO_STRONG, 22, draw->theme->card, ALIGN_CENTER},
                  text_value(i + 1).s);
    }
}

void roofline_draw(Frame *frame, Box box, const RoofPoint *points, int count, double flop_a_second,
                   double bytes_a_second) {
    DrawList *draw = &frame->draw;
    Box inside = widget_card(draw, box, "Roofline, in TFLOP/s");
    Box legend = cut_bottom(&inside, 2 * ROW);
    bool has_roof = flop_a_second > 0 && bytes_a_second > 0;
    double least = has_roof ? MIN(bytes_a_second / 10, flop_a_second) : 1e12,
           most = has_roof ? flop_a_second : 1e12;
    for (int i = 0; i < count; i++) {
        least = points[i].rate > 0 ? MIN(least, points[i].rate) : least;
        most = MAX(most, points[i].rate);
    }
    Plot plot = {{inside.x + AXIS_WIDTH, inside.y + 20, inside.w - AXIS_WIDTH - 10,
                  inside.h - AXIS_HEIGHT - 28},
                 -1,
                 2.3,
                 floor(log10(least)),
                 log10(most) + 0.3};
    draw_axes(draw, &plot);
    if (has_roof) {
        Point ridge = place(&plot, flop_a_second / bytes_a_second, flop_a_second);
        draw_line(draw, place(&plot, 0.1, MIN(bytes_a_second / 10, flop_a_second)), ridge, 5,
                  draw->theme->orange);
        draw_line(draw, ridge, (Point){box_right(plot.box), ridge.y}, 5, draw->theme->ink);
        Box row = cut_top(&legend, ROW);
        widget_swatch(draw, &row, (Shape){draw->theme->ink},
                      text_format("FP32 arithmetic, %s TFLOP/s", roofline_rate(flop_a_second).s).s);
        widget_swatch(draw, &legend, (Shape){draw->theme->orange},
                      text_format("a copy in memory, %s TB/s", roofline_rate(bytes_a_second).s).s);
    }
    draw_points(draw, &plot, points, count);
}
