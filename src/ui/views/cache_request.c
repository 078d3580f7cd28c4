// Shows where the memory hierarchy found each sector of one *request*: the accesses that one warp
// makes with one instruction.
//
// Each cache line that the request reaches is a row of four sectors. A line's *fate* says which
// level served each of them. A word that the warp uses has that level's full colour, and the rest
// of its sector is pale. DRAM is read in *bursts* of several sectors, so a sector may also come
// along unasked, and is then hatched.
#include "ui/views/cache_request.h"

#include "ui/views/memory_levels.h"
#include "ui/views/source.h"
#include "ui/views/times.h"

enum { SOURCE_HEIGHT = 50, LEGEND_HEIGHT = 44, WIDEST_LABEL = 250 };
enum { MOST_ROWS = 11, TALLEST_ROW = 130 }; // More rows than this go into further columns.
enum { WORD_BYTES = LINE_BYTES / LINE_WORDS };

#define PALE_TINT 0.2F
#define LABEL_SHARE 0.38F // the most of a row's width that its label may take
#define ROW_MARGIN 0.12F  // above and below a row, as a share of its height

static Shape pale_shape(const Theme *theme, Level level) {
    return (Shape){.fill = theme_tint(theme, memory_level_color(theme, level), PALE_TINT)};
}

static Shape burst_shape(const Theme *theme) {
    Shape shape = pale_shape(theme, LEVEL_DRAM);
    shape.stroke = memory_level_color(theme, LEVEL_DRAM);
    shape.line = 2;
    shape.is_hatched = true;
    return shape;
}

// Draws the `nth` sector of a line. In a wide row, its words are set apart from each other.
static void draw_sector(DrawList *draw, Box box, const LineFate *fate, int nth, bool is_wide) {
    const Theme *theme = draw->theme;
    Level level = fate->levels[nth];
    Color color = memory_level_color(theme, level);
    bool is_asked_for = level != LEVEL_NONE;
    bool is_from_dram = fate->from_dram >> nth & 1;

    draw_shape(draw, box, is_asked_for ? pale_shape(theme, level) : (Shape){.fill = theme->card});
    if (is_from_dram && !is_asked_for)
        draw_shape(draw, box, burst_shape(theme));

    for (int word = 0; word < SECTOR_WORDS; word++) {
        bool is_used = fate->access.words >> (nth * SECTOR_WORDS + word) & 1;
        Box place = {box.x + box.w * (float)word / SECTOR_WORDS, box.y, box.w / SECTOR_WORDS,
                     box.h};
        if (is_used)
            draw_shape(draw, box_inset(place, is_wide ? 2 : 0, 0), (Shape){.fill = color});
    }
    draw_shape(draw, box, (Shape){.stroke = is_asked_for ? color : theme->edge, .line = 2});
}

// Names a cache line by its buffer and its offset in bytes, such as A+1,024. The low LINE_BITS of a
// line's number are its place in the buffer, and the rest say which buffer that is.
static Text line_name(const FollowedWarp *warp, uint32_t line) {
    uint64_t offset = (uint64_t)(line % (1U << LINE_BITS)) * LINE_BYTES;
    return text_format("%s+%s", warp->buffers[line >> LINE_BITS].s, text_count(offset).s);
}

static void draw_cache_line(DrawList *draw, Box row, const char *name, const LineFate *fate,
                            bool is_wide) {
    Box label = cut_left(&row, MIN(WIDEST_LABEL, LABEL_SHARE * row.w));
    cut_right(&label, 10);
    TextStyle style = {
        .face = FACE_MONO, .size = is_wide ? SIZE_LARGE : SIZE_SMALL, .align = ALIGN_RIGHT};
    draw_text(draw, label, style, name);

    float sector_width = row.w / LINE_SECTORS;
    for (int nth = 0; nth < LINE_SECTORS; nth++)
        draw_sector(draw, box_inset(cut_left(&row, sector_width), 3, 0), fate, nth, is_wide);
}

// Draws a request's lines in columns of equal length, centred vertically in the box.
static void draw_cache_lines(DrawList *draw, Box box, const FollowedWarp *warp,
                             const FollowedRequest *request) {
    int columns = DIVIDE_UP(request->count, MOST_ROWS);
    int rows = DIVIDE_UP(request->count, columns);
    float width = box.w / (float)columns;
    float height = MIN(box.h / (float)rows, TALLEST_ROW);

    for (int i = 0; i < request->count; i++) {
        const LineFate *fate = &warp->fates.items[request->first + i];
        int column = i / rows;
        float rows_from_middle = (float)(i % rows) - (float)rows / 2;
        Box row = {box.x + width * (float)column, box_center(box).y + height * rows_from_middle,
                   width, height};
        draw_cache_line(draw, box_inset(row, 0, ROW_MARGIN * height),
                        line_name(warp, fate->access.line).s, fate, columns == 1);
    }
}

