// The views that work on any scene's launch.
#pragma once

#include "ui/state/view.h"

extern const View step_view, warp_view, compare_view, element_view, flow_view, caches_view,
    source_view;
