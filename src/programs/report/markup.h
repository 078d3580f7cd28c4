// Prints users' text into XML or HTML, so that it stays text and cannot become markup.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// These print text that is safe as an element's content, and as an attribute in double quotes.
// Bytes that are not UTF-8 text become question marks, and carriage returns are left out.
void markup_print(FILE *stream, const char *text);
void markup_print_bytes(FILE *stream, const char *bytes, size_t size);

// Prints an element with the text in it. `tag` is our own HTML, such as `p class="note"`.
void markup_element(FILE *html, const char *tag, const char *text);

// Prints a block of text that can be folded away under a heading. `kind` is its CSS class.
void markup_section(FILE *html, const char *heading, bool is_open, const char *kind,
                    const char *bytes, size_t size);

// Prints a button that opens a command in the page's viewer. `label` is our own HTML.
void markup_button(FILE *html, const char *command, const char *label);
