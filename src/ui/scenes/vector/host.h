// The vector scene's view of the host's part of a launch: allocate, copy in, launch, copy out and
// free. It is a constant.
#pragma once

#include "ui/state/view.h"

extern const View host_view;
