// The page that lists all the keys, which `?` opens.
#pragma once

#include "ui/views/frame.h"

// Fills the frame's content, and sets its title and caption.
void help_page_draw(Frame *frame);
