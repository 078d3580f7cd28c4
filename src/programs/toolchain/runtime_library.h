// The stand-in runtime, as the bytes of its shared library.
#pragma once

#include "base/embedded.h"

extern const Embedded runtime_library;
