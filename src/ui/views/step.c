// The step view, which shows the block in focus one step at a time.
#include "ui/views/findings.h"
#include "ui/views/patches.h"
#include "ui/views/source.h"
#include "ui/views/stepping.h"
#include "ui/views/timeline.h"
#include "ui/views/views.h"

enum { WRITTEN = 1, TOUCHED, SELECTED, LEVELS };
enum { CARDS_HEIGHT = 310, RUNNING_DIGITS = 2 };

typedef struct {
    const Stepping *stepping;
    const BufferPanel *panel;
    const SimRegion *region;
    Patches patches;
} Drawing;

// Labels an output's cells with the values that this block has written so far.
static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const Drawing *drawing = context;
    const Frame *frame = drawing->stepping->frame;
    int level = patches_level(&drawing->patches, cell);
    if (!level || panel_has_own_colors(drawing->panel))
        return;
    if (!drawing->panel->is_gray || drawing->panel->area.is_capped)
        label->color = level == SELECTED ? frame->theme->card : 0;
    if (!(drawing->panel->area.is_capped ||
          frame->run->plan.buffers[drawing->panel->area.buffer].is_updated) ||
        !drawing->region->shape.kind)
        return;
    PtxShape shape = drawing->region->shape;
    uint64_t bits = 0;
    memcpy(&bits,
           drawing->region->bytes +
               dim3_linear(cell, frame->run->plan.buffers[drawing->panel->area.buffer].size) *
                   shape.bytes,
           (size_t)shape.bytes);
    *label = label_element(shape, bits, label->color);
}

// Outlines the cells of a buffer that shared memory currently holds copies of.
static void outline_copies(const Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const SharedOrigins *origins = replay_origins(stepping->focus->replay);
    Patches copied = patches_open(&drawing->panel->area);
    for (uint32_t unit = 0; unit < stepping->block->shared_bytes / ORIGINS_UNIT; unit++) {
        const Origin *origin = &origins->units[unit];
        Spot spot = origin->kind == ORIGIN_COPY
                        ? stepping_spot(stepping, origin->region, origin->offset)
                        : (Spot){0};
        if (spot.panel && spot.panel->area.buffer == drawing->panel->area.buffer)
            patches_set(&copied, spot.cell, 1);
    }
    patches_outline(stepping->frame, &copied, 1, drawing->panel->color, 3);
    patches_close(&copied);
}

static void mark_touches(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const SimRegion *region = drawing->region;
    stepping_mark_written(stepping, &drawing->patches, WRITTEN);
    for (int i = 0; i < stepping->trace.accesses.count; i++) {
        const TracedAccess *touch = &stepping->trace.accesses.items[i];
        if (!touch->is_bad && touch->region == region)
            patches_set(&drawing->patches, stepping_spot(stepping, region, touch->offset).cell,
                        touch->thread == stepping->selected.thread ? SELECTED : TOUCHED);
    }
}

static void draw_panel(const Stepping *stepping, const BufferPanel *whole) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    const Shape shapes[LEVELS] = {{0},
                                  {.fill = theme_tint(theme, whole->color, 0.2F)},
                                  {.fill = theme_tint(theme, whole->color, 0.42F)},
                                  {.fill = whole->color}};
    BufferPanel panel;
    panel_name(frame, whole, "");
    for (int pass = 0; panel_pass(frame, whole, pass, &panel); pass++) {
        Drawing drawing = {
            .stepping = stepping,
            .panel = &panel,
            .region = stepping->focus->instance->regions[panel.area.buffer],
            .patches = patches_open(&panel.area),
        };
        panel_paint(frame, &panel);
        mark_touches(&drawing);
        if (!(panel.area.array.shape.is_picture || panel.is_gray) ||
            panel.area.is_capped) // a picture keeps its colours
            patches_fill(frame, &drawing.patches, shapes);
        outline_copies(&drawing);
        panel_outline(frame, &panel, &drawing.patches, TOUCHED, panel.color);
        if (panel_has_own_colors(&panel))
            panel_outline(frame, &panel, &drawing.patches, SELECTED, theme->ink);
        panel_label(frame, &panel, relabel, &drawing);
        patches_close(&drawing.patches);
    }
}

// Turns a panel to the cells that the selected thread touches, or else to the first that any does.
static void focus_panel(const Stepping *stepping, BufferPanel *panel) {
    Dim3 least = {INT_MAX, INT_MAX, INT_MAX};
    Dim3 most = {.x = -1};
    Dim3 any = {.x = -1};
    for (const TracedAccess *touch = stepping->trace.accesses.items;
         touch < stepping->trace.accesses.items + stepping->trace.accesses.count; touch++) {
        bool is_own = touch->thread == stepping->selected.thread;
        Spot spot =
            is_own || any.x < 0 ? stepping_spot(stepping, touch->region, touch->offset) : (Spot){0};
        if (spot.panel != panel)
            continue;
        any = spot.cell;
        least = is_own ? dim3_least(least, spot.cell) : least;
        most = is_own ? dim3_most(most, spot.cell) : most;
    }
    if (any.x >= 0)
        panel_focus(panel, most.x < 0 ? any : least, most.x < 0 ? any : most,
                    most.x >= 0 && stepping->layout.magnifies);
}

