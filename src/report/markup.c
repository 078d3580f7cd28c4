#include "report/markup.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

void markup_print_bytes(FILE *stream, const char *bytes, size_t size) {
    char *text = memory_alloc(size + 1, 1), *end = text;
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
