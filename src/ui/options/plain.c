// An option is *plain* if it only stores its value in one member of a struct, which is its
// *holder*. That is the Request (all that a command line asks for) or a part of it. A plain option
// finds its member by an offset into a struct. The compiler cannot check the member's type that
// way, so each use asserts that its size is the one that the option's kind has.
#include "ui/options/plain.h"

#include "base/values.h"
#include "ui/options/program_options.h"

#include <assert.h>

static inline bool has_size_of_kind(const PlainOption *option) {
    static const size_t sizes[] = {
        [PLAIN_FLAG] = sizeof(bool),  [PLAIN_WHOLE] = sizeof(int), [PLAIN_REAL] = sizeof(double),
        [PLAIN_CHOICE] = sizeof(int), [PLAIN_TEXT] = sizeof(Text), [PLAIN_PATH] = sizeof(char *),
    };
    return option->member.size == sizes[option->kind];
}

static double most_of(const PlainOption *option, const Settings *settings) {
    return option->most_for ? option->most_for(settings) : option->most;
}

static const char *const *names_of(const PlainOption *option, const Settings *settings) {
    return option->names_for ? option->names_for(settings) : option->names;
}

static void *holder_in_request(PlainHolder holder, Request *request) {
    switch (holder) {
    case HOLDER_STATE: return &request->state;
    case HOLDER_SCENE: return state_scene(&request->state);
    case HOLDER_PROGRAM: return &request->run.program;
    default: return request;
    }
}

// Returns NULL for the request itself, which a state has no record of.
static const void *holder_in_state(PlainHolder holder, const State *state) {
    switch (holder) {
    case HOLDER_STATE: return state;
    case HOLDER_SCENE: return state_shown(state);
    case HOLDER_PROGRAM: return program_options_spec(state);
    default: return NULL;
    }
}

// Checks the value, and stores it in the request.
bool plain_read(const PlainOption *option, Request *request, const char *value, Error *error) {
    assert(has_size_of_kind(option));
    void *member =
        (char *)holder_in_request(option->member.holder, request) + option->member.offset;
    const Settings *settings = &state_shown(&request->state)->settings;

    switch (option->kind) {
    case PLAIN_WHOLE:
        return values_whole(value, (int)option->least, (int)most_of(option, settings), member,
                            error);
    case PLAIN_REAL:
        return values_number(value, option->least, most_of(option, settings), member, error);
    case PLAIN_CHOICE: return values_choice(value, names_of(option, settings), member, error);
    case PLAIN_TEXT:
        *(Text *)member = text_format("%s", value);
        return text_fits(value, "path", error);
    case PLAIN_PATH: *(const char **)member = value; return true;
    case PLAIN_FLAG: *(bool *)member = true; return true;
    default: return true;
    }
}

// Returns the option's value as it is typed, or empty text if it has its default.
Text plain_write(const PlainOption *option, const State *state) {
    const char *holder = holder_in_state(option->member.holder, state);
    if (!holder)
        return (Text){0};

    assert(has_size_of_kind(option));
    const void *member = holder + option->member.offset;
    const int *whole = member;
    const double *real = member;
    const Settings *settings = &state_shown(state)->settings;

    switch (option->kind) {
    case PLAIN_FLAG: return *(const bool *)member ? text_format("on") : (Text){0};
    case PLAIN_WHOLE: return *whole ? text_format("%d", *whole) : (Text){0};
    case PLAIN_REAL: return *real > option->least ? text_format("%.10g", *real) : (Text){0};
    case PLAIN_CHOICE: return text_format("%s", *whole ? names_of(option, settings)[*whole] : "");
    case PLAIN_TEXT: return *(const Text *)member;
    default: return (Text){0};
    }
}
