// The view of the host's part of a launch: allocate, copy in, launch, copy out.
#pragma once

#include "state/view.h"

extern const View host_view;