static void draw_level_swatch(DrawList *draw, Box *line, Level level, const char *meaning) {
    widget_swatch(draw, line, (Shape){.fill = memory_level_color(draw->theme, level)}, meaning);
}

static void draw_legend(DrawList *draw, Box line, bool is_load) {
    if (is_load)
        draw_level_swatch(draw, &line, LEVEL_L1, "hit in L1");
    draw_level_swatch(draw, &line, LEVEL_L2, is_load ? "hit in L2" : "written in L2");
    draw_level_swatch(draw, &line, LEVEL_DRAM, "from DRAM");
    widget_swatch(draw, &line, pale_shape(draw->theme, LEVEL_NONE),
                  "pale: the unused part of a sector");
    widget_swatch(draw, &line, burst_shape(draw->theme), "came along in a burst");
}

// The totals over a request's lines.
typedef struct {
    int sectors;                   // that were asked for
    int found_in[MEMORY_LEVELS];   // those sectors, by the level that served them
    int dram_bytes, used_of_those; // what DRAM sent, and how much of it the request uses
} RequestFates;

// Adds up the fates of a request's lines. A sector that was not asked for has LEVEL_NONE.
static RequestFates add_up_fates(const FollowedWarp *warp, const FollowedRequest *request) {
    RequestFates totals = {0};
    for (int i = 0; i < request->count; i++) {
        const LineFate *fate = &warp->fates.items[request->first + i];
        for (int nth = 0; nth < LINE_SECTORS; nth++)
            totals.found_in[fate->levels[nth]]++;
        totals.dram_bytes += SECTOR_BYTES * __builtin_popcount(fate->from_dram);
        totals.used_of_those +=
            WORD_BYTES * __builtin_popcount(fate->access.words & line_words(fate->from_dram));
    }
    totals.sectors = request->count * LINE_SECTORS - totals.found_in[LEVEL_NONE];
    return totals;
}

// Appends where the sectors were found, such as "them in L2" or "1 in L1 and 3 only in DRAM".
static void append_places(Text *text, const RequestFates *totals) {
    static const char *const places[MEMORY_LEVELS] = {
        [LEVEL_L1] = "in L1", [LEVEL_L2] = "in L2", [LEVEL_DRAM] = "only in DRAM"};
    int place_count = 0;
    for (Level level = LEVEL_L1; level < MEMORY_LEVELS; level++)
        if (totals->found_in[level])
            place_count++;

    Word pronoun = totals->sectors > 1 ? (Word){"them"} : (Word){"it"};
    int listed = 0;
    for (Level level = LEVEL_L1; level < MEMORY_LEVELS; level++) {
        if (!totals->found_in[level])
            continue;
        Word how_many = place_count > 1 ? text_value(totals->found_in[level]) : pronoun;
        text_list(text, listed++, place_count, "and",
                  text_format("%s %s", how_many.s, places[level]).s);
    }
}

static Text caption_of(const FollowedWarp *warp, const FollowedRequest *request) {
    RequestFates totals = add_up_fates(warp, request);
    Text sectors = text_plural((uint64_t)totals.sectors, "sector");
    if (request->kind == SIM_STORE)
        return text_format("The warp stores to %s. A store goes to the L2, and reaches DRAM only "
                           "when its line is evicted.",
                           sectors.s);

    const char *verb = request->kind == SIM_LOAD ? "loads" : "updates";
    Text text = text_format("The warp %s %s, and finds ", verb, sectors.s);
    append_places(&text, &totals);
    if (totals.dram_bytes > totals.used_of_those)
        text_append(&text,
                    ". DRAM sends %d bytes, in bursts of %d, and this request uses %d of them",
                    totals.dram_bytes, BURST_SECTORS * SECTOR_BYTES, totals.used_of_those);
    text_append(&text, ".");
    return text;
}

// Fills the frame with one of a warp's requests, and sets the caption. `thread` is any thread of
// that warp.
void cache_request_draw(Frame *frame, LaunchThread thread, const FollowedWarp *warp,
                        const FollowedRequest *request) {
    DrawList *draw = &frame->draw;
    Box box = frame->content;
    if (frame_shows(frame, CARD_SOURCE)) {
        Excerpt source = source_at(frame->settings, warp->module, request->place);
        source_strip(frame, cut_top(&box, SOURCE_HEIGHT), source, request->place.line);
    }
    cut_top(&box, GAP);

    Dim3 grid = plan_main_launch(&frame->run->plan)->grid;
    Text heading = text_format(
        "Warp %d of block %s, %s. A row is a line of 128 bytes, with four sectors.",
        thread.thread / WARP_SIZE, finding_index(thread.block, grid).s, times_origin(frame).s);
    Box inside = widget_card(draw, box, heading.s);
    draw_legend(draw, cut_bottom(&inside, LEGEND_HEIGHT), request->kind == SIM_LOAD);
    draw_cache_lines(draw, inside, warp, request);
    frame->caption = caption_of(warp, request);
}
