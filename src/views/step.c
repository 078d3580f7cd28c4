// The step view, which shows the block in focus one step at a time.
#include "views/findings.h"
#include "views/patches.h"
#include "views/source.h"
#include "views/stepping.h"
#include "views/timeline.h"
#include "views/views.h"

enum { WRITTEN = 1, TOUCHED, SELECTED, LEVELS };
enum { SPARE_WIDTH = 400, SPARE_HEIGHT = 310 };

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
    if (!level)
        return;
    label->color = level == SELECTED ? frame->theme->card : 0;
    if (!(drawing->panel->view.is_capped ||
          frame->run->plan.buffers[drawing->panel->view.buffer].is_updated) ||
        !drawing->region->shape.kind)
        return;
    PtxShape shape = drawing->region->shape;
    uint64_t bits = 0;
    memcpy(&bits,
           drawing->region->bytes +
               dim3_linear(cell, frame->run->plan.buffers[drawing->panel->view.buffer].size) *
                   shape.bytes,
           (size_t)shape.bytes);
    label->text = panel_number(element_number(shape, bits));
}

// Outlines the cells of a buffer that shared memory currently holds copies of.
static void outline_copies(const Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const SharedOrigins *origins = replay_origins(stepping->focus->replay);
    Patches copied = patches_open(&drawing->panel->view);
    for (uint32_t unit = 0; unit < stepping->block->shared_bytes / ORIGINS_UNIT; unit++) {
        const Origin *origin = &origins->units[unit];
        Spot spot = origin->kind == ORIGIN_COPY
                        ? stepping_spot(stepping, origin->region, origin->offset)
                        : (Spot){0};
        if (spot.view == &drawing->panel->view)
            patches_set(&copied, spot.cell, 1);
    }
    patches_outline(stepping->frame, &copied, 1, drawing->panel->color, 3);
    patches_close(&copied);
}

static void mark_touches(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const SimRegion *region = drawing->region;
    stepping_mark_written(stepping, &drawing->patches, WRITTEN);
    for (int i = 0; i < stepping->trace.touches.count; i++) {
        const Touch *touch = &stepping->trace.touches.items[i];
        if (!touch->is_bad && touch->region == region)
            patches_set(&drawing->patches, stepping_spot(stepping, region, touch->offset).cell,
                        touch->thread == stepping->selected.thread ? SELECTED : TOUCHED);
    }
}

static void draw_panel(const Stepping *stepping, const BufferPanel *panel) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    Drawing drawing = {stepping, panel, stepping->focus->instance->regions[panel->view.buffer],
                       patches_open(&panel->view)};
    panel_name(frame, panel, "");
    mark_touches(&drawing);
    patches_fill(frame, &drawing.patches,
                 (Shape[LEVELS]){{0},
                                 {theme_tint(theme, panel->color, 0.2F)},
                                 {theme_tint(theme, panel->color, 0.42F)},
                                 {panel->color}});
    outline_copies(&drawing);
    patches_outline(frame, &drawing.patches, TOUCHED, panel->color, 4);
    panel_label(frame, panel, relabel, &drawing);
    patches_close(&drawing.patches);
}

// Draws the source with the step's lines highlighted. If some of those lines access memory or do
// floating-point arithmetic, only they are highlighted.
static void draw_source(const Stepping *stepping, Box box) {
    Frame *frame = stepping->frame;
    const Trace *trace = &stepping->trace;
    SourceNotes notes = {.counts = check_counts(frame->from.queries, &frame->view->settings, NULL)};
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
    source_card(&frame->draw, box,
                source_at(frame->settings, stepping->block->launch->linked->module, first), &notes);
}

static void draw_cards(const Stepping *stepping, Box cards) {
    Frame *frame = stepping->frame;
    timeline_draw(frame, cut_bottom(&cards, TIMELINE_HEIGHT), stepping->outline, stepping->ticks);
    cut_bottom(&cards, 6);
    if (stepping->finding) {
        findings_cut_card(frame, &cards, stepping->check, frame->view->cursor.finding);
        frame->caption = finding_advice(stepping->finding);
    } else {
        if (frame->settings->scene->cut_step_card)
            frame->settings->scene->cut_step_card(frame, &cards);
        stepping_draw_thread(stepping, cut_bottom(&cards, THREAD_CARD_HEIGHT));
        cut_bottom(&cards, GAP);
        frame->caption = stepping_narrate(stepping);
    }
    draw_source(stepping, cards);
}

static void draw(Frame *frame) {
    Box box = frame->content, cards = cut_right(&box, COUNTED_SOURCE_WIDTH);
    cut_right(&box, 32);
    Stepping stepping;
    bool is_ready = stepping_open(&stepping, frame);
    bool has_shared = is_ready && stepping_has_shared(&stepping);
    BufferLayout *layout = &stepping.layout;
    *layout = layout_open_with_launch(
        frame, box, has_shared ? (Point){MIN(SPARE_WIDTH, 0.5F * box.w), SPARE_HEIGHT} : (Point){0},
        true);
    if (has_shared)
        stepping_draw_shared(&stepping);
    const Plan *plan = &frame->run->plan;
    for (BufferPanel *panel = layout->panels; panel < layout->panels + layout_count(frame);
         panel++) {
        // The picture holds the correct kernel's output, so for a kernel with a bug it cannot show
        // what earlier blocks wrote.
        panel->view.is_capped = plan->buffers[panel->view.buffer].writer >= plan_main_index(plan) &&
                                !plan->buffers[panel->view.buffer].is_updated;
        panel->view.cap = frame->view->settings.bug || plan_main_launch(plan)->is_apart
                              ? 0
                              : stepping.selected.block;
        if (panel->scale.kind == SCALE_TINT) // paler, so that the step stands out
            panel->scale.to = theme_tint(frame->theme, panel->color, 0.18F);
        panel_paint(frame, panel);
        if (is_ready && &panel->view != layout_threads(frame, layout))
            draw_panel(&stepping, panel);
    }
    if (is_ready) {
        stepping_draw_threads(&stepping);
        stepping_draw_arrows(&stepping);
        draw_cards(&stepping, cards);
    }
    stepping_close(&stepping);
}

static const Hint hints[] = {{"← →", "step"}, {"↑ ↓", "step size"}, {"Space", "play"},
                             {"w", "warp"},   {"Esc", "result"},    {0}};

const View step_view = {"step", 's', draw, hints, STEPS_OF_BLOCK};
