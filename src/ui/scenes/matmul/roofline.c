// A *roofline* chart plots kernels' speeds against their *intensity*, in FLOP per byte of DRAM,
// under the *roofs*: the ceilings that a GPU's bandwidth and arithmetic set. A rate of 0 is
// unknown. Both axes are logarithmic, so memory's ceiling is a straight slope, and each kind of
// arithmetic's is a level line. They meet at a *ridge*. A point is drawn as a *badge*: a disc with
// its number.
#include "ui/scenes/matmul/roofline.h"

#include "ui/scenes/common.h"

#include <math.h>

enum { AXIS_WIDTH = 70, AXIS_HEIGHT = 62, BADGE_RADIUS = 15, ROOF_LINE = 5, LEGEND_ROWS = 3 };
enum { MOST_RATE_INTERVALS = 8 }; // between the labels of the vertical axis

enum { TERA_POWER = 12 };
#define TERA 1e12

// In powers of ten: the width of the plot, and the room above its highest rate.
#define INTENSITY_DECADES 3.8
#define HEADROOM_DECADES 0.3

// A box on the page, and the values at its four sides as powers of ten.
typedef struct {
    Box box;
    double left, right, bottom, top;
} LogPlot;

// Formats a rate in TFLOP/s or TB/s, without the unit.
Text roofline_rate(double rate) {
    if (rate < 10 * TERA)
        return text_format("%.2g", rate / TERA);
    if (rate < 100 * TERA)
        return text_format("%.1f", rate / TERA);
    return text_format("%.0f", rate / TERA);
}

// Returns where a pair of values is on the page. One that is out of range lies on the plot's edge.
static Point plot_point(const LogPlot *plot, double flop_per_byte, double rate) {
    double x = (log10(flop_per_byte) - plot->left) / (plot->right - plot->left);
    double y = (log10(rate) - plot->bottom) / (plot->top - plot->bottom);
    return (Point){plot->box.x + plot->box.w * (float)CLAMP(x, 0, 1),
                   box_bottom(plot->box) - plot->box.h * (float)CLAMP(y, 0, 1)};
}

static TextStyle tick_style(const Theme *theme, Align align) {
    return (TextStyle){
        .face = FACE_MONO, .size = SIZE_SMALL, .color = theme->muted, .align = align};
}

// Draws a vertical line and a label at each power of ten, and the axis's name.
static void draw_intensity_axis(DrawList *draw, const LogPlot *plot) {
    Box box = plot->box;
    for (int power = (int)plot->left; power <= plot->right; power++) {
        float x = plot_point(plot, pow(10, power), 1).x;
        Box label = {x - 40, box_bottom(box) + 6, 80, 24};
        draw_shape(draw, (Box){x - 0.5F, box.y, 1, box.h}, (Shape){.fill = draw->theme->edge});
        draw_text(draw, label, tick_style(draw->theme, ALIGN_CENTER), text_value(pow(10, power)).s);
    }

    Box name = {box.x - AXIS_WIDTH, box_bottom(box) + 34, box.w + AXIS_WIDTH, 28};
    TextStyle style = common_note_style(draw->theme);
    style.align = ALIGN_CENTER;
    draw_text(draw, name, style, "FLOP per byte of DRAM, modelled");
}

// Draws a level line and a label in TFLOP/s at each power of ten, or at some if there are many.
static void draw_rate_axis(DrawList *draw, const LogPlot *plot) {
    Box box = plot->box;
    int step = (int)ceil((plot->top - plot->bottom) / MOST_RATE_INTERVALS);
    for (int power = (int)plot->bottom; power <= plot->top; power += step) {
        float y = plot_point(plot, 1, pow(10, power)).y;
        Box label = {box.x - AXIS_WIDTH - 10, y - 16, AXIS_WIDTH, 24};
        draw_shape(draw, (Box){box.x, y - 0.5F, box.w, 1}, (Shape){.fill = draw->theme->edge});
        draw_text(draw, label, tick_style(draw->theme, ALIGN_RIGHT),
                  text_value(pow(10, power - TERA_POWER)).s);
    }
}

static bool is_known(const RoofPoint *point) {
    return point->rate > 0 && point->flop_per_byte > 0;
}

static bool overlaps_any(Point badge, const Point *others, int count) {
    for (int i = 0; i < count; i++)
        if (hypotf(badge.x - others[i].x, badge.y - others[i].y) < 2 * BADGE_RADIUS + 2)
            return true;
    return false;
}

// Returns the place of a point's badge. It slides to the right until it is clear of the earlier
// badges, or to the left if the point is near the plot's right edge.
static Point place_badge(const LogPlot *plot, Point point, const Point *earlier, int count) {
    bool has_room_on_right = point.x < box_right(plot->box) - 4 * BADGE_RADIUS;
    Point badge = point;
    while (overlaps_any(badge, earlier, count))
        badge.x += has_room_on_right ? BADGE_RADIUS : -BADGE_RADIUS;
    return badge;
}

