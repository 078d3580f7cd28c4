// Opens a stage in a GLUT window. There is one window at most.
#pragma once

#include "frontends/gl/stage.h"

// Fails with ERROR_NO_DISPLAY if there is no display. The caller closes the stage with glut_close,
// after a failure too.
bool glut_open(Stage *stage, const Request *request, Error *error);

// The same, but with no display it draws offscreen.
bool glut_open_or_offscreen(Stage *stage, const Request *request, Error *error);

void glut_close(Stage *stage);

// Shows what was drawn, and waits until it is there.
void glut_present(const Stage *stage);

// The title may be any UTF-8 text.
void glut_set_title(const char *title);
