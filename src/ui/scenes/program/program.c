#include "ui/scenes/program/program.h"

#include "base/values.h"
#include "programs/capture/plan.h"
#include "ui/views/findings.h"
#include "ui/views/overview.h"
#include "ui/views/source.h"
#include "ui/views/unset_cells.h"

enum { FIGURE_HEIGHT = 82, FIGURE_COLUMNS = 3, FIGURES_HEIGHT = CARD_EXTRA + 2 * FIGURE_HEIGHT };

static void plan(const Settings *settings, Plan *plan) {
    *plan = capture_plan(settings->capture);
}

// The first thread of a user's launch is at an edge, where a kernel often does something else.
static LaunchThread middle_thread(const Settings *settings) {
    Plan plan = settings_plan(settings);
    Dim3 grid = plan_main_launch(&plan)->grid;
    Dim3 block = plan_main_launch(&plan)->block;
    return (LaunchThread){
        .block = dim3_linear((Dim3){(grid.x - 1) / 2, (grid.y - 1) / 2, (grid.z - 1) / 2}, grid),
        .thread = (int)dim3_linear((Dim3){block.x / 2, block.y / 2, block.z / 2}, block),
    };
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    const Capture *capture = program_capture_of(frame->settings);
    if (capture && capture->product[2] && layout->extra_count <= 2 &&
        !(layout->extra_count && layout->extras[0].stage == STAGE_OUTPUT))
        layout_product(frame, layout, room, spare, capture->product);
    else
        layout_pack(frame, layout, room, spare);
}

static Dim3 default_cell(const Settings *settings) {
    Plan planned = settings_plan(settings);
    return launch_cell_of(
        plan_main_launch(&planned),
        (LaunchThread){.block = 0, .thread = program_capture_of(settings)->first_worker});
}

static void draw_figure(Frame *frame, Box box, const char *figure, const char *label,
                        bool is_poor) {
    const Theme *theme = frame->theme;
    Box top = cut_top(&box, 46);
    cut_right(&top, 8);
    draw_text(
        &frame->draw, top,
        (TextStyle){.face = FACE_MONO_STRONG, .size = 36, .color = is_poor ? theme->vermilion : 0},
        figure);
    draw_text(&frame->draw, box, (TextStyle){.face = FACE_TEXT, .size = 22, .color = theme->muted},
              label);
}

static void draw_figures(Frame *frame, Box box, const Counts *counts) {
    const Capture *capture = program_capture_of(frame->settings);
    const CaptureRecord *record = &capture->record;
    const Work *work = &counts->work;
    Traffic global = traffic_sum(work->global);
    Traffic shared = traffic_sum(work->shared);
    GpuInfo card = occupancy_profile(capture->spec.profile);
    Occupancy occupancy = occupancy_of(
        &card,
        (KernelUsage){.registers = record->registers, .shared_bytes = record->static_shared_bytes},
        (int)dim3_volume(record->block), record->shared_bytes);
    const struct {
        Text figure, label;
        bool is_poor;
    } figures[] = {
        {.figure = text_format("%s", text_count(work->global[SIM_LOAD].values).s),
         .label = {"values loaded"}},
        {text_format("%s", frame_ratio(overview_sectors(counts)).s),
         {"sectors a request"},
         traffic_is_wasteful(global)},
        {
            .figure = text_format("%s", work->global[SIM_LOAD].bytes
                                            ? panel_number(work_flop_per_byte(work)).s
                                            : "-"),
            .label = {"FLOP per byte"},
        },
        {text_format("%s", text_count(traffic_excess(shared)).s),
         {"bank conflicts"},
         traffic_is_wasteful(shared)},
        {.figure = text_format("%s", text_count(work->branches.divergent).s),
         .label = {"split branches"}},
        {.figure = occupancy_percent(&occupancy),
         .label = text_format("occupancy, %s", occupancy_profile_names[capture->spec.profile])}};
    Box inside = widget_card(&frame->draw, box,
                             counts_are_exact(counts) ? "Counted" : "Estimated from some blocks");
    for (int i = 0; i < COUNT_OF(figures); i++) {
        int row = i / FIGURE_COLUMNS;
        draw_figure(frame,
                    (Box){inside.x + inside.w / FIGURE_COLUMNS * (float)(i % FIGURE_COLUMNS),
                          inside.y + (float)(FIGURE_HEIGHT * row), inside.w / FIGURE_COLUMNS,
                          FIGURE_HEIGHT - 4},
                    figures[i].figure.s, figures[i].label.s, figures[i].is_poor);
    }
}

// Says what is wrong around a launch that has no finding of its own, if anything is.
static Text remark_on(const Frame *frame, const Capture *capture) {
    for (int i = 0; i < capture->history.findings.count; i++) {
        const Finding *finding = &capture->history.findings.items[i];
        if (finding_is_error(finding) &&
            (finding->kind == FINDING_STREAM_RACE || finding->kind == FINDING_MISSING_WAIT))
            return text_format(" But line %d has a %s: press h to see it.", finding->location.line,
                               finding->kind == FINDING_STREAM_RACE ? "race between streams"
                                                                    : "missing wait");
    }
    for (int i = capture->buffer_count - 1; i >= 0; i--) {
        const ShownBuffer *buffer = &capture->buffers[i];
        uint64_t count = unset_cells_count(unset_cells_of(frame, i));
        count -=
            MIN(count, (uint64_t)buffer->padding * (uint64_t)(buffer->size.y * buffer->size.z));
        if (count)
            return text_format(" Nothing has written the %s of %.100s that %s yellow.",
                               text_plural(count, "cell").s,
                               capture->buffers[i].captured->region.name,
                               count == 1 ? "is" : "are");
    }
    return (Text){0};
}

