// Compares what a whole program printed with what the reference did.
#pragma once

#include "course/assignments/assignment.h"

// Spaces and blank lines do not count, and nor do lines with any of the `ignored` words. Where the
// reference has a real number, any within the tolerance will do. Returns a sentence on the first
// difference, or empty text.
Text printed_account(Embedded got, Embedded wanted, const Words *ignored, Tolerance tolerance);
