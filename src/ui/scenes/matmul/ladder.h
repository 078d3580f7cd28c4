// The ladder view: matmul's kernels from naive to tensor cores, with the data that each moves and
// its speed relative to cuBLAS. It is a constant.
#pragma once

#include "ui/state/view.h"

extern const View ladder_view;
