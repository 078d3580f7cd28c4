// All of a user's text passes through markup_print_bytes, which makes it valid UTF-8 and then
// escapes it. It uses numeric references, such as &#60;, which mean the same in XML and in HTML.
#include "programs/report/markup.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

// Line breaks and tabs are escaped too, since XML would turn them into spaces in an attribute.
#define ESCAPED_CHARACTERS "<>&\"\n\t"

// Returns the bytes as a string of UTF-8 with no carriage returns. The caller frees it.
static char *as_text(const char *bytes, size_t size) {
    char *text = memory_alloc(size + 1, 1);
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\0')
            text[length++] = '?';
        else if (bytes[i] != '\r')
            text[length++] = bytes[i];
    }
    return text_mend(text);
}

void markup_print_bytes(FILE *stream, const char *bytes, size_t size) {
    char *text = as_text(bytes, size);
    for (const char *c = text; *c; c++) {
        if (strchr(ESCAPED_CHARACTERS, *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc(*c, stream);
    }
    free(text);
}

void markup_print(FILE *stream, const char *text) {
    markup_print_bytes(stream, text, strlen(text));
}

// Prints text as an element. `tag` may have attributes after its name, as in `p class="note"`.
void markup_element(FILE *html, const char *tag, const char *text) {
    int name_length = (int)strcspn(tag, " ");
    fprintf(html, "<%s>", tag);
    markup_print(html, text);
    fprintf(html, "</%.*s>\n", name_length, tag);
}

// Prints preformatted text that can be folded away under a heading. `kind` is its class in CSS.
void markup_section(FILE *html, const char *heading, bool is_open, const char *kind,
                    const char *bytes, size_t size) {
    fprintf(html, "<details%s>\n", is_open ? " open" : "");
    markup_element(html, "summary", heading);
    fprintf(html, "<pre class=\"%s\" tabindex=\"0\">", kind);
    markup_print_bytes(html, bytes, size);
    fputs("</pre>\n</details>\n", html);
}

void markup_button(FILE *html, const char *command, const char *label) {
    fputs("<button data-open=\"", html);
    markup_print(html, command);
    fprintf(html, "\">%s</button>\n", label);
}
