// All the scenes, each as a small picture of its own first frame.
#pragma once

#include "scenes/frame.h"

enum { PICKER_COLUMNS = 4 };

void picker_draw(Frame *frame);
