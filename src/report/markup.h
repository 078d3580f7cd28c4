// Writes users' text into XML or HTML, so that it stays text.
#pragma once

#include <stdio.h>

// Serves for an element's content and for an attribute in double quotes. Bytes that are not UTF-8
// text become question marks, and carriage returns are left out.
void markup_print(FILE *stream, const char *text);
void markup_print_bytes(FILE *stream, const char *bytes, size_t size);
