// A *place* is a file and a line of the CUDA source, and a *position* has a column too. In
// optimised PTX, the `.loc` of inlined code names the position of its call. That call may itself
// have been inlined, as an earlier `.loc` will have said. So each position that has been seen is
// kept with its outermost call, and a chain of any length takes one look-up.
#include "sim/ptx/places.h"

// position = file line column
static InlinedPosition parse_position(Lexer *lexer) {
    InlinedPosition position = {0};
    position.place.file = lexer_expect_count(lexer);
    position.place.line = lexer_expect_count(lexer);
    position.column = lexer_expect_count(lexer);
    position.outermost = position.place;
    return position;
}

// Returns the tracker's record of a position, which lasts until the next call.
static InlinedPosition *find_or_add(PlaceTracker *tracker, InlinedPosition position) {
    for (int i = tracker->seen.count - 1; i >= 0; i--) {
        InlinedPosition *seen = &tracker->seen.items[i];
        if (ptx_same_place(seen->place, position.place) && seen->column == position.column)
            return seen;
    }
    InlinedPosition *added = ARRAY_PUSH(&tracker->seen);
    *added = position;
    return added;
}

// loc = ".loc" position ("," "function_name" label offset "," "inlined_at" position)?
void places_parse_loc(PlaceTracker *tracker, Lexer *lexer) {
    InlinedPosition position = parse_position(lexer);
    if (lexer_accept(lexer, ",")) {
        lexer_skip_past(lexer, "inlined_at");
        InlinedPosition call = parse_position(lexer);
        position.outermost = find_or_add(tracker, call)->outermost;
    }
    *find_or_add(tracker, position) = position;

    tracker->inner_file = position.place.file;
    // Code that the compiler made up has line 0, and belongs to the statement around it.
    if (position.outermost.line != 0)
        tracker->place = position.outermost;
}

static bool is_library_file(const PtxModule *module, int file) {
    return ptx_is_library_path(ptx_file_path(module, file));
}

// Says whether a file is part of CUB, Thrust, libcu++ or cooperative groups. The toolkit's other
// headers only wrap an instruction or two, which count as the user's own.
static bool is_template_library_file(const PtxModule *module, int file) {
    static const char *const folders[] = {
        "/cub/", "/thrust/", "/include/cuda/", "/cccl/cuda/", "/cooperative_groups",
    };
    const char *path = ptx_file_path(module, file);
    for (int i = 0; i < COUNT_OF(folders); i++)
        if (strstr(path, folders[i]))
            return ptx_is_library_path(path);
    return false;
}

// A function is a library's if it ends in a library's file, or has no lines at all. A kernel never
// is.
static bool is_library_function(const PtxModule *module, const PtxFunction *function) {
    if (function->is_kernel)
        return false;
    if (function->code.count == 0)
        return true;
    PtxPlace end = function->code.items[function->code.count - 1].place;
    return end.line == 0 || is_library_file(module, end.file);
}

static void mark_library_instructions(const PtxModule *module, PtxFunction *function) {
    PtxInstruction *code = function->code.items;
    bool is_in_library = false;
    for (int i = 0; i < function->code.count; i++) {
        if (i == 0 || code[i].inner_file != code[i - 1].inner_file)
            is_in_library = is_template_library_file(module, code[i].inner_file);
        if (is_in_library)
            code[i].is_in_library = true;
    }
}

// The -G form does not say where code was inlined. So a library's code in a user's function takes
// the place of the user's line before it.
static void move_to_users_lines(const PtxModule *module, PtxFunction *function) {
    PtxPlace users = {0};
    for (int i = 0; i < function->code.count; i++) {
        PtxPlace *place = &function->code.items[i].place;
        if (place->file == users.file || !is_library_file(module, place->file))
            users = *place;
        else if (users.line)
            *place = users;
    }
}

void places_mark_libraries(PtxModule *module) {
    for (int i = 0; i < module->functions.count; i++) {
        PtxFunction *function = &module->functions.items[i];
        function->is_library = is_library_function(module, function);
        mark_library_instructions(module, function);
        move_to_users_lines(module, function);
    }
}
