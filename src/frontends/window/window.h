// The interactive window: GLUT's events go to the state, and the state to the screen.
#pragma once

#include "course/lessons/presentation.h"
#include "frontends/gl/canvas.h"

// Runs until the window is closed or the user quits. There need be no presentation.
bool window_run(Canvas *canvas, Presentation *presentation, CaptureCache *captures, Error *error);
