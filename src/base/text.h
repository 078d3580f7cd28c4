// Short strings held by value, and numbers as people read them. Nothing here is freed:
// `text_count(n).s` lasts to the end of the statement that it is in.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// A sentence or two. Longer text is cut, and ends in an ellipsis to say so.
typedef struct {
    char s[512];
} Text;

// A number with its unit, or a short name.
typedef struct {
    char s[32];
} Word;

// These make a Text, or add to one, as printf would print it.
__attribute__((format(printf, 1, 2))) Text text_format(const char *format, ...);
__attribute__((format(printf, 2, 3))) void text_append(Text *text, const char *format, ...);

// Ends a buffer that is full with an ellipsis, in place of its last whole characters.
void text_mark_cut(char *buffer, size_t size);

// Fails unless a Text can hold all of `value`. This is for a value, such as a path, that is no use
// once it has been cut. `what` names it in the error.
bool text_fits(const char *value, const char *what, Error *error);

// Adds item number `index` of `count` to a list like "a, b or c", whose `last_joint` is "or".
void text_list(Text *text, int index, int count, const char *last_joint, const char *item);

// Returns the start of the next line, or the end of the text.
const char *text_next_line(const char *line);

// Returns the text without the byte order mark that some editors put first.
const char *text_skip_mark(const char *text);

// Says whether `size` bytes are UTF-8 text with no zero byte among them. A zero byte must follow
// them.
bool text_is_utf8(const char *bytes, size_t size);

// Puts a question mark for each byte that is not part of UTF-8 text, and for control characters
// other than tabs and newlines. Returns the text.
char *text_mend(char *text);

// Returns the UTF-8 of a code point if that is a letter, and otherwise an empty word.
Word text_letter(unsigned long code);

// These write a number for people to read, like the examples beside them.
Word text_count(uint64_t count);                    // 1,024
Word text_bytes(uint64_t bytes);                    // 48 KiB
Word text_seconds(double seconds);                  // 3.27 ms
Word text_value(double value);                      // 12 or 3.142
Text text_plural(uint64_t count, const char *noun); // 1 warp, 1,040 warps
