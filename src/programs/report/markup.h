// Writes users' text into XML or HTML, so that it stays text.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Serves for an element's content and for an attribute in double quotes. Bytes that are not UTF-8
// text become question marks, and carriage returns are left out.
void markup_print(FILE *stream, const char *text);
void markup_print_bytes(FILE *stream, const char *bytes, size_t size);

// `tag` is our own HTML, such as `p class="note"`.
void markup_element(FILE *html, const char *tag, const char *text);

// A block of text that can be folded away. `kind` is its class.
void markup_section(FILE *html, const char *heading, bool is_open, const char *kind,
                    const char *bytes, size_t size);

// A button that opens a command in the page's viewer. `label` is our own HTML.
void markup_button(FILE *html, const char *command, const char *label);
