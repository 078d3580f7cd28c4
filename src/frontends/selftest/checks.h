// The checks that make up `warpglass test`. Each is in the file of its name, and adds a test case
// to the suite for every launch that it tries.
#pragma once

#include "frontends/selftest/harness.h"

void check_index(Selftest *test);
void check_matmul(Selftest *test);
void check_color(Selftest *test);
void check_vectors(Selftest *test);
void check_reduce(Selftest *test);
void check_histogram(Selftest *test);
void check_machine(Selftest *test);
void check_paint(Selftest *test);
