// Draws the memory hierarchy for a *forecast*: what the model of a GPU says of a launch.
//
// The levels are boxes, one below the other, from the threads down to DRAM. In each gap between two
// levels, a band at the left carries the reads up, and a band at the right carries the writes down.
// All bands share one scale, so a cache that serves most of its reads shows as a narrowing.
#include "ui/views/memory_levels.h"

#include <math.h>

enum { LEVEL_HEIGHT = 70, FIGURE_WIDTH = 230, BAND_MARGIN = 28, THINNEST_BAND = 4 };
enum { ARROW_HEAD_LENGTH = 28 };

// The bytes that cross between a level and the one below it.
typedef struct {
    double read, written;
} LevelCrossing;

// The words in a level's box.
typedef struct {
    const char *name;
    Text size;
    Text note; // at the right
} LevelWords;

Color memory_level_color(const Theme *theme, Level level) {
    switch (level) {
    case LEVEL_L1: return theme->green;
    case LEVEL_L2: return theme->sky;
    case LEVEL_DRAM: return theme->orange;
    default: return theme->muted;
    }
}

// Returns the traffic below a level. In this file LEVEL_NONE stands for the threads.
static LevelCrossing crossing_below(const Forecast *forecast, Level level) {
    const MemoryTraffic *traffic = &forecast->traffic;
    switch (level) {
    case LEVEL_NONE:
        return (LevelCrossing){
            .read = forecast->totals.read_sectors * SECTOR_BYTES,
            .written = forecast->totals.write_sectors * SECTOR_BYTES,
        };
    case LEVEL_L1:
        return (LevelCrossing){
            .read = traffic->l2_read_sectors * SECTOR_BYTES,
            .written = (traffic->l2_write_sectors + traffic->atomic_sectors) * SECTOR_BYTES,
        };
    default:
        return (LevelCrossing){
            .read = traffic->dram_read_bytes,
            .written = traffic->dram_write_bytes,
        };
    }
}

// Says what share of the reads that reach a cache go no further.
static Text hit_rate_note(const Forecast *forecast, Level cache) {
    double asked = crossing_below(forecast, cache - 1).read;
    double passed_on = crossing_below(forecast, cache).read;
    if (asked <= 0)
        return (Text){0};
    return text_format("serves %.0f%% of its reads", floor(100 * MAX(1 - passed_on / asked, 0)));
}

static LevelWords words_of(const Forecast *forecast, Level level) {
    GpuModel model = gpu_model_of(forecast->profile);
    LevelWords words = {0};
    switch (level) {
    case LEVEL_NONE:
        words.name = "Threads";
        words.size =
            text_format("%s on an SM", text_plural((uint64_t)forecast->warps_an_sm, "warp").s);
        if (forecast->totals.shared_bytes > 0)
            words.note = text_format("and %s of shared accesses",
                                     text_bytes((uint64_t)forecast->totals.shared_bytes).s);
        break;
    case LEVEL_L1:
        words.name = "L1";
        words.size = text_format("%s in each of %d SMs", text_bytes((uint64_t)forecast->l1_bytes).s,
                                 model.gpu.multiprocessors);
        words.note = hit_rate_note(forecast, level);
        break;
    case LEVEL_L2:
        words.name = "L2";
        words.size = text_format("%s for all SMs", text_bytes((uint64_t)model.gpu.l2_bytes).s);
        words.note = hit_rate_note(forecast, level);
        break;
    default:
        words.name = "DRAM";
        words.size = text_format("%s; all is modelled for %s", text_bytes(model.gpu.global_bytes).s,
                                 gpu_model_label(forecast->profile).s);
        words.note =
            text_format("%s GB/s", text_count((uint64_t)(model.rates[RATE_DRAM_BYTES] / 1e9)).s);
    }
    return words;
}

static void draw_level(DrawList *draw, Box box, const Forecast *forecast, Level level) {
    Color color = memory_level_color(draw->theme, level);
    Color fill = theme_tint(draw->theme, color, level == LEVEL_NONE ? 0.1F : 0.35F);
    draw_shape(draw, box, (Shape){.fill = fill, .stroke = color, .line = 3, .radius = 12});

    LevelWords words = words_of(forecast, level);
    Box line = box_inset(box, 20, 0);
    widget_span(draw, &line, (TextStyle){.face = FACE_STRONG, .size = 32}, words.name);
    cut_left(&line, 14);
    widget_span(draw, &line, (TextStyle){.face = FACE_TEXT, .size = SIZE_BODY}, words.size.s);
    draw_text(draw, line,
              (TextStyle){.face = FACE_STRONG, .size = SIZE_LARGE, .align = ALIGN_RIGHT},
              words.note.s);
}