static Text caption_of(const Frame *frame, const Check *check) {
    const Capture *capture = program_capture_of(frame->settings);
    const Findings *findings = &check->inspection.findings;
    const Counts *counts = &check->inspection.counts;
    Text text =
        findings->count
            ? text_format("%s Press n to see it happen.", finding_advice(findings->items).s)
            : text_format(
                  "%s of %s ran, with no hazard in %s.",
                  text_plural((uint64_t)dim3_volume(capture->record.grid), "block").s,
                  text_plural((uint64_t)dim3_volume(capture->record.block), "thread").s,
                  counts_are_exact(counts)
                      ? "any"
                      : text_format("the %s checked", text_count((uint64_t)counts->blocks_run).s)
                            .s);
    Text remark = findings->count ? (Text){0} : remark_on(frame, capture);
    text_append(&text, "%s", remark.s);
    if (!findings->count && !*remark.s && frame_shows(frame, CARD_THREAD) &&
        traffic_sum(counts->work.global).requests)
        text_append(&text, " One warp's first load and store are marked.");
    Text outputs = program_expected_caption(capture);
    if (*outputs.s)
        text = text_format("%s%s", outputs.s,
                           findings->count ? " There is a hazard: press n to see it happen." : "");
    if (capture->record.is_sampled)
        text = text_format("With --sample only some blocks ran, so the outputs are incomplete.");
    if (*capture->stop_reason.s && !findings->count)
        text = text_format("In the end, %.400s.", capture->stop_reason.s);
    if (capture->hidden_count)
        text_append(&text, " It has %s more than can be shown.",
                    text_plural((uint64_t)capture->hidden_count, "buffer").s);
    return text;
}

static void draw(Frame *frame) {
    const Error *failure = NULL;
    const Check *check =
        query_ask(frame->from.queries, &check_query, &frame->shown->settings, &failure);
    Excerpt source = source_kernel(frame->settings);
    const char *note = "hatched are idle";
    bool is_compared = program_has_expected(program_capture_of(frame->settings)),
         shows_warp = !is_compared && frame_shows(frame, CARD_THREAD);
    BufferLayout layout = shows_warp ? overview_begin(frame, note) : layout_begin(frame);
    program_add_expected(frame, &layout);
    CardBoxes boxes = layout_arrange_with_cards(
        frame, &layout, source, 1 << CARD_SOURCE | 1 << CARD_COUNTS, FIGURES_HEIGHT + ROW);
    Box cards = boxes.others;
    Box figures;
    if (shows_warp)
        overview_draw_buffers(frame, &layout, note);
    else
        program_draw_buffers(frame, &layout);
    SourceNotes notes = {.counts = check ? &check->inspection.counts : NULL};
    frame->caption = check     ? caption_of(frame, check)
                     : failure ? text_format("Could not check: %s.", failure->message)
                               : text_format("Checking in the simulator…");
    if (check && check->inspection.findings.count) {
        findings_cut_card(frame, &cards, check, 1);
        if (!frame_is_asking(frame))
            findings_light_lines(frame->theme, check->inspection.findings.items, &notes);
    } else if (check && frame_cut_card(frame, &cards, CARD_COUNTS, FIGURES_HEIGHT, &figures)) {
        draw_figures(frame, figures, notes.counts);
    }
    if (!notes.lit_count)
        source_light(&notes, source.first, 0, 0);
    source_card(frame, box_is_empty(boxes.source) ? cards : boxes.source, source, &notes);
}

static void set_title(Frame *frame) {
    const Capture *capture = program_capture_of(frame->settings);
    Dim3 grid = capture->record.grid;
    Dim3 block = capture->record.block;
    frame->title = text_format("%s", capture->kernel);
    frame->subtitle = text_format(
        "launch %lld of %d   block %s   grid %s", (long long)capture->record.number,
        capture->launch_count,
        block.y * block.z > 1 ? frame_xyz(block, block.z > 1).s : text_value(block.x).s,
        grid.y > 1 || grid.z > 1 ? frame_xyz(grid, grid.z > 1).s : text_format("%d", grid.x).s);
}

static bool read_against(SceneState *state, const char *value, Error *error) {
    return values_whole(value, 1, INT_MAX, &program_state(state)->against, error);
}

static Text write_against(const SceneState *state) {
    int against = program_shown(state)->against;
    return against ? text_format("%d", against) : (Text){0};
}

const Scene program_scene = {
    .name = "your program",
    .summary = "P goes back to it from any scene",
    .kernels = (const char *const[]){"own", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .option = {.name = "against", .read = read_against, .write = write_against},
    .next_launch = program_next_launch,
    .default_explained = middle_thread,
    .has_lenses = true,
    .comparer = &program_comparer,
    .plan = plan,
    .draw = draw,
    .hints = {{"Click", "explain"},
              {"k K", "launch"},
              {"s", "step"},
              {"F", "flow"},
              {"w", "warp"},
              {"c", "compare"},
              {"n", "findings"},
              {"h", "streams"}},
    .set_title = set_title,
    .arrange = arrange,
    .default_cell = default_cell,
    .views = {&streams_view},
};
