// Draws a panel: one array on the page. A view paints the cells, adds its marks, and then labels
// them. This header also brings in the panel's heading, labels and lens. All that is drawn belongs
// to the frame.
#pragma once

#include "ui/views/buffer_panel.h"
#include "ui/views/lens.h"
#include "ui/views/panel_heading.h"
#include "ui/views/panel_labels.h"
#include "ui/views/patches.h"

// Paints a buffer's cells. Any other array gets empty cells.
void panel_paint(Frame *frame, const BufferPanel *panel);

// Outlines the cells that are marked with at least `level`. On a picture, whose colours may be any,
// the line is black on white.
void panel_outline(Frame *frame, const BufferPanel *panel, const Patches *marks, int level,
                   Color color);
