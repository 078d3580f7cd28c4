// All that a view or a scene needs to lay out a launch's arrays and draw them. It declares nothing
// itself, and buffer_layout.h is the place to start reading.
#pragma once

#include "ui/views/buffer_layout.h"
#include "ui/views/card_layout.h"
#include "ui/views/launch_panels.h"
#include "ui/views/pack.h"
#include "ui/views/panel.h"
#include "ui/views/product.h"
