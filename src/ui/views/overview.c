#include "ui/views/overview.h"

#include "analysis/timing/words.h"
#include "base/values.h"
#include "ui/views/patches.h"
#include "ui/views/source.h"
#include "ui/views/stepping.h"

#include <math.h>

enum { BAR_ROW = 34, TALLEST_ROW = 100, NOTE_HEIGHT = 52 };
enum { IDLE = 1, WORKING, IN_WARP, LEVELS };

double overview_sectors(const Counts *counts) {
    Traffic all = traffic_sum(counts->work.global);
    return all.requests ? (double)all.pieces / (double)all.requests : 0;
}

Text overview_bandwidth(double bytes, double seconds) {
    double rate = bytes / seconds / 1e9;
    return text_format("%s GB/s", rate < 10 ? text_value(round(10 * rate) / 10).s
                                            : text_count((uint64_t)llround(rate)).s);
}

static const char *limit_of(const KernelTimes *times) {
    return forecast_bound_label(times->forecast, (Bound)times->forecast->limit);
}

Text overview_modelled(const Frame *frame, const KernelTimes *times, double bytes) {
    if (!times->forecast)
        return (Text){0};
    return text_format("As %s: %s, limited by %s.", times_origin(frame).s,
                       overview_bandwidth(bytes, times->forecast->seconds).s, limit_of(times));
}

void overview_set_title(Frame *frame, const char *title, const char *sizes) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    frame->title = text_format("%s", title);
    frame->subtitle =
        frame->settings->scene->has_flat_blocks
            ? text_format("%s   block %d   grid %d", sizes, launch->block.x, launch->grid.x)
            : text_format("%s   block %s   grid %s", sizes, frame_xyz(launch->block, false).s,
                          frame_xyz(launch->grid, false).s);
}

static void mark_request(const Stepping *stepping, const BufferPanel *panel) {
    Patches patches = patches_open(&panel->area);
    const Trace *trace = &stepping->trace;
    for (const TracedAccess *touch = trace->accesses.items;
         touch < trace->accesses.items + trace->accesses.count; touch++) {
        Spot spot = touch->thread / WARP_SIZE == stepping->selected.thread / WARP_SIZE
                        ? stepping_spot(stepping, touch->region, touch->offset)
                        : (Spot){0};
        if (spot.panel && spot.panel->area.buffer == panel->area.buffer)
            patches_set(&patches, spot.cell, 1);
    }
    if (!panel_has_own_colors(panel) && !panel->is_gray)
        patches_fill(
            stepping->frame, &patches,
            (Shape[]){{0}, {.fill = theme_tint(stepping->frame->theme, panel->color, 0.55F)}});
    panel_outline(stepping->frame, panel, &patches, 1, panel->color);
    patches_close(&patches);
}

static void mark_threads(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    Patches patches = patches_open(&stepping->layout.threads.area);
    Patches warp = patches_open(&stepping->layout.threads.area);
    for (int thread = 0; thread < dim3_volume(stepping->launch->block); thread++) {
        Dim3 cell = panel_cell_of(&stepping->layout.threads, thread);
        bool is_marked = thread / WARP_SIZE == stepping->selected.thread / WARP_SIZE;
        patches_set(&patches, cell,
                    replay_is_idle(stepping->focus->replay, thread) ? IDLE
                    : is_marked                                     ? IN_WARP
                                                                    : WORKING);
        patches_set(&warp, cell, is_marked);
    }
    patches_fill(frame, &patches,
                 (Shape[LEVELS]){{0},
                                 widget_hatch(theme),
                                 {.fill = theme_tint(theme, theme->purple, 0.15F)},
                                 {.fill = theme_tint(theme, theme->purple, 0.45F)}});
    patches_outline(frame, &warp, 1, theme->purple, 4);
    patches_close(&patches);
    patches_close(&warp);
}

BufferLayout overview_begin(Frame *frame, const char *threads_note) {
    BufferLayout layout = layout_begin(frame);
    layout_add_blocks(frame, &layout);
    if (threads_note)
        layout_add_threads(frame, &layout, 0, threads_note);
    return layout;
}

void overview_draw_buffers(Frame *frame, const BufferLayout *layout, const char *threads_note) {
    layout_draw_launch(frame, layout, threads_note);
    for (int i = 0; i < layout_count(frame); i++)
        panel_paint(frame, &layout->panels[i]);
    for (int stores = 0; stores < 2; stores++) {
        Stepping stepping;
        bool is_found = stepping_open_at(&stepping, frame, &frame->shown->settings,
                                         stores ? DOES_STORE : DOES_LOAD);
        stepping.layout = *layout;
        for (int i = 0; is_found && i < layout_count(frame); i++)
            mark_request(&stepping, &layout->panels[i]);
        if (stepping.focus && stores && !layout->threads.is_hidden)
            mark_threads(&stepping);
    }
    for (int i = 0; i < layout_count(frame); i++) {
        panel_name(frame, &layout->panels[i], "");
        panel_label(frame, &layout->panels[i], NULL, NULL);
    }
}

