// Compares what a whole program printed with what the reference did.
#pragma once

#include "course/assignments/assignment.h"

// Returns a sentence on the first difference, or empty text if there is none. Spaces and blank
// lines do not count, and nor do lines with any of the `ignored` words. Where either has a real
// number, the two need agree only within the tolerance.
Text printed_account(Embedded got, Embedded wanted, const Words *ignored, Tolerance tolerance);
