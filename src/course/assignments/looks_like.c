// A line of an assignment that has no colon goes on with the field above it. So `hidden yes` would
// become the end of a hint. These functions tell such a slip from a sentence that happens to start
// with a field's name. Each is given the text after that name.
#include "course/assignments/looks_like.h"

#include "base/memory.h"

#include <ctype.h>
#include <strings.h>

bool looks_like_yes_or_no(const char *text) {
    static const char *const answers[] = {"", "yes", "no", "true", "false", "on", "off", "y", "1"};
    size_t length = strcspn(text, " .");
    const char *rest = text + length + strspn(text + length, " .");
    bool ends_sentence = length == 0 && *text == '.';
    if (ends_sentence || isalpha((unsigned char)*rest))
        return false;

    for (int i = 0; i < COUNT_OF(answers); i++)
        if (strlen(answers[i]) == length && strncasecmp(text, answers[i], length) == 0)
            return true;
    return false;
}

bool looks_like_numbers(const char *text) {
    size_t length = strspn(text, "0123456789.eE+- ");
    return length > 0 && !text[length] && isdigit((unsigned char)text[length - 1]);
}

bool looks_like_named_number(const char *text) {
    const char *equals = text + strcspn(text, "= ");
    return *equals == '=' && isdigit((unsigned char)text[strlen(text) - 1]);
}

bool looks_like_file_name(const char *text) {
    const char *dot = strrchr(text, '.');
    return dot && !strchr(text, ' ') && isalnum((unsigned char)text[strlen(text) - 1]);
}

bool looks_like_requirement(const char *text) {
    if (strcasecmp(text, "no warnings") == 0 || strcasecmp(text, "no errors") == 0)
        return true;
    const char *after_count = text + strcspn(text, " <>");
    after_count += strspn(after_count, " ");
    return *after_count == '<' || *after_count == '>';
}

bool looks_like_allowance(const char *text) {
    return strcasecmp(text, "errors") == 0;
}
