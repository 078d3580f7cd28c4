// The caches view: the bytes that cross the memory hierarchy, and what limits the launch's time.
// Its steps are one warp's requests, with where each sector was found.
#include "analysis/timing/words.h"
#include "ui/queries/speed.h"
#include "ui/state/cursor.h"
#include "ui/views/memory_levels.h"
#include "ui/views/source.h"
#include "ui/views/times.h"
#include "ui/views/views.h"

enum { LIMITS_WIDTH = 720, MOST_BARS = 7, BAR_ROW = 62, TIME_HEIGHT = 130 };
enum {
    STRIP_HEIGHT = 50,
    LEGEND_HEIGHT = 44,
    LABEL_WIDTH = 250,
    MOST_ROWS = 11,
    TALLEST_ROW = 130
};

static bool check(const SceneState *state, Error *error) {
    if (state->settings.scene->underlying)
        return error_set(error, ERROR_NOT_APPLICABLE, "open the kernel's own scene for its caches");
    return !state->settings.bug ||
           error_set(error, ERROR_NOT_APPLICABLE, "only correct kernels are modelled");
}

static const FollowedWarp *ask_warp(const SceneState *state, Scheduler *queries,
                                    const Error **failure) {
    LaunchThread thread = cursor_thread(state);
    thread.block = MAX(thread.block, 0);
    return forecast_ask_warp(queries, &state->settings, times_profile(state, queries), thread,
                             failure);
}

static int last_step(const SceneState *state, Scheduler *queries) {
    const Error *failure = NULL;
    const FollowedWarp *warp = ask_warp(state, queries, &failure);
    return warp ? warp->requests.count : failure ? LAST_STEP_UNKNOWN : LAST_STEP_PENDING;
}

static void draw_time(Frame *frame, Box box, const char *heading, double seconds) {
    draw_text(&frame->draw, widget_card(&frame->draw, box, heading),
              (TextStyle){.face = FACE_MONO_STRONG, .size = 54},
              seconds > 0 ? text_seconds(seconds).s : "…");
}

static void draw_limits(Frame *frame, Box box, const Forecast *forecast) {
    Box row = cut_top(&box, TIME_HEIGHT);
    if (frame_measures(frame) &&
        kernel_has_machine_code(plan_main_launch(&frame->run->plan)->kernel)) {
        Settings settings = settings_at_time_zero(&frame->shown->settings);
        const Speed *speed = speed_ask(frame->from.queries, &kernel_workload, &settings, NULL);
        draw_time(frame, cut_right(&row, (row.w - GAP) / 2), "Measured, caches warm",
                  speed ? speed->median : 0);
        cut_right(&row, GAP);
    }
    draw_time(frame, row, text_format("Modelled for %s", gpu_model_label(forecast->profile).s).s,
              forecast->seconds);
    cut_top(&box, GAP);
    Bar bars[MOST_BARS];
    Word figures[MOST_BARS];
    bool is_listed[BOUNDS] = {0};
    int count = 0;
    for (; count < MOST_BARS; count++) {
        int next = -1;
        for (int bound = 0; bound < BOUNDS; bound++)
            if (!is_listed[bound] && forecast->bounds[bound] > (next < 0 ? forecast->seconds / 500
                                                                         : forecast->bounds[next]))
                next = bound;
        if (next < 0)
            break;
        is_listed[next] = true;
        figures[count] = text_seconds(forecast->bounds[next]);
        bars[count] = (Bar){
            .label = forecast_bound_label(forecast, (Bound)next),
            .figure = figures[count].s,
            .amount = forecast->bounds[next],
            .shape = {.fill = count ? frame->theme->edge : frame->theme->purple},
        };
    }
    box.h = MIN(box.h, CARD_EXTRA + (float)count * 1.3F * BAR_ROW);
    widget_bars(&frame->draw,
                widget_card(&frame->draw, box, "The time that each would take on its own"), bars,
                count);
}

