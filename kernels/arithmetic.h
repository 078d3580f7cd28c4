// Shared with the host.
#pragma once

enum { ARITHMETIC_CHAINS = 16 };
