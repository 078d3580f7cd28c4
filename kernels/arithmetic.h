// How many independent chains of multiply-adds a thread of
// arithmetic.cu runs. The host reads this too.
#pragma once

enum { ARITHMETIC_CHAINS = 16 };