static void draw_launch(Frame *frame) {
    const Error *failure = NULL;
    const Forecast *forecast = times_forecast(frame, &frame->shown->settings, &failure);
    if (failure)
        frame->refusal = *failure;
    if (!forecast)
        return;
    Box box = frame->content;
    Box cards = frame_cut_column(frame, &box, LIMITS_WIDTH, 1 << CARD_COUNTS);
    Box card;
    if (frame_cut_card(frame, &cards, CARD_COUNTS, cards.h, &card))
        draw_limits(frame, card, forecast);
    memory_levels_draw(frame, box, forecast);
    frame->caption = text_format("This launch takes a modelled %s. %s",
                                 text_seconds(forecast->seconds).s, forecast_advice(forecast).s);
}

static Shape burst_shape(const Theme *theme) {
    Color color = memory_level_color(theme, LEVEL_DRAM);
    return (Shape){
        .fill = theme_tint(theme, color, 0.2F), .stroke = color, .line = 2, .is_hatched = true};
}

// A word that the warp uses has its level's full colour. The rest of its sector is pale, and a
// sector that only came along in a burst is hatched.
static void draw_line_of(Frame *frame, Box box, const FollowedWarp *warp, const LineFate *fate,
                         bool has_words) {
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    uint32_t line = fate->access.line;
    Box label = cut_left(&box, MIN(LABEL_WIDTH, 0.38F * box.w));
    cut_right(&label, 10);
    draw_text(draw, label,
              (TextStyle){.face = FACE_MONO,
                          .size = has_words ? SIZE_LARGE : SIZE_SMALL,
                          .color = 0,
                          .align = ALIGN_RIGHT},
              text_format("%s+%s", warp->buffers[line >> LINE_BITS].s,
                          text_count((uint64_t)(line % (1U << LINE_BITS)) * LINE_BYTES).s)
                  .s);
    float width = box.w / LINE_SECTORS;
    for (int i = 0; i < LINE_SECTORS; i++) {
        Box sector = box_inset(cut_left(&box, width), 3, 0);
        Level level = fate->levels[i];
        Color color = memory_level_color(theme, level);
        draw_shape(draw, sector,
                   level ? (Shape){.fill = theme_tint(theme, color, 0.2F)}
                         : (Shape){.fill = theme->card});
        if (!level && fate->from_dram >> i & 1)
            draw_shape(draw, sector, burst_shape(theme));
        for (int word = 0; word < SECTOR_WORDS; word++)
            if (fate->access.words >> (i * SECTOR_WORDS + word) & 1)
                draw_shape(draw,
                           box_inset((Box){sector.x + sector.w * (float)word / SECTOR_WORDS,
                                           sector.y, sector.w / SECTOR_WORDS, sector.h},
                                     has_words ? 2 : 0, 0),
                           (Shape){.fill = color});
        draw_shape(draw, sector, (Shape){.stroke = level ? color : theme->edge, .line = 2});
    }
}

static void draw_legend(Frame *frame, Box box, bool is_load) {
    static const char *const meanings[MEMORY_LEVELS] = {"", "hit in L1", "hit in L2", "from DRAM"};
    const Theme *theme = frame->theme;
    for (Level level = LEVEL_L1 + !is_load; level < MEMORY_LEVELS; level++)
        widget_swatch(&frame->draw, &box, (Shape){.fill = memory_level_color(theme, level)},
                      is_load || level == LEVEL_DRAM ? meanings[level] : "written in L2");
    widget_swatch(&frame->draw, &box, (Shape){.fill = theme_tint(theme, theme->muted, 0.2F)},
                  "pale: the unused part of a sector");
    widget_swatch(&frame->draw, &box, burst_shape(theme), "came along in a burst");
}

