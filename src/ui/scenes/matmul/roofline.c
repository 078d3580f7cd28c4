#include "ui/scenes/matmul/roofline.h"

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
    TextStyle type = {
        .face = FACE_MONO, .size = SIZE_SMALL, .color = draw->theme->muted, .align = ALIGN_CENTER};
    Box box = plot->box;
    for (int power = (int)plot->left; power <= plot->right; power++) {
        float x = place(plot, pow(10, power), 1).x;
        draw_shape(draw, (Box){x - 0.5F, box.y, 1, box.h}, (Shape){.fill = draw->theme->edge});
        draw_text(draw, (Box){x - 40, box_bottom(box) + 6, 80, 24}, type,
                  text_value(pow(10, power)).s);
    }
    draw_text(
        draw, (Box){box.x - AXIS_WIDTH, box_bottom(box) + 34, box.w + AXIS_WIDTH, 28},
        (TextStyle){.face = FACE_TEXT, .size = 22, .color = type.color, .align = ALIGN_CENTER},
        "FLOP per byte of DRAM, modelled");
    type.align = ALIGN_RIGHT;
    int every = (int)ceil((plot->top - plot->bottom) / 8);
    for (int power = (int)plot->bottom; power <= plot->top; power += every) {
        float y = place(plot, 1, pow(10, power)).y;
        draw_shape(draw, (Box){box.x, y - 0.5F, box.w, 1}, (Shape){.fill = draw->theme->edge});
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
        Point at = place(plot, points[i].flop_per_byte, points[i].rate);
        Point *badge = &badges[i];
        *badge = at;
        for (int j = 0; j < i; j++)
            if (hypotf(badge->x - badges[j].x, badge->y - badges[j].y) < 2 * RADIUS + 2) {
                badge->x += at.x < box_right(plot->box) - 4 * RADIUS ? RADIUS : -RADIUS;
                j = -1;
            }
        draw_line(draw, at, *badge, 3, points[i].color);
    }
    for (int i = 0; i < count; i++) {
        Box badge = box_inset((Box){.x = badges[i].x, .y = badges[i].y}, -RADIUS, -RADIUS);
        if (badges[i].x == 0)
            continue;
        draw_shape(draw, badge, (Shape){.fill = points[i].color, .radius = RADIUS});
        draw_text(draw, badge,
                  (TextStyle){.face = FACE_MONO_STRONG,
                              .size = 22,
                              .color = draw->theme->card,
                              .align = ALIGN_CENTER},
                  text_value(i + 1).s);
    }
}

static void draw_roof(DrawList *draw, const Plot *plot, double rate, double dram, Color color) {
    Point ridge = place(plot, rate / dram, rate);
    draw_line(draw, ridge, (Point){box_right(plot->box), ridge.y}, 5, color);
}

void roofline_draw(Frame *frame, Box box, const RoofPoint *points, int count, Roofs roofs) {
    DrawList *draw = &frame->draw;
    const Theme *theme = draw->theme;
    Box inside = widget_card(draw, box,
                             roofs.is_measured ? "Roofline, in measured TFLOP/s"
                                               : "Roofline, in modelled TFLOP/s");
    Box legend = cut_bottom(&inside, 3 * ROW);
    bool has_roof = roofs.fp32 > 0 && roofs.dram > 0;
    double top = MAX(roofs.fp32, roofs.tensor);
    double least = has_roof ? MIN(roofs.dram, roofs.fp32) : 1e12;
    double most = has_roof ? top : 1e12;
    for (int i = 0; i < count; i++) {
        least = points[i].rate > 0 ? MIN(least, points[i].rate) : least;
        most = MAX(most, points[i].rate);
    }
    Plot plot = {
        .box = {inside.x + AXIS_WIDTH, inside.y + 20, inside.w - AXIS_WIDTH - 10,
                inside.h - AXIS_HEIGHT - 28},
        .left = 0,
        .right = 3.8,
        .bottom = floor(log10(least)),
        .top = log10(most) + 0.3,
    };
    draw_axes(draw, &plot);
    if (has_roof) {
        draw_line(draw, place(&plot, 1, MIN(roofs.dram, top)), place(&plot, top / roofs.dram, top),
                  5, theme->orange);
        draw_roof(draw, &plot, roofs.fp32, roofs.dram, theme->ink);
        Box row = cut_top(&legend, ROW);
        if (roofs.tensor > 0) {
            draw_roof(draw, &plot, roofs.tensor, roofs.dram, theme->purple);
            widget_swatch(draw, &row, (Shape){.fill = theme->purple},
                          text_format("%s, %s TFLOP/s",
                                      roofs.is_measured ? "cuBLAS on tensor cores" : "tensor cores",
                                      roofline_rate(roofs.tensor).s)
                              .s);
        }
        row = cut_top(&legend, ROW);
        widget_swatch(draw, &row, (Shape){.fill = theme->ink},
                      text_format("FP32 arithmetic, %s TFLOP/s", roofline_rate(roofs.fp32).s).s);
        widget_swatch(draw, &legend, (Shape){.fill = theme->orange},
                      text_format("DRAM, %s TB/s", roofline_rate(roofs.dram).s).s);
    }
    draw_points(draw, &plot, points, count);
}
