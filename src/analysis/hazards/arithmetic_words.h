// The account and the advice for a finding about arithmetic. Text is returned by value.
#pragma once

#include "analysis/hazards/finding.h"

// `thread` names the thread that made the value.
Text arithmetic_account(const Finding *finding, const char *thread);
const char *arithmetic_advice(const Finding *finding);
