// C++ names as the source has them.
#pragma once

#include "base/text.h"

// "ns::tiled<16>" for a function's symbol, without its result or parameters. Any other name is
// given as it is.
Text ptx_source_name(const char *symbol);
