// Draws what each source line's memory accesses cost, as small *badges* at the right of the source.
// A *request* is one warp's access, and its *pieces* are its sectors or its passes over the banks.
//
// The first column of badges is for global memory, and gives a line's sectors per request. If the
// kernel uses shared memory, a second column gives the degree of its bank conflicts: the passes
// that its requests took, divided by the fewest that they could have taken.
#include "ui/views/line_counts.h"

#include "base/path.h"
#include "ui/views/frame.h"

#include <string.h>

enum { OVERHANG = 8 }; // how far the badges reach into the card's margin

static Work work_of_line(const Counts *counts, const char *path, int number) {
    for (int i = 0; i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        if (line->line == number && strcmp(path_name(line->path), path_name(path)) == 0)
            return line->work;
    }
    return (Work){0};
}

static bool has_shared_column(const Counts *counts) {
    return traffic_sum(counts->work.shared).requests > 0;
}

// Returns how much of a row's width a line's badges take. It is 0 if `counts` is NULL.
float line_counts_width(const Counts *counts, const char *path, int line) {
    if (!counts)
        return 0;

    Work work = work_of_line(counts, path, line);
    bool has_global = traffic_sum(work.global).requests > 0;
    bool has_shared = traffic_sum(work.shared).requests > 0;
    if (!has_global && !has_shared)
        return 0;
    int columns = has_global && has_shared_column(counts) ? 2 : 1;
    return (float)(columns * LINE_COUNT_WIDTH - OVERHANG);
}

// Draws the sectors or passes of some traffic, divided by `per`. The badge is orange if they are
// well above the ideal.
static void draw_badge(DrawList *draw, Box box, Traffic traffic, uint64_t per) {
    if (!traffic.requests)
        return;

    const Theme *theme = draw->theme;
    Shape shape = {.fill = theme->faint, .radius = 6};
    TextStyle style = {.face = FACE_MONO, .size = SIZE_SMALL, .align = ALIGN_CENTER};
    if (traffic_is_wasteful(traffic)) {
        shape.fill = theme_tint(theme, theme->orange, 0.6F);
        style.face = FACE_MONO_STRONG;
    }
    box = box_inset(box, 2, 1);
    draw_shape(draw, box, shape);
    draw_text(draw, box, style, frame_ratio((double)traffic.pieces / (double)per).s);
}

void line_counts_draw(DrawList *draw, Box row, const Counts *counts, const char *path, int line) {
    Work work = work_of_line(counts, path, line);
    Traffic global = traffic_sum(work.global);
    Traffic shared = traffic_sum(work.shared);

    row.w += OVERHANG;
    if (has_shared_column(counts))
        draw_badge(draw, cut_right(&row, LINE_COUNT_WIDTH), shared, shared.ideal);
    draw_badge(draw, cut_right(&row, LINE_COUNT_WIDTH), global, global.requests);
}

// Says what the badges mean, at the right of the card's heading. `inside` is the card's content.
void line_counts_draw_heading(DrawList *draw, Box inside, const Counts *counts) {
    const char *global = counts_are_exact(counts) ? "sectors per request" : "sectors, estimated";
    const char *shared = has_shared_column(counts) ? " · n-way" : "";
    Box row = {inside.x, inside.y - CARD_HEADING_LINE, inside.w + OVERHANG, CARD_HEADING_LINE};
    TextStyle style = {
        .face = FACE_TEXT,
        .size = SIZE_SMALL,
        .color = draw->theme->muted,
        .align = ALIGN_RIGHT,
    };
    draw_text(draw, row, style, text_format("%s%s", global, shared).s);
}
