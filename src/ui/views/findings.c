// Draws the result of a kernel that has a bug: which outputs are wrong or never written, and which
// threads went out of bounds.
#include "ui/views/findings.h"

#include "ui/state/cursor.h"
#include "ui/views/layout.h"
#include "ui/views/patches.h"

#include <stdlib.h>

enum { LEGEND_WIDTH = 310, LEGEND_ROW = 44 };

void findings_light_lines(const Theme *theme, const Finding *finding, SourceNotes *notes) {
    notes->lit_count = 0;
    source_light(notes, finding->location.line, theme->highlight,
                 findings_location_color(theme, 0));
    if (!finding->other.site)
        source_light(notes, finding->other.line, theme->highlight,
                     findings_location_color(theme, 1));
}

static void cut_paragraph(Frame *frame, Box *column, const char *heading, const char *text) {
    TextStyle type = {.face = FACE_TEXT, .size = SIZE_LARGE};
    int lines = widget_line_count(&frame->draw, column->w - 44, type, text);
    Box box;
    if (!frame_cut_card(frame, column, CARD_THREAD,
                        CARD_EXTRA + 8 + 1.25F * SIZE_LARGE * (float)lines, &box))
        return;
    if (frame_is_asking(frame))
        frame_hold_back(frame, box);
    else
        widget_paragraph(&frame->draw, widget_card(&frame->draw, box, heading), type, text);
}

void findings_cut_card(Frame *frame, Box *column, const Check *check, int number) {
    const Findings *findings = &check->inspection.findings;
    const Finding *finding = &findings->items[number - 1];
    Text heading = text_format("Finding %d of %d: %s, %s", number, findings->count,
                               finding_kind_name(finding->kind),
                               finding_is_error(finding) ? "an error" : "a warning");
    cut_paragraph(frame, column, heading.s,
                  finding_account(finding, check->launch.grid, check->launch.block).s);
}

static Shape shape_of(const Theme *theme, CellFate fate) {
    return fate == CELL_WRONG       ? (Shape){.fill = theme->vermilion}
           : fate == CELL_UNWRITTEN ? (Shape){.fill = theme->yellow}
                                    : (Shape){.fill = theme->ink};
}

typedef struct {
    const Theme *theme;
    PtxShape shape;
    Patches patches;
    uint64_t *values; // the value to show in each bin of `patches`
} Fates;

static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const Fates *fates = context;
    CellFate fate = (CellFate)patches_level(&fates->patches, cell);
    if (fate == CELL_WRONG)
        *label = label_element(fates->shape, fates->values[patches_bin(&fates->patches, cell)],
                               fates->theme->card);
    else if (fate)
        *label = fate == CELL_UNWRITTEN ? (CellLabel){.text = {"?"}, .color = RGB(0x000000)}
                                        : (CellLabel){.text = {"!"}, .color = fates->theme->card};
}

static void draw_fates(Frame *frame, const BufferPanel *panel, const Outcome *outcome) {
    const PlanBuffer *buffer = &frame->run->plan.buffers[panel->area.buffer];
    Fates fates = {.theme = frame->theme,
                   .shape = {.kind = buffer->kind, .bytes = buffer->element_bytes},
                   .patches = patches_open(&panel->area)};
    fates.values = memory_alloc((size_t)fates.patches.cols * (size_t)fates.patches.rows *
                                        (size_t)(panel->area.more_layers + 1) +
                                    1,
                                sizeof(uint64_t));
    for (const FatedCell *it = outcome->cells.items;
         it < outcome->cells.items + outcome->cells.count; it++) {
        patches_set(&fates.patches, it->cell, (int)it->fate);
        if (patches_bin(&fates.patches, it->cell) >= 0)
            fates.values[patches_bin(&fates.patches, it->cell)] = it->value;
    }
    Shape shapes[CELL_FATES] = {0};
    for (CellFate fate = CELL_STRAY; fate < CELL_FATES; fate++)
        shapes[fate] = shape_of(frame->theme, fate);
    patches_fill(frame, &fates.patches, shapes);
    panel_label(frame, panel, relabel, &fates);
    patches_close(&fates.patches);
    free(fates.values);
}

static void draw_legend(Frame *frame, Box box, const Check *check) {
    static const char *const names[] = {[CELL_STRAY] = "out of bounds", "never written", "wrong"};
    box.h = CARD_EXTRA + 3 * LEGEND_ROW;
    Box inside = widget_card(&frame->draw, box,
                             counts_are_exact(&check->inspection.counts) ? "Counted" : "Estimated");
    for (CellFate fate = CELL_WRONG; fate >= CELL_STRAY; fate--) {
        Box row = cut_top(&inside, LEGEND_ROW);
        draw_shape(&frame->draw, box_inset(cut_left(&row, 28), 0, 8), shape_of(frame->theme, fate));
        cut_left(&row, 12);
        draw_text(&frame->draw, row, (TextStyle){.face = FACE_TEXT, .size = 26},
                  text_format("%s %s", text_count(check->outcome.counts[fate]).s, names[fate]).s);
    }
}