// Draws the source with the step's lines highlighted. If some of those lines access memory or do
// floating-point arithmetic, only they are highlighted.
static void draw_source(const Stepping *stepping, Box box) {
    Frame *frame = stepping->frame;
    const Trace *trace = &stepping->trace;
    SourceNotes notes = {.counts =
                             check_counts(frame->from.queries, &frame->shown->settings, NULL)};
    bool any_work = false;
    for (int i = 0; i < trace->lines.count; i++)
        any_work |= trace->lines.items[i].does_work;
    PtxPlace first = {0};
    for (const TracedLine *line = trace->lines.items;
         line < trace->lines.items + trace->lines.count; line++) {
        if (any_work && !line->does_work)
            continue;
        first = first.line ? first : line->place;
        if (line->place.file == first.file)
            source_light(&notes, line->place.line, frame->theme->highlight, 0);
    }
    if (stepping->finding)
        findings_light_lines(frame->theme, stepping->finding, &notes);
    source_card(frame, box,
                source_at(frame->settings, stepping->block->launch->linked->module, first), &notes);
}

static Text caption_of(const Stepping *stepping) {
    Text text = stepping->finding ? finding_advice(stepping->finding) : stepping_narrate(stepping);
    if (stepping->ticks.from == 0 && !stepping->finding && !stepping->launch->is_apart &&
        dim3_volume(stepping->launch->grid) > 1)
        text_append(&text, " The GPU chooses the order of the blocks: B tries another.");
    return text;
}

static void draw_cards(const Stepping *stepping, CardBoxes boxes) {
    Frame *frame = stepping->frame;
    Box box;
    Box cards = boxes.others;
    if (frame_cut_card(frame, &cards, CARD_TIMELINE, TIMELINE_HEIGHT, &box)) {
        timeline_draw(frame, box, stepping->outline, stepping->ticks);
        cards.h += GAP - 6;
    }
    if (stepping->finding) {
        findings_cut_card(frame, &cards, stepping->check, frame->shown->cursor.finding);
    } else {
        if (frame->settings->scene->cut_step_card)
            frame->settings->scene->cut_step_card(frame, &cards);
        stepping_cut_thread_card(stepping, &cards);
    }
    draw_source(stepping, box_is_empty(boxes.source) ? cards : boxes.source);
}

static CardBoxes arrange(Stepping *stepping) {
    Frame *frame = stepping->frame;
    BufferLayout *layout = &stepping->layout;
    const Plan *plan = &frame->run->plan;
    const Launch *launch = plan_main_launch(plan);
    *layout = layout_begin(frame);
    layout->magnifies = launch->is_apart || frame->settings->scene->has_lenses;
    layout_add_blocks(frame, layout);
    layout_add_threads(
        frame, layout,
        plan->accumulator.name ? MAX(layout_output(frame, layout)->digits, RUNNING_DIGITS) : 0,
        "yellow ones act");
    if (stepping->focus)
        stepping_add_shared(stepping);
    CardBoxes cards = layout_arrange_with_cards(frame, layout, source_kernel(frame->settings),
                                                ALL_CARDS, CARDS_HEIGHT);
    for (BufferPanel *panel = layout->panels; panel < layout->panels + layout_count(frame);
         panel++) {
        const PlanBuffer *buffer = &plan->buffers[panel->area.buffer];
        // The picture holds the correct kernel's output, so for a kernel with a bug it cannot show
        // what earlier blocks wrote.
        panel->area.is_capped = buffer->writer >= plan_main_index(plan) && !buffer->is_updated;
        panel->area.cap =
            frame->shown->settings.bug || launch->is_apart ? -1 : stepping->selected.block;
        if (panel->scale.kind == SCALE_TINT &&
            !panel->is_gray) // paler, so that the step stands out
            panel->scale.to = theme_tint(frame->theme, panel->color, 0.18F);
        if (stepping->focus && panel != layout_threads(frame, layout))
            focus_panel(stepping, panel);
    }
    for (int i = 0; i < layout->extra_count; i++)
        focus_panel(stepping, &layout->extras[i]);
    return cards;
}

static void draw(Frame *frame) {
    Stepping stepping;
    bool is_ready = stepping_open(&stepping, frame);
    CardBoxes cards = arrange(&stepping);
    const BufferLayout *layout = &stepping.layout;
    for (const BufferPanel *panel = layout->panels; panel < layout->panels + layout_count(frame);
         panel++) {
        if (is_ready && panel != layout_threads(frame, layout))
            draw_panel(&stepping, panel);
        else
            panel_paint(frame, panel);
    }
    for (int i = 0; i < layout->extra_count; i++)
        stepping_draw_shared(&stepping, i);
    if (is_ready) {
        stepping_draw_threads(&stepping);
        stepping_draw_arrows(&stepping);
        draw_cards(&stepping, cards);
        frame->caption = caption_of(&stepping);
    }
    stepping_close(&stepping);
}

static const Hint hints[] = {{"← →", "step"},
                             {"↑ ↓", "step size"},
                             {"Space", "play"},
                             {"w", "warp"},
                             {"F", "flow"},
                             {"Esc", "result"},
                             {0}};

const View step_view = {
    .name = "step", .key = 's', .draw = draw, .hints = hints, .steps = STEPS_OF_BLOCK};
