#include "ui/settings/element_ref.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

// number = digit+
static bool take_number(const char **text, int64_t *number) {
    char *end;
    *text = skip_spaces(*text);
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoll(*text, &end, 10);
    *text = skip_spaces(end);
    return true;
}

// index = "[" ("row" | "col" | "z")? number "]"
static bool take_index(const char **text, int64_t *index) {
    static const char *const sides[] = {"row", "col", "z"};
    *text = skip_spaces(*text + 1);
    for (int i = 0; i < COUNT_OF(sides); i++)
        *text += strncmp(*text, sides[i], strlen(sides[i])) == 0 ? strlen(sides[i]) : 0;
    if (!take_number(text, index) || **text != ']')
        return false;
    *text = skip_spaces(*text + 1);
    return true;
}

// element = name index* ("." ("x" | "y" | "z" | "w"))? ("@" number)?
bool element_ref_read(ElementRef *ref, const char *text, Error *error) {
    *ref = (ElementRef){.nth = ELEMENT_LAST_VALUE};
    text = skip_spaces(text);
    size_t length = strcspn(text, "[@");
    const char *rest = text + length;
    while (length && text[length - 1] == ' ')
        length--;
    bool fine = length > 0 && length < sizeof ref->array;
    memcpy(ref->array, text, fine ? length : 0);
    while (fine && *rest == '[' && ref->count < PTX_MOST_DIMS)
        fine = take_index(&rest, &ref->indices[ref->count++]);
    const char *members = "xyzw";
    const char *member = fine && *rest == '.' && rest[1] ? strchr(members, rest[1]) : NULL;
    if (member && ref->count < PTX_MOST_DIMS) {
        ref->indices[ref->count++] = member - members;
        rest += 2;
    }
    if (fine && *rest == '@') {
        int64_t nth = 0;
        rest++;
        fine = take_number(&rest, &nth);
        ref->nth = (int)MIN(nth, ELEMENT_LAST_VALUE);
    }
    ref->count = MAX(ref->count, 1);
    return (fine && !*rest) || error_set(error, ERROR_BAD_VALUE,
                                         "expected an array and its indices, such as 'out[5][0]'");
}

Text element_ref_write(const ElementRef *ref) {
    Text text = text_format("%s", ref->array);
    for (int i = 0; i < ref->count; i++)
        text_append(&text, "[%lld]", (long long)ref->indices[i]);
    if (ref->count && ref->nth != ELEMENT_LAST_VALUE)
        text_append(&text, "@%d", ref->nth);
    return text;
}

bool element_ref_equal(const ElementRef *a, const ElementRef *b) {
    return a->count == b->count &&
           (!a->count || strcmp(element_ref_write(a).s, element_ref_write(b).s) == 0);
}

ElementRef element_ref_of(const char *array, PtxShape shape, int64_t index, int nth) {
    ElementRef ref = {.count = MAX(shape.dim_count, 1), .nth = nth};
    snprintf(ref.array, sizeof ref.array, "%s", array);
    for (int i = ref.count - 1; i > 0; index /= shape.dims[i--])
        ref.indices[i] = index % shape.dims[i];
    ref.indices[0] = index;
    return ref;
}

bool element_ref_index(const ElementRef *ref, PtxShape shape, int64_t *index, Error *error) {
    bool is_flat = ref->count == 1, fits = is_flat || ref->count == shape.dim_count;
    Text sides = {0};
    *index = 0;
    for (int i = 0; i < shape.dim_count; i++)
        text_append(&sides, "[%d]", shape.dims[i]);
    for (int i = 0; fits && i < ref->count; i++) {
        int64_t end = is_flat ? ptx_shape_count(&shape) : shape.dims[i];
        fits = ref->indices[i] < end;
        *index = fits ? *index * end + ref->indices[i] : 0;
    }
    return fits || error_set(error, ERROR_BAD_VALUE, "there is no %s: the array is %s%s",
                             element_ref_write(ref).s, ref->array, sides.s);
}
