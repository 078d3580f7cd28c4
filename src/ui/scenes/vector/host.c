#include "ui/scenes/vector/host.h"

#include "ui/queries/timing.h"
#include "ui/scenes/scenes.h"
#include "ui/scenes/vector/host_steps.h"
#include "ui/views/layout.h"
#include "ui/views/source.h"

enum { TIMED_LENGTH = 1 << 22, NAME_WIDTH = 70, CELL = 62, BETWEEN = 110, STRIP_HEIGHT = 48 };

static const char *const stage_names[] = {"before", "allocate", "copy in",
                                          "launch", "copy out", "free"};
static const char *const stage_words[] = {NULL,  "cudaMalloc",   "HostToDevice",
                                          "<<<", "DeviceToHost", "cudaFree"};

static void draw_array(Frame *frame, Box row, int buffer, const ArrayPreview *preview,
                       const char *prefix, bool is_new) {
    const Theme *theme = frame->theme;
    const Plan *plan = &frame->run->plan;
    Color color = buffer == plan_output(plan) ? theme->green
                  : buffer                    ? theme->vermilion
                                              : theme->blue;
    draw_text(&frame->draw, cut_left(&row, NAME_WIDTH),
              (TextStyle){.face = FACE_MONO_STRONG, .size = 30, .color = color},
              text_format("%s%s", prefix, plan->buffers[buffer].name).s);
    int length = plan->buffers[buffer].length;
    int count = MIN(MIN((int)(row.w / CELL) - 1, PREVIEW_VALUES), length);
    for (int i = 0; i < count; i++) {
        Box cell = box_inset(cut_left(&row, CELL), 2, (row.h - CELL) / 2 + 2);
        bool is_set = preview->state == ARRAY_SET;
        draw_shape(
            &frame->draw, cell,
            (Shape){
                .fill = is_set ? theme_tint(theme, color, is_new ? 0.5F : 0.18F) : theme->faint,
                .stroke = color,
                .line = is_new ? 3 : 0,
                .radius = 5,
            });
        draw_text(&frame->draw, cell,
                  (TextStyle){.face = FACE_MONO,
                              .size = 30,
                              .color = is_set ? 0 : theme->muted,
                              .align = ALIGN_CENTER},
                  is_set ? panel_number(preview->values[i]).s : "?");
    }
    draw_text(&frame->draw, row, (TextStyle){.face = FACE_MONO, .size = 30, .color = theme->muted},
              count < length ? " …" : "");
}

static void draw_memory(Frame *frame, Box box, const ArrayPreview *now, const ArrayPreview *before,
                        bool is_device) {
    const char *heading = !is_device                 ? "The host's memory"
                          : frame->from.devices->gpu ? "The GPU's global memory"
                                                     : "The simulated GPU's global memory";
    Box inside = widget_card(&frame->draw, box, heading);
    if (now[0].state == ARRAY_ABSENT)
        draw_text(&frame->draw, inside,
                  (TextStyle){.face = FACE_TEXT,
                              .size = SIZE_LARGE,
                              .color = frame->theme->muted,
                              .align = ALIGN_CENTER},
                  "nothing is allocated");
    float height = inside.h / (float)layout_count(frame);
    for (int i = 0; i < layout_count(frame) && now[i].state != ARRAY_ABSENT; i++)
        draw_array(frame, cut_top(&inside, height), i, &now[i], is_device ? "d_" : "",
                   now[i].state != before[i].state);
}

static void draw_memories(Frame *frame, Box box, const HostSteps *host_steps, int stage) {
    const HostStep *now = &host_steps->stages[stage];
    const HostStep *before = &host_steps->stages[MAX(stage - 1, 0)];
    float height = (box.h - BETWEEN) / 2;
    draw_memory(frame, cut_top(&box, height), now->host, before->host, false);
    draw_memory(frame, cut_bottom(&box, height), now->device, before->device, true);
    if (stage != HOST_COPY_IN && stage != HOST_COPY_OUT)
        return;
    Point top = {box.x + box.w / 3, box.y};
    Point bottom = {top.x, box_bottom(box)};
    widget_arrow(&frame->draw, stage == HOST_COPY_IN ? top : bottom, 8,
                 stage == HOST_COPY_IN ? bottom : top, 8, frame->theme->ink);
    uint64_t bytes = plan_buffer_bytes(&frame->run->plan.buffers[plan_output(&frame->run->plan)]);
    cut_left(&box, box.w / 3 + 40);
    draw_text(
        &frame->draw, box, (TextStyle){.face = FACE_TEXT, .size = SIZE_LARGE},
        text_format(
            "%s in all",
            text_bytes(stage == HOST_COPY_IN ? plan_bytes(&frame->run->plan) - bytes : bytes).s)
            .s);
}

