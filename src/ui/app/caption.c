// The *caption* is the words below the picture. Several things compete for its box, and the most
// pressing wins: a notice about the last key, a failure to run, a lesson's question and caption,
// and last the view's own sentence. The first two stand on a coloured banner. Text that is too long
// for the box is made smaller. A *slide* is a page of a lesson, and its number is 0 if no lesson is
// open.
#include "ui/app/caption.h"

#include "ui/app/quote.h"

// The distance between lines, as a multiple of the text's size.
#define LEADING 1.25F

// The box is a little lower than its lines, and text may overflow it by a little more than that.
#define BOX_TRIM 2.5F
#define MOST_OVERFLOW 3.0F

enum {
    SIZE_STEP = 6,    // how much larger the text is for each step of State.text_size
    QUESTION_GAP = 8, // above a lesson's question
    BANNER_OVERHANG = 14,
    BANNER_RADIUS = 10,
};

static float preferred_size(const State *state) {
    return (float)(SIZE_CAPTION + SIZE_STEP * state->text_size);
}

float caption_height(const State *state) {
    // A lesson has a line more, for its questions.
    float lines = state->slide.number ? 3.0F : 2.0F;
    return LEADING * preferred_size(state) * lines - BOX_TRIM;
}

static int count_lines(const Frame *frame, float width, Face face, float size, const Text *text) {
    return widget_line_count(&frame->draw, width, (TextStyle){.face = face, .size = size}, text->s);
}

// Returns the height of the frame's question and words, at a size of text.
static float text_height(const Frame *frame, float width, float size) {
    int lines = count_lines(frame, width, FACE_STRONG, size, &frame->shown_question) +
                count_lines(frame, width, FACE_TEXT, size, &frame->shown_words);
    return LEADING * size * (float)lines;
}

// Draws the frame's question and then its words, as large as fit.
static void draw_question_and_words(Frame *frame, Box box) {
    float size = preferred_size(frame->from.state);
    float most_height = box.h + MOST_OVERFLOW;
    float height = text_height(frame, box.w, size);
    while (height > most_height && size > SIZE_SMALL) {
        size--;
        height = text_height(frame, box.w, size);
    }

    // Words alone are centred. A question is at the top, so that it stays there when it is
    // answered.
    bool has_question = count_lines(frame, box.w, FACE_STRONG, size, &frame->shown_question) > 0;
    float gap_above = has_question ? QUESTION_GAP : (box.h - height) / 2;
    Box text = {box.x, box.y + gap_above, box.w, MIN(height, most_height)};

    TextStyle question = {.face = FACE_STRONG, .size = size, .color = frame->theme->blue};
    TextStyle words = {.face = FACE_TEXT, .size = size};
    cut_top(&text, widget_paragraph(&frame->draw, text, question, frame->shown_question.s));
    widget_paragraph(&frame->draw, text, words, frame->shown_words.s);
}

static void draw_banner(Frame *frame, Box box, Shape shape) {
    shape.radius = BANNER_RADIUS;
    draw_shape(&frame->draw, box_inset(box, -BANNER_OVERHANG, 0), shape);
}

// Returns the state's notice, or else why the picture could not be made, or else empty text.
static Text notice_of(const Frame *frame) {
    const Picture *picture = frame->from.picture;
    const Text *notice = &frame->from.state->notice;
    if (!*notice->s && picture->is_finished && picture->error.code)
        return text_format("Could not run: %s.", picture->error.message);
    return *notice;
}

// Chooses the words, records them in the frame, and draws them. quote_fill puts the run's numbers
// into a slide's text.
void caption_draw(Frame *frame, Box box) {
    const State *state = frame->from.state;
    const Slide *slide = &state->slide;
    const Theme *theme = frame->theme;
    Text notice = notice_of(frame);
    frame->shown_question = (Text){0};

    if (*notice.s) {
        frame->shown_words = notice;
        draw_banner(frame, box, (Shape){.fill = theme->highlight});
    } else if (*frame->shown->run_error.s) {
        frame->shown_words =
            text_format("This is the last good run. %.480s", frame->shown->run_error.s);
        Shape warning = {
            .fill = theme_tint(theme, theme->vermilion, 0.2F),
            .stroke = theme->vermilion,
            .line = 4,
        };
        draw_banner(frame, box, warning);
    } else if (state_shows_slide(state) && (*slide->question.s || *slide->caption.s)) {
        frame->shown_question = quote_fill(frame, slide->question.s, &slide->asked_of);
        frame->shown_words = quote_fill(frame, slide->caption.s, &frame->shown->settings);
    } else {
        frame->shown_words = frame->caption;
    }
    draw_question_and_words(frame, box);
}
