// Shows one *finding*: a hazard that the checks found, such as a race. It has a `location` in the
// source, and may have an `other`, such as the second access of the race.
//
// A finding's card takes the place of the thread's card, and is hidden along with it. The card is
// as tall as its text. While a lesson waits for the answer to a question the card is blank, since
// its words would give the answer away.
#include "ui/views/findings.h"

enum { CARD_MARGINS = 44 }; // what widget_card leaves at the two sides together

#define LINE_SPACING 1.25F // as widget_paragraph has it

// Replaces the highlighted source lines with the finding's lines.
void findings_light_lines(const Theme *theme, const Finding *finding, SourceNotes *notes) {
    notes->lit_count = 0;
    source_light(notes, finding->location.line, theme->highlight, findings_location_color(theme));

    // A location that has a site is a call in the host's code, which the card does not show.
    if (!finding->other.site)
        source_light(notes, finding->other.line, theme->highlight, findings_other_color(theme));
}

// Draws a card with a paragraph on it, and cuts its space from the bottom of `column`.
static void cut_paragraph(Frame *frame, Box *column, const char *heading, const char *text) {
    TextStyle style = {.face = FACE_TEXT, .size = SIZE_LARGE};
    int lines = widget_line_count(&frame->draw, column->w - CARD_MARGINS, style, text);
    float height = CARD_EXTRA + 8 + LINE_SPACING * SIZE_LARGE * (float)lines;
    Box card;
    if (!frame_cut_card(frame, column, CARD_THREAD, height, &card))
        return;

    if (frame_is_asking(frame))
        frame_hold_back(frame, card);
    else
        widget_paragraph(&frame->draw, widget_card(&frame->draw, card, heading), style, text);
}

// Draws the card for finding `number`, counted from 1, and cuts its space from the bottom of
// `column`.
void findings_cut_card(Frame *frame, Box *column, const Check *check, int number) {
    const Findings *findings = &check->inspection.findings;
    const Finding *finding = &findings->items[number - 1];
    Text heading = text_format("Finding %d of %d: %s, %s", number, findings->count,
                               finding_kind_name(finding->kind),
                               finding_is_error(finding) ? "an error" : "a warning");
    Text account = finding_account(finding, check->launch.grid, check->launch.block);
    cut_paragraph(frame, column, heading.s, account.s);
}

void findings_cut_empty_card(Frame *frame, Box *column, const char *text) {
    cut_paragraph(frame, column, "No findings", text);
}