// Draws each point's badge, with a line to its true place if the badge had to move. All the lines
// are drawn first, so that none crosses a badge.
static void draw_points(DrawList *draw, const LogPlot *plot, const RoofPoint *points, int count) {
    Point badges[ROOFLINE_MOST_POINTS] = {0};
    for (int i = 0; i < count; i++) {
        if (!is_known(&points[i]))
            continue;
        Point point = plot_point(plot, points[i].flop_per_byte, points[i].rate);
        badges[i] = place_badge(plot, point, badges, i);
        draw_line(draw, point, badges[i], 3, points[i].color);
    }

    TextStyle style = {
        .face = FACE_MONO_STRONG,
        .size = WIDGET_NOTE_SIZE,
        .color = draw->theme->card,
        .align = ALIGN_CENTER,
    };
    for (int i = 0; i < count; i++) {
        if (!is_known(&points[i]))
            continue;
        Box disc = box_inset((Box){badges[i].x, badges[i].y, 0, 0}, -BADGE_RADIUS, -BADGE_RADIUS);
        draw_shape(draw, disc, (Shape){.fill = points[i].color, .radius = BADGE_RADIUS});
        draw_text(draw, disc, style, text_value(i + 1).s);
    }
}

static bool has_roofs(const Roofs *roofs) {
    return roofs->fp32 > 0 && roofs->dram > 0;
}

static double highest_roof(const Roofs *roofs) {
    return MAX(roofs->fp32, roofs->tensor);
}

// Draws the ceiling of one kind of arithmetic, from its ridge to the plot's right edge.
static void draw_level_roof(DrawList *draw, const LogPlot *plot, double rate, double dram,
                            Color color) {
    Point ridge = plot_point(plot, rate / dram, rate);
    draw_line(draw, ridge, (Point){box_right(plot->box), ridge.y}, ROOF_LINE, color);
}

// Draws the ceilings on the plot, and a row of the legend for each.
static void draw_roofs(DrawList *draw, const LogPlot *plot, const Roofs *roofs, Box legend) {
    const Theme *theme = draw->theme;
    double top = highest_roof(roofs);
    Point foot = plot_point(plot, 1, MIN(roofs->dram, top));
    Point ridge = plot_point(plot, top / roofs->dram, top);
    draw_line(draw, foot, ridge, ROOF_LINE, theme->orange);
    draw_level_roof(draw, plot, roofs->fp32, roofs->dram, theme->ink);

    Box tensor_row = cut_top(&legend, ROW);
    if (roofs->tensor > 0) {
        const char *name = roofs->is_measured ? "cuBLAS on tensor cores" : "tensor cores";
        Text tensor = text_format("%s, %s TFLOP/s", name, roofline_rate(roofs->tensor).s);
        draw_level_roof(draw, plot, roofs->tensor, roofs->dram, theme->purple);
        widget_swatch(draw, &tensor_row, (Shape){.fill = theme->purple}, tensor.s);
    }

    Box fp32_row = cut_top(&legend, ROW);
    Text fp32 = text_format("FP32 arithmetic, %s TFLOP/s", roofline_rate(roofs->fp32).s);
    Text dram = text_format("DRAM, %s TB/s", roofline_rate(roofs->dram).s);
    widget_swatch(draw, &fp32_row, (Shape){.fill = theme->ink}, fp32.s);
    widget_swatch(draw, &legend, (Shape){.fill = theme->orange}, dram.s);
}

// Places the plot in `room`, with its axes, and chooses a range that has all the roofs and points.
static LogPlot fit_plot(Box room, const RoofPoint *points, int count, const Roofs *roofs) {
    double least = has_roofs(roofs) ? MIN(roofs->dram, roofs->fp32) : TERA;
    double most = has_roofs(roofs) ? highest_roof(roofs) : TERA;
    for (int i = 0; i < count; i++) {
        if (points[i].rate > 0)
            least = MIN(least, points[i].rate);
        most = MAX(most, points[i].rate);
    }

    return (LogPlot){
        .box = {room.x + AXIS_WIDTH, room.y + 20, room.w - AXIS_WIDTH - 10,
                room.h - AXIS_HEIGHT - 28},
        .left = 0,
        .right = INTENSITY_DECADES,
        .bottom = floor(log10(least)),
        .top = log10(most) + HEADROOM_DECADES,
    };
}

void roofline_draw(Frame *frame, Box box, const RoofPoint *points, int count, Roofs roofs) {
    DrawList *draw = &frame->draw;
    Text heading =
        text_format("Roofline, in %s TFLOP/s", roofs.is_measured ? "measured" : "modelled");
    Box inside = widget_card(draw, box, heading.s);
    Box legend = cut_bottom(&inside, LEGEND_ROWS * ROW);
    LogPlot plot = fit_plot(inside, points, count, &roofs);

    draw_intensity_axis(draw, &plot);
    draw_rate_axis(draw, &plot);
    if (has_roofs(&roofs))
        draw_roofs(draw, &plot, &roofs, legend);
    draw_points(draw, &plot, points, count);
}
