#include "programs/report/markup.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

void markup_print_bytes(FILE *stream, const char *bytes, size_t size) {
    char *text = memory_alloc(size + 1, 1);
    char *end = text;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != '\r')
            *end++ = (char)(bytes[i] ? bytes[i] : '?');
    for (const unsigned char *c = (const unsigned char *)text_mend(text); *c; c++) {
        if (strchr("<>&\"\n\t", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc(*c, stream);
    }
    free(text);
}

void markup_print(FILE *stream, const char *text) {
    markup_print_bytes(stream, text, strlen(text));
}

void markup_element(FILE *html, const char *tag, const char *text) {
    fprintf(html, "<%s>", tag);
    markup_print(html, text);
    fprintf(html, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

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