static Text bug_caption(const Frame *frame, const Check *check) {
    const Settings *settings = &frame->shown->settings;
    const Outcome *outcome = &check->outcome;
    Text text = text_format("%s", settings_bug(settings)->summary);
    const Findings *findings = &check->inspection.findings;
    if (check->is_harmless)
        text_append(&text, " That does no harm at this size.");
    else if (findings->items[0].kind == FINDING_SHARED_RACE && !outcome->counts[CELL_WRONG])
        text_append(&text, " The outputs happen to be right, but only by luck.");
    else if (findings->items[0].kind == FINDING_SHARED_RACE)
        text_append(&text, " Here %s ahead, as a GPU may let %s.",
                    outcome->lanes_together >= MIN(dim3_volume(check->launch.block), WARP_SIZE)
                        ? "each warp runs"
                        : "some lanes of a warp run",
                    outcome->lanes_together == WARP_SIZE ? "it" : "them");
    if (!counts_are_exact(&check->inspection.counts))
        text_append(
            &text, " Only %s checked.",
            text_format("%s %s",
                        text_plural((uint64_t)check->inspection.counts.blocks_run, "block").s,
                        check->inspection.counts.blocks_run == 1 ? "is" : "are")
                .s);
    return text;
}

static void draw_findings(Frame *frame, Box *cards, const Check *check, SourceNotes *notes) {
    const Settings *settings = &frame->shown->settings;
    const Findings *findings = &check->inspection.findings;
    int number = CLAMP(frame->shown->cursor.finding, 1, findings->count);
    if (check->is_harmless) {
        cut_paragraph(frame, cards, "No findings",
                      text_format("%s%s", check_harmless_note(check, settings).s,
                                  check->has_offer ? " Enter goes there." : "")
                          .s);
    } else if (findings->count) {
        findings_cut_card(frame, cards, check, number);
        findings_light_lines(frame->theme, &findings->items[number - 1], notes);
    } else {
        cut_paragraph(frame, cards, "No findings",
                      "No race, no access out of bounds, no use of a value that nobody set and no "
                      "misused barrier.");
    }
    if (settings->bug)
        frame->caption = bug_caption(frame, check);
    else
        frame->caption = text_format(
            "The simulator checked every access of %s, and found %s.",
            text_plural((uint64_t)check->inspection.counts.blocks_run, "block").s,
            findings->count ? text_plural((uint64_t)findings->count, "hazard").s : "nothing wrong");
}

void findings_draw_result(Frame *frame) {
    const Settings *settings = &frame->shown->settings;
    const Error *failure = NULL;
    const Check *check = query_ask(frame->from.queries, &check_query, settings, &failure);
    Box box = frame->content;
    Box cards =
        frame_cut_column(frame, &box, COUNTED_SOURCE_WIDTH, 1 << CARD_SOURCE | 1 << CARD_THREAD);
    BufferLayout layout = layout_open(
        frame, box,
        settings->bug ? (Point){LEGEND_WIDTH, CARD_EXTRA + 3 * LEGEND_ROW} : (Point){0});
    BufferPanel *output = layout_output(frame, &layout);
    output->area.is_capped = !check;
    output->area.cap = -1;
    for (BufferPanel *panel = layout.panels; panel < layout.panels + layout_count(frame); panel++) {
        if (panel->scale.kind == SCALE_TINT)
            panel->scale.to = theme_tint(frame->theme, panel->color, 0.25F);
        panel_paint(frame, panel);
        panel_name(frame, panel, "");
        if (check && panel == output)
            draw_fates(frame, panel, &check->outcome);
        else
            panel_label(frame, panel, NULL, NULL);
    }
    SourceNotes notes = {0};
    if (check && settings->bug)
        draw_legend(frame, layout.spare, check);
    if (check)
        draw_findings(frame, &cards, check, &notes);
    else
        frame->caption = failure ? text_format("Could not check: %s.", failure->message)
                                 : text_format("Checking in the simulator…");
    if (settings->bug && settings_bug(settings)->host) {
        // Show the host code that has the bug, and below it the unchanged kernel.
        const char *path = settings_bug(settings)->host;
        Excerpt host = source_around(path, source_bug_line(path));
        notes.is_host = true;
        source_card(frame, cut_top(&cards, source_height(host) + 24), host, &notes);
        cut_top(&cards, GAP);
        settings = frame->settings;
        notes = (SourceNotes){0};
    }
    source_card(frame, cards, source_kernel(settings), &notes);
}
