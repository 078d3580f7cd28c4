#include "ui/views/memory_levels.h"

#include <math.h>

enum { LEVEL_HEIGHT = 70, FIGURE_WIDTH = 230, THINNEST = 4, HEAD = 14, MARGIN = 28 };

Color memory_level_color(const Theme *theme, Level level) {
    return (Color[]){theme->muted, theme->green, theme->sky, theme->orange}[level];
}

static Shape level_shape(const Theme *theme, Level level) {
    Color color = memory_level_color(theme, level);
    return (Shape){.fill = theme_tint(theme, color, level ? 0.35F : 0.1F),
                   .stroke = color,
                   .line = 3,
                   .radius = 12};
}

static void draw_level(Frame *frame, Box box, Level level, const char *name, const char *size,
                       Text note) {
    DrawList *draw = &frame->draw;
    draw_shape(draw, box, level_shape(frame->theme, level));
    box = box_inset(box, 20, 0);
    widget_span(draw, &box, (TextStyle){.face = FACE_STRONG, .size = 32}, name);
    cut_left(&box, 14);
    widget_span(draw, &box, (TextStyle){.face = FACE_TEXT, .size = SIZE_BODY}, size);
    draw_text(
        draw, box,
        (TextStyle){.face = FACE_STRONG, .size = SIZE_LARGE, .color = 0, .align = ALIGN_RIGHT},
        note.s);
}

// `side` is -1 for reads, which go up on the left, and 1 for writes, which go down on the right.
static void draw_band(Frame *frame, Box gap, int side, double bytes, double most,
                      const char *what) {
    DrawList *draw = &frame->draw;
    Color color = side < 0 ? frame->theme->blue : frame->theme->vermilion;
    float room = gap.w - 2 * FIGURE_WIDTH - 3 * MARGIN;
    float width = bytes > 0 ? MAX(room * (float)(bytes / most), THINNEST) : 0;
    Box figure = side < 0 ? cut_left(&gap, FIGURE_WIDTH) : cut_right(&gap, FIGURE_WIDTH);
    Box band = {side < 0 ? gap.x + MARGIN : box_right(gap) - MARGIN - width, gap.y, width, gap.h};
    float middle = box_center(figure).y;
    float x = box_center(band).x;
    Align align = side < 0 ? ALIGN_RIGHT : ALIGN_LEFT;
    draw_text(draw, (Box){figure.x, middle - 40, figure.w, 44},
              (TextStyle){.face = FACE_MONO_STRONG, .size = 36, .color = color, .align = align},
              text_bytes((uint64_t)llround(bytes)).s);
    draw_text(
        draw, (Box){figure.x, middle + 4, figure.w, 30},
        (TextStyle){
            .face = FACE_TEXT, .size = SIZE_BODY, .color = frame->theme->muted, .align = align},
        what);
    if (width == 0)
        return;
    draw_shape(draw, band,
               (Shape){.fill = theme_tint(frame->theme, color, width <= THINNEST ? 1 : 0.55F)});
    widget_arrow_head(draw, (Point){x, middle - (float)side * HEAD},
                      (Point){x, middle + (float)side * HEAD}, 2 * HEAD, 4, color);
}

static Text hits(double asked, double passed_on) {
    return asked > 0 ? text_format("serves %.0f%% of its reads",
                                   floor(100 * MAX(1 - passed_on / asked, 0)))
                     : (Text){0};
}

void memory_levels_draw(Frame *frame, Box box, const Forecast *forecast) {
    const MemoryTraffic *traffic = &forecast->traffic;
    GpuModel card = gpu_model_of(forecast->profile);
    const double reads[] = {forecast->totals.read_sectors * SECTOR_BYTES,
                            traffic->l2_read_sectors * SECTOR_BYTES, traffic->dram_read_bytes};
    const double writes[] = {forecast->totals.write_sectors * SECTOR_BYTES,
                             (traffic->l2_write_sectors + traffic->atomic_sectors) * SECTOR_BYTES,
                             traffic->dram_write_bytes};
    double most = 1;
    for (int i = 0; i < COUNT_OF(reads); i++)
        most = MAX(most, reads[i] + writes[i]);
    const char *const names[] = {"Threads", "L1", "L2", "DRAM"};
    const Text sizes[] = {
        text_format("%s on an SM", text_plural((uint64_t)forecast->warps_an_sm, "warp").s),
        text_format("%s in each of %d SMs", text_bytes((uint64_t)forecast->l1_bytes).s,
                    card.gpu.multiprocessors),
        text_format("%s for all SMs", text_bytes((uint64_t)card.gpu.l2_bytes).s),
        text_format("%s; all is modelled for %s", text_bytes(card.gpu.global_bytes).s,
                    gpu_model_label(forecast->profile).s)};
    double shared = forecast->totals.shared_bytes;
    const Text notes[] = {
        shared > 0 ? text_format("and %s of shared accesses", text_bytes((uint64_t)shared).s)
                   : (Text){""},
        hits(reads[0], reads[1]), hits(reads[1], reads[2]),
        text_format("%s GB/s", text_count((uint64_t)(card.rates[RATE_DRAM_BYTES] / 1e9)).s)};
    float gap_height = (box.h - MEMORY_LEVELS * LEVEL_HEIGHT) / (MEMORY_LEVELS - 1);
    for (Level level = 0; level < MEMORY_LEVELS; level++) {
        draw_level(frame, cut_top(&box, LEVEL_HEIGHT), level, names[level], sizes[level].s,
                   notes[level]);
        if (level == LEVEL_DRAM)
            break;
        Box gap = cut_top(&box, gap_height);
        draw_band(frame, gap, -1, reads[level], most, "read");
        draw_band(frame, gap, 1, writes[level], most,
                  level == LEVEL_L2 ? "written so far" : "written");
    }
}
