#include "ui/app/caption.h"

#include "ui/app/quote.h"

#define LEADING 1.25F
enum { GROWTH = 6, QUESTION_GAP = 8 };

static float size_of(const State *state) {
    return (float)(SIZE_CAPTION + GROWTH * state->text_size);
}

float caption_height(const State *state) {
    return LEADING * size_of(state) * (state->slide.number ? 3.0F : 2.0F) - 2.5F;
}

static int count_lines(const Frame *frame, float width, Face face, float size, const Text *text) {
    return widget_line_count(&frame->draw, width, (TextStyle){.face = face, .size = size}, text->s);
}

// A question and the words after it, as large as fit. A question stays where it is when answered.
static void draw_words(Frame *frame, Box box, float size, const Text *question, const Text *words) {
    int asking;
    int saying;
    for (;; size--) {
        asking = count_lines(frame, box.w, FACE_STRONG, size, question);
        saying = count_lines(frame, box.w, FACE_TEXT, size, words);
        if (size <= SIZE_SMALL || LEADING * size * (float)(asking + saying) <= box.h + 3)
            break;
    }
    float height = LEADING * size * (float)(asking + saying);
    Box text = {box.x, box.y + (asking ? QUESTION_GAP : (box.h - height) / 2), box.w,
                MIN(height, box.h + 3)};
    cut_top(&text, widget_paragraph(
                       &frame->draw, text,
                       (TextStyle){.face = FACE_STRONG, .size = size, .color = frame->theme->blue},
                       question->s));
    widget_paragraph(&frame->draw, text, (TextStyle){.face = FACE_TEXT, .size = size}, words->s);
}

void caption_draw(Frame *frame, Box box) {
    const State *state = frame->from.state;
    const Picture *picture = frame->from.picture;
    const Slide *slide = &state->slide;
    Text question = {0};
    Text words = state->notice;
    if (!*words.s && picture->is_finished && picture->error.code)
        words = text_format("Could not run: %s.", picture->error.message);
    if (!*words.s && *frame->shown->run_error.s) {
        words = text_format("This is the last good run. %.480s", frame->shown->run_error.s);
        draw_shape(&frame->draw, box_inset(box, -14, 0),
                   (Shape){.fill = theme_tint(frame->theme, frame->theme->vermilion, 0.2F),
                           .stroke = frame->theme->vermilion,
                           .line = 4,
                           .radius = 10});
    } else if (*words.s) {
        draw_shape(&frame->draw, box_inset(box, -14, 0),
                   (Shape){.fill = frame->theme->highlight, .radius = 10});
    } else if (state_shows_slide(state) && (*slide->question.s || *slide->caption.s)) {
        question = quote_fill(frame, slide->question.s, &slide->asked_of);
        words = quote_fill(frame, slide->caption.s, &frame->shown->settings);
    } else {
        words = frame->caption;
    }
    frame->shown_question = question;
    frame->shown_words = words;
    draw_words(frame, box, size_of(state), &question, &words);
}