static void draw_stages(Frame *frame, Box box, int stage) {
    const Theme *theme = frame->theme;
    float width = box.w / HOST_STAGES;
    frame->timeline = box;
    for (int i = 0; i < HOST_STAGES; i++) {
        Box pill = box_inset(cut_left(&box, width), 5, 0);
        draw_shape(&frame->draw, pill,
                   (Shape){.fill = i == stage  ? theme->ink
                                   : i < stage ? theme_tint(theme, theme->hatch, 0.45F)
                                               : theme->faint,
                           .radius = 7});
        draw_text(&frame->draw, pill,
                  (TextStyle){.color = i == stage ? theme->card : 0, .align = ALIGN_CENTER},
                  stage_names[i]);
    }
}

static void draw_times(Frame *frame, Box box, const Settings *settings, int stage) {
    Settings timed = timing_at(settings, TIMED_LENGTH);
    const HostSteps *host_steps =
        query_ask(frame->from.queries, &timed_host_steps_query, &timed, NULL);
    Box inside = widget_card(
        &frame->draw, box,
        host_steps
            ? text_format("Measured by the host's clock at n=%s", text_count(TIMED_LENGTH).s).s
            : "Measuring on the GPU…");
    Word figures[HOST_STAGES];
    Bar bars[HOST_STAGES];
    for (int i = HOST_ALLOCATE; host_steps && i < HOST_FREE; i++) {
        figures[i] = text_seconds(host_steps->stages[i].seconds);
        bars[i] = (Bar){.label = stage_names[i],
                        .figure = figures[i].s,
                        .amount = host_steps->stages[i].seconds,
                        .shape = frame_bar(frame, i == stage)};
    }
    if (host_steps)
        widget_bars(&frame->draw, inside, bars + HOST_ALLOCATE, HOST_FREE - HOST_ALLOCATE);
}

static Text caption(const Frame *frame, const Launch *launch, int stage) {
    switch (stage) {
    case HOST_BEFORE:
        return text_format("The arrays start in the host's memory, which a kernel cannot use.");
    case HOST_ALLOCATE:
        return text_format(
            "cudaMalloc reserves %s on the GPU. What it holds at first is not defined.",
            text_bytes(plan_bytes(&frame->run->plan)).s);
    case HOST_COPY_IN:
        return text_format(
            "cudaMemcpy copies the inputs to the GPU. Its first argument is where they go.");
    case HOST_LAUNCH:
        return text_format("The launch starts %s of %s. The result is on the GPU, and the host's c "
                           "has not changed.",
                           text_plural((uint64_t)launch->grid.x, "block").s,
                           text_plural((uint64_t)launch->block.x, "thread").s);
    case HOST_COPY_OUT:
        return text_format("cudaMemcpy waits for the kernel, and then copies the result back.");
    default: return text_format("cudaFree gives the GPU's memory back.");
    }
}

static void draw(Frame *frame) {
    Settings settings = frame->shown->settings;
    settings.kernel = 0; // the plain kernel, which the host program on screen launches
    Plan plan = settings_plan(&settings);
    int stage = MIN(frame->shown->cursor.numbered_step, HOST_STAGES - 1);
    const Error *failure = NULL;
    const HostSteps *host_steps =
        query_ask(frame->from.queries, &host_steps_query, &settings, &failure);
    Box box = frame->content;
    Box card;
    Box cards = frame_cut_column(frame, &box, SOURCE_CARD_WIDTH, ALL_CARDS & ~(1U << CARD_THREAD));
    if (host_steps)
        draw_memories(frame, box, host_steps, stage);
    if (frame_cut_card(frame, &cards, CARD_TIMELINE, STRIP_HEIGHT, &card))
        draw_stages(frame, card, stage);
    if (frame_measures(frame) &&
        frame_cut_card(frame, &cards, CARD_COUNTS, CARD_EXTRA + 4 * ROW, &card))
        draw_times(frame, card, &settings, stage);
    const char *path = "assets/programs/vector_host.cu";
    SourceNotes notes = {.is_host = true};
    for (int line = 0; stage && (line = source_find(path, stage_words[stage], line));)
        source_light(&notes, line, frame->theme->highlight, 0);
    source_card(frame, cards, source_around(path, source_find(path, "<<<", 0)), &notes);
    frame->title = text_format("The host's part");
    frame->caption = failure ? text_format("Could not run: %s.", failure->message)
                             : caption(frame, plan_main_launch(&plan), stage);
}

static bool check(const SceneState *state, Error *error) {
    return state->settings.scene == &vector_scene ||
           error_set(error, ERROR_NOT_APPLICABLE, "the host's part is shown in the vector scene");
}

static int last_step(const SceneState *state, Scheduler *queries) {
    (void)state, (void)queries;
    return HOST_STAGES - 1;
}

static const Hint hints[] = {{"← →", "step"}, {"Space", "play"}, {"h", "back"}, {0}};

const View host_view = {
    .name = "host",
    .key = 'h',
    .draw = draw,
    .hints = hints,
    .steps = STEPS_NUMBERED,
    .milliseconds = 1100,
    .check = check,
    .last_step = last_step,
    .keeps_step = true,
};