static KernelCounts count_kernels(Frame *frame) {
    Settings settings = frame->shown->settings;
    KernelCounts by_kernel = {.shown = check_counts(frame->from.queries, &settings, NULL)};
    for (settings.kernel = 0; settings.scene->kernels[settings.kernel]; settings.kernel++)
        if (settings_check(&settings, &(Error){0}))
            by_kernel.of[settings.kernel] = check_counts(frame->from.queries, &settings, NULL);
    return by_kernel;
}

// Says where the bandwidths come from, and what the model makes of the kernel that is shown.
static Text describe_times(const Frame *frame, const Overview *overview) {
    KernelTimes times = times_at_full_size(frame, frame->settings, &timing_query);
    if (times_best(frame, &times) <= 0)
        return (Text){0};
    Text text = text_format("At size %s", text_count((uint64_t)times.side).s);
    if (times.settings.block.x != frame->settings->block.x)
        text_append(&text, " and block %d", times.settings.block.x);
    if (frame_measures(frame))
        text_append(&text, ", measured. %s",
                    overview_modelled(frame, &times, overview->bytes(&times.settings)).s);
    else
        text_append(&text, ", %s. This kernel is limited by %s.", times_origin(frame).s,
                    limit_of(&times));
    return text;
}

static void draw_kernel_bars(Frame *frame, const Overview *overview, const KernelCounts *by_kernel,
                             float spare, Box *cards) {
    const Scene *scene = frame->settings->scene;
    int count = values_count(scene->kernels);
    Text figures[MOST_TIMED_KERNELS];
    Bar bars[MOST_TIMED_KERNELS];
    bool is_exact = true;
    for (int i = 0; i < count; i++) {
        double amount = by_kernel->of[i] ? overview->measure(by_kernel->of[i]) : 0;
        is_exact &= !by_kernel->of[i] || counts_are_exact(by_kernel->of[i]);
        figures[i] = text_format("%s", !by_kernel->of[i] ? "…"
                                       : amount >= 100   ? text_count((uint64_t)llround(amount)).s
                                                         : panel_number(amount).s);
        if (overview->remark && by_kernel->of[i])
            text_append(&figures[i], "%s", overview->remark(by_kernel->of[i]).s);
        Settings settings = *frame->settings;
        settings.kernel = i;
        KernelTimes times = times_at_full_size(frame, &settings, &timing_query);
        if (times_best(frame, &times) > 0)
            text_append(
                &figures[i], " · %s",
                overview_bandwidth(overview->bytes(&times.settings), times_best(frame, &times)).s);
        bars[i] = (Bar){.label = scene->kernels[i],
                        .figure = figures[i].s,
                        .amount = amount,
                        .shape = frame_bar(frame, i == frame->settings->kernel)};
    }
    Text heading = text_format("%s, %s", overview->metric, is_exact ? "counted" : "estimated");
    Box box;
    float extra = CARD_EXTRA + NOTE_HEIGHT;
    if (!frame_cut_card(frame, cards, CARD_COUNTS,
                        extra + (float)count *
                                    CLAMP((spare - extra) / (float)count, BAR_ROW, TALLEST_ROW),
                        &box))
        return;
    Box inside = widget_card(&frame->draw, box, heading.s);
    widget_paragraph(
        &frame->draw, cut_bottom(&inside, NOTE_HEIGHT),
        (TextStyle){.face = FACE_TEXT, .size = SIZE_SMALL, .color = frame->theme->muted},
        describe_times(frame, overview).s);
    widget_bars(&frame->draw, inside, bars, count);
}

KernelCounts overview_draw(Frame *frame, const Overview *overview, Box buffers, Box cards) {
    const char *note = overview->hides_threads ? NULL : "idle ones are hatched";
    BufferLayout layout = overview_begin(frame, note);
    layout_arrange(frame, &layout, buffers, (Point){0});
    overview_draw_buffers(frame, &layout, note);
    KernelCounts by_kernel = count_kernels(frame);
    Excerpt source = source_kernel(frame->settings);
    draw_kernel_bars(frame, overview, &by_kernel, cards.h - GAP - 1.3F * source_height(source),
                     &cards);
    SourceNotes notes = {.counts = by_kernel.shown};
    if (overview->key_line)
        source_light(&notes, source_find(source.path, overview->key_line, 0), 0, 0);
    source_card(frame, cards, source, &notes);
    if (!by_kernel.shown)
        frame->caption = text_format("Counting in the simulator…");
    return by_kernel;
}

KernelCounts overview_draw_in(Frame *frame, const Overview *overview, Box box) {
    Box cards =
        frame_cut_column(frame, &box, COUNTED_SOURCE_WIDTH, 1 << CARD_SOURCE | 1 << CARD_COUNTS);
    return overview_draw(frame, overview, box, cards);
}