static Text caption_of_request(const FollowedRequest *request, const LineFate *fates) {
    static const char *const places[MEMORY_LEVELS] = {"", "in L1", "in L2", "only in DRAM"};
    int found[MEMORY_LEVELS] = {0};
    int sent = 0;
    int used = 0;
    int kinds = 0;
    for (const LineFate *fate = fates; fate < fates + request->count; fate++) {
        for (int i = 0; i < LINE_SECTORS; i++)
            found[fate->levels[i]]++;
        sent += SECTOR_BYTES * __builtin_popcount(fate->from_dram);
        used += 4 * __builtin_popcount(fate->access.words & line_words(fate->from_dram));
    }
    int sectors = request->count * LINE_SECTORS - found[LEVEL_NONE];
    Text text = text_format("The warp %s %s",
                            request->kind == SIM_LOAD    ? "loads"
                            : request->kind == SIM_STORE ? "stores to"
                                                         : "updates",
                            text_plural((uint64_t)sectors, "sector").s);
    if (request->kind == SIM_STORE)
        return text_format(
            "%s. A store goes to the L2, and reaches DRAM only when its line is evicted.", text.s);
    for (Level level = LEVEL_L1; level < MEMORY_LEVELS; level++)
        kinds += found[level] > 0;
    text_append(&text, ", and finds ");
    for (int level = LEVEL_L1, nth = 0; level < MEMORY_LEVELS; level++)
        if (found[level])
            text_list(&text, nth++, kinds, "and",
                      text_format("%s %s",
                                  kinds > 1     ? text_value(found[level]).s
                                  : sectors > 1 ? "them"
                                                : "it",
                                  places[level])
                          .s);
    if (sent > used)
        text_append(&text,
                    ". DRAM sends %d bytes, in bursts of %d, and this request uses %d of them",
                    sent, BURST_SECTORS * SECTOR_BYTES, used);
    text_append(&text, ".");
    return text;
}

static void draw_request(Frame *frame, const FollowedWarp *warp, const FollowedRequest *request) {
    Box box = frame->content;
    if (frame_shows(frame, CARD_SOURCE))
        source_strip(&frame->draw, cut_top(&box, STRIP_HEIGHT),
                     source_at(frame->settings, warp->module, request->place), request->place.line);
    cut_top(&box, GAP);
    LaunchThread thread = cursor_thread(frame->shown);
    Box inside = widget_card(
        &frame->draw, box,
        text_format(
            "Warp %d of block %s, %s. A row is a line of 128 bytes, with four sectors.",
            thread.thread / WARP_SIZE,
            finding_index(MAX(thread.block, 0), plan_main_launch(&frame->run->plan)->grid).s,
            times_origin(frame).s)
            .s);
    draw_legend(frame, cut_bottom(&inside, LEGEND_HEIGHT), request->kind == SIM_LOAD);
    int columns = DIVIDE_UP(request->count, MOST_ROWS);
    int rows = DIVIDE_UP(request->count, columns);
    float height = MIN(inside.h / (float)rows, TALLEST_ROW);
    float width = inside.w / (float)columns;
    const LineFate *fates = warp->fates.items + request->first;
    for (int i = 0; i < request->count; i++) {
        int column = i / rows;
        Box row = {inside.x + width * (float)column,
                   box_center(inside).y + height * ((float)(i % rows) - (float)rows / 2), width,
                   height};
        draw_line_of(frame, box_inset(row, 0, 0.12F * height), warp, &fates[i], columns == 1);
    }
    frame->caption = caption_of_request(request, fates);
}

static void draw(Frame *frame) {
    int step = frame->shown->cursor.numbered_step;
    const Error *failure = NULL;
    const FollowedWarp *warp = step ? ask_warp(frame->shown, frame->from.queries, &failure) : NULL;
    frame->caption = text_format("Passing the requests through the caches…");
    if (failure)
        frame->refusal = *failure;
    if (warp && warp->requests.count)
        draw_request(frame, warp, &warp->requests.items[MIN(step, warp->requests.count) - 1]);
    else if (warp || !step)
        draw_launch(frame);
}

static const Hint hints[] = {{"← →", "a warp's requests"}, {"k", "kernel"},   {"[ ]", "size"},
                             {"j", "next block"},          {"Esc", "result"}, {0}};

const View caches_view = {
    .name = "caches",
    .key = 'D',
    .draw = draw,
    .hints = hints,
    .steps = STEPS_NUMBERED,
    .milliseconds = 1100,
    .check = check,
    .last_step = last_step,
};
