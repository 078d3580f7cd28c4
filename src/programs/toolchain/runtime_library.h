// The stand-in for CUDA's runtime, as the bytes of its shared library. They are never freed.
#pragma once

#include "base/embedded.h"

extern const Embedded runtime_library;
