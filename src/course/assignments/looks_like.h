// Says whether some text is plainly a value of one kind, and so is no part of a sentence.
#pragma once

#include <stdbool.h>

bool looks_like_yes_or_no(const char *text);
bool looks_like_numbers(const char *text);
bool looks_like_named_number(const char *text);
bool looks_like_file_name(const char *text);
bool looks_like_requirement(const char *text);
bool looks_like_allowance(const char *text);
