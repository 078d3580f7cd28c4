// Compares what a whole program printed with what the reference did.
#pragma once

#include "course/assignments/assignment.h"

// Returns a sentence on the first difference, or empty text if there is none. Spaces and blank
// lines do not count, and nor do lines with any of the `ignored` words. Real numbers need agree
// only within the case's tolerance.
Text printed_account(Embedded got, Embedded wanted, const Words *ignored, const Case *rules);

// Says whether the reference's output has numbers, and would be matched if they were all 0.
bool printed_accepts_zeros(Embedded wanted, const Words *ignored, const Case *rules);
