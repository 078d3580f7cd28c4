// What a user's keys and pointer do, in the window and in a page alike. Positions are in pixels, on
// the frame that was last drawn. Each function for the pointer returns whether to draw again.
#pragma once

#include "course/lessons/presentation.h"
#include "ui/input/keys.h"
#include "ui/views/frame.h"

// With the state, and the rest zero, it is ready.
typedef struct {
    State *state;
    Presentation *presentation; // NULL with no lesson
    double played_to;           // by the clock; 0 while nothing plays
    bool is_pressed, is_dragging;
    Point pressed_at, dragged_to;
} Controls;

KeyEffect controls_key(Controls *controls, int key);

bool controls_hover(Controls *controls, const Frame *frame, Point at);
void controls_press(Controls *controls, Point at);
bool controls_drag(Controls *controls, Frame *frame, Point at);
bool controls_release(Controls *controls, const Frame *frame, Point at);
bool controls_zoom(Controls *controls, Frame *frame, Point at, double factor);

// Moves whatever is playing on to the present time. Call it before each frame.
void controls_play(Controls *controls);

// The command that opens this view again; on a slide, that is the lesson's. The caller frees it.
char *controls_title(const Controls *controls);
