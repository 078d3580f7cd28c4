// Prints what --help shows.
#pragma once

#include <stdio.h>

void help_print(FILE *stream);
