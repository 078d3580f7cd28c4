// An arrow is a quadratic Bézier curve, drawn as short straight segments. Its *obstacles* are the
// words that are already in the draw list. A few control points are tried, to either side of the
// straight line, and the one whose curve crosses the fewest obstacles is kept. Segments that still
// cross one are left out, so the arrow seems to pass behind it.
#include "ui/draw/widget_arrow.h"

#include <limits.h>
#include <math.h>

enum { SEGMENTS = 28, MOST_OBSTACLES = 96, PAGE_MARGIN = 8 };
enum { SHAFT_WIDTH = 3, HEAD_LENGTH = 17, WIDEST_OPEN_HEAD_LINE = 2 };

#define HEAD_LINE_WIDTH 3.5F
#define HEAD_SPREAD 0.42F // half of a head's width, as a fraction of its length
#define CURVE_REACH 0.6F  // how far from its middle an arrow can go, as a fraction of its length

typedef struct {
    Point from, control, to;
} ArrowCurve;

typedef struct {
    Box boxes[MOST_OBSTACLES];
    int count;
    Box page; // the part of the page that an arrow should stay in
} Obstacles;

// Returns the point that is `part` of the way from one point to another.
static Point between(Point from, Point to, float part) {
    return (Point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

// Returns the point that is at `distance` from one point, in the direction of another.
static Point toward(Point from, Point to, float distance) {
    return between(from, to, distance / hypotf(to.x - from.x, to.y - from.y));
}

// Returns the point on the curve at which a segment starts. Segment SEGMENTS starts at its end.
static Point segment_start(ArrowCurve curve, int segment) {
    float part = (float)segment / SEGMENTS;
    return between(between(curve.from, curve.control, part), between(curve.control, curve.to, part),
                   part);
}

// Lists the headings and labels in a box. The numbers in cells are centred, and are not among them.
static Obstacles find_obstacles(const DrawList *list, Box within) {
    Obstacles obstacles = {.page = box_inset(list->page, PAGE_MARGIN, PAGE_MARGIN)};
    for (int i = 0; i < list->items.count && obstacles.count < MOST_OBSTACLES; i++) {
        const DrawItem *item = &list->items.items[i];
        bool is_label = item->kind == DRAW_TEXT && item->type.align != ALIGN_CENTER;
        if (is_label && !box_is_empty(box_intersect(item->box, within)))
            obstacles.boxes[obstacles.count++] = box_inset(item->box, -4, -1);
    }
    return obstacles;
}

// Whether the middle or either end of a segment lies in an obstacle.
static bool is_blocked(const Obstacles *obstacles, Point start, Point end) {
    Point middle = between(start, end, 0.5F);
    for (int i = 0; i < obstacles->count; i++) {
        Box box = obstacles->boxes[i];
        if (box_has(box, start) || box_has(box, end) || box_has(box, middle))
            return true;
    }
    return false;
}

// Counts a curve's blocked segments. One segment off the page is as bad as all being blocked.
static int cost_of(const Obstacles *obstacles, ArrowCurve curve) {
    int cost = 0;
    for (int segment = 0; segment < SEGMENTS; segment++) {
        Point start = segment_start(curve, segment);
        if (!box_has(obstacles->page, start))
            cost += SEGMENTS;
        if (is_blocked(obstacles, start, segment_start(curve, segment + 1)))
            cost++;
    }
    return cost;
}

// Returns the gentlest of the curves that cost least.
static ArrowCurve choose_curve(const Obstacles *obstacles, Point from, Point to) {
    // Each is the control point's distance from the straight line, as a fraction of its length.
    static const float bends[] = {0.16F, -0.16F, 0.3F, -0.3F, 0.45F, -0.45F};
    Point middle = between(from, to, 0.5F);
    ArrowCurve best = {.from = from, .control = middle, .to = to};
    int least_cost = INT_MAX;
    for (int i = 0; i < COUNT_OF(bends) && least_cost > 0; i++) {
        ArrowCurve curve = best;
        curve.control =
            (Point){middle.x - bends[i] * (to.y - from.y), middle.y + bends[i] * (to.x - from.x)};
        int cost = cost_of(obstacles, curve);
        if (cost < least_cost) {
            best = curve;
            least_cost = cost;
        }
    }
    return best;
}

// Draws the head at `to` of an arrow that comes from `from`. `width` is that of its lines.
void widget_arrow_head(DrawList *list, Point from, Point to, float length, float width,
                       Color color) {
    Point back = toward(to, from, length);
    Point sideways = {HEAD_SPREAD * (back.y - to.y), HEAD_SPREAD * (to.x - back.x)};
    Point one_barb = {back.x - sideways.x, back.y - sideways.y};
    Point other_barb = {back.x + sideways.x, back.y + sideways.y};

    // A thin head is open. A thick one is filled with a fan of lines.
    int gaps = width > WIDEST_OPEN_HEAD_LINE ? (int)ceilf(2 * length / width) : 1;
    for (int i = 0; i <= gaps; i++)
        draw_line(list, to, between(one_barb, other_barb, (float)i / (float)gaps), width, color);
}

// Draws an arrow that stops short of its two ends by the given gaps. Nothing is drawn if the ends
// are too close.
void widget_arrow(DrawList *list, Point from, float from_gap, Point to, float to_gap, Color color) {
    float length = hypotf(to.x - from.x, to.y - from.y);
    if (length < from_gap + to_gap + HEAD_LENGTH)
        return;

    Point middle = between(from, to, 0.5F);
    float reach = CURVE_REACH * length;
    Obstacles obstacles =
        find_obstacles(list, box_inset((Box){middle.x, middle.y, 0, 0}, -reach, -reach));
    ArrowCurve curve = choose_curve(&obstacles, from, to);
    curve.from = toward(from, curve.control, from_gap);
    curve.to = toward(to, curve.control, to_gap);

    for (int segment = 0; segment < SEGMENTS; segment++) {
        Point start = segment_start(curve, segment);
        Point end = segment_start(curve, segment + 1);
        if (!is_blocked(&obstacles, start, end))
            draw_line(list, start, end, SHAFT_WIDTH, color);
    }
    widget_arrow_head(list, curve.control, curve.to, HEAD_LENGTH, HEAD_LINE_WIDTH, color);
}
