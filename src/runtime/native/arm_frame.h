// Reads the records that Linux on 64-bit Arm puts in a signal's frame. It is plain arithmetic on
// bytes, so that it can be tested on any CPU.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether the records say that the access which faulted was a write.
bool arm_frame_is_write(const uint8_t *records, size_t size);
