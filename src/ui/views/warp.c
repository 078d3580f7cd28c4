// The warp view, which shows one warp's accesses in the current step.
#include "ui/views/lanes.h"
#include "ui/views/source.h"
#include "ui/views/timeline.h"
#include "ui/views/views.h"

enum { TALLEST_CARD = 520 };

static void draw_step(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    Box box = frame->content;
    if (frame_shows(frame, CARD_TIMELINE))
        timeline_draw(frame, cut_bottom(&box, TIMELINE_HEIGHT), stepping->outline, stepping->ticks);
    PtxPlace place = stepping->trace.last.op->place;
    if (frame_shows(frame, CARD_SOURCE))
        source_strip(&frame->draw, cut_top(&box, 50),
                     source_at(frame->settings, stepping->block->launch->linked->module, place),
                     place.line);
    WarpAccess shown[LANES_MOST_ACCESSES];
    int count = lanes_choose(stepping, shown);
    float height = MIN(box.h / (float)MAX(count, 1) - 10, TALLEST_CARD);
    frame->caption = text_format("%s", count ? "" : "No lane makes an access within bounds here.");
    for (int i = 0; i < count; i++) {
        cut_top(&box, 10);
        lanes_draw(frame, cut_top(&box, height), &shown[i]);
        text_append(&frame->caption, "%s%s", i ? " " : "", lanes_sentence(&shown[i]).s);
        frame->subtitle =
            text_format("%s   warp %d of %s", stepping->launch->kernel.name,
                        shown[i].touch->thread / WARP_SIZE, stepping_block_name(stepping).s);
    }
}

static void draw(Frame *frame) {
    Stepping stepping;
    frame->title = text_format("One warp, one instruction");
    if (stepping_open(&stepping, frame))
        draw_step(&stepping);
    stepping_close(&stepping);
}

static const Hint hints[] = {
    {"← →", "access"}, {"a", "next warp"}, {"k", "kernel"}, {"w", "back"}, {0}};

const View warp_view = {.name = "warp",
                        .key = 'w',
                        .draw = draw,
                        .hints = hints,
                        .steps = STEPS_OF_ACCESSES,
                        .milliseconds = 1100,
                        .parent = &step_view};
