// The interactive window: GLUT's events go to the state, and the state to the screen.
#pragma once

#include "window/stage.h"

// Runs until the window is closed or the user quits.
bool window_run(Stage *stage, Error *error);
