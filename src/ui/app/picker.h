// All the scenes, each as a small picture of its own first frame.
#pragma once

#include "ui/views/frame.h"

void picker_draw(Frame *frame);
