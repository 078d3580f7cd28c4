// The hooks with which the compare view shows two launches of a user's program. They are a
// constant.
#pragma once

#include "ui/views/compare.h"

extern const Comparer program_comparer;