// Draws a number of bytes, with a word or two below it.
static void draw_figure(DrawList *draw, Box box, Align align, Color color, double bytes,
                        const char *what) {
    TextStyle number = {.face = FACE_MONO_STRONG, .size = 36, .color = color, .align = align};
    TextStyle words = {.size = SIZE_BODY, .color = draw->theme->muted, .align = align};
    float middle = box_center(box).y;
    draw_text(draw, (Box){box.x, middle - 40, box.w, 44}, number,
              text_bytes((uint64_t)llround(bytes)).s);
    draw_text(draw, (Box){box.x, middle + 4, box.w, 30}, words, what);
}

// Returns the width of a band. Reads and writes that add up to `most` would fill the gap.
static float band_width(Box gap, double bytes, double most) {
    float room = gap.w - 2 * FIGURE_WIDTH - 3 * BAND_MARGIN;
    return bytes > 0 ? MAX(room * (float)(bytes / most), THINNEST_BAND) : 0;
}

// Draws a band with an arrow's head on it, unless it has no width.
static void draw_band(DrawList *draw, Box band, Color color, bool goes_up) {
    if (band.w == 0)
        return;
    float strength = band.w <= THINNEST_BAND ? 1 : 0.55F;
    draw_shape(draw, band, (Shape){.fill = theme_tint(draw->theme, color, strength)});

    Point middle = box_center(band);
    float to_tip = goes_up ? -ARROW_HEAD_LENGTH / 2.0F : ARROW_HEAD_LENGTH / 2.0F;
    widget_arrow_head(draw, (Point){middle.x, middle.y - to_tip},
                      (Point){middle.x, middle.y + to_tip}, ARROW_HEAD_LENGTH, 4, color);
}

static void draw_reads(DrawList *draw, Box gap, double bytes, double most) {
    Color color = draw->theme->blue;
    float width = band_width(gap, bytes, most);
    draw_figure(draw, cut_left(&gap, FIGURE_WIDTH), ALIGN_RIGHT, color, bytes, "read");
    draw_band(draw, (Box){gap.x + BAND_MARGIN, gap.y, width, gap.h}, color, /*goes_up=*/true);
}

static void draw_writes(DrawList *draw, Box gap, double bytes, double most, const char *what) {
    Color color = draw->theme->vermilion;
    float width = band_width(gap, bytes, most);
    draw_figure(draw, cut_right(&gap, FIGURE_WIDTH), ALIGN_LEFT, color, bytes, what);
    draw_band(draw, (Box){box_right(gap) - BAND_MARGIN - width, gap.y, width, gap.h}, color,
              /*goes_up=*/false);
}

void memory_levels_draw(Frame *frame, Box box, const Forecast *forecast) {
    DrawList *draw = &frame->draw;
    double most = 1;
    for (Level level = LEVEL_NONE; level < LEVEL_DRAM; level++) {
        LevelCrossing crossing = crossing_below(forecast, level);
        most = MAX(most, crossing.read + crossing.written);
    }

    float gap_height = (box.h - MEMORY_LEVELS * LEVEL_HEIGHT) / (MEMORY_LEVELS - 1);
    for (Level level = LEVEL_NONE; level < LEVEL_DRAM; level++) {
        draw_level(draw, cut_top(&box, LEVEL_HEIGHT), forecast, level);

        // When the launch ends, the L2 still holds writes that will reach DRAM later.
        const char *written = level == LEVEL_L2 ? "written so far" : "written";
        LevelCrossing crossing = crossing_below(forecast, level);
        Box gap = cut_top(&box, gap_height);
        draw_reads(draw, gap, crossing.read, most);
        draw_writes(draw, gap, crossing.written, most, written);
    }
    draw_level(draw, cut_top(&box, LEVEL_HEIGHT), forecast, LEVEL_DRAM);
}
