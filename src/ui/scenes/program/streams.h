// The streams view: the whole run of a user's program, as a row for the host and one for each
// stream. It is a constant.
#pragma once

#include "ui/state/view.h"

extern const View streams_view;
