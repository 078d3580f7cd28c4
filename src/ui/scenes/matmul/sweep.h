// The sweep view: matmul's tiled kernel at every width of tile, with its loads, idle threads,
// occupancy and speed. It is a constant.
#pragma once

#include "ui/state/view.h"

extern const View sweep_view;
