// Makes one finding of the several that one mistake gives.
#pragma once

#include "analysis/hazards/finding.h"

// Folds the findings of a launch, which must be sorted, and leaves them so.
void folding_fold(Findings *findings);

// Whether the findings of two launches are races among the same steps. The instances of a template
// may each run only some of those.
bool folding_shares_steps(const Finding *a, const Finding *b);

// Whether two findings of one kernel may be the same, if one is from each form. The optimised form
// puts all that a function does on the line of its call.
bool folding_is_same_in_other_form(const Finding *a, const Finding *b);
