// warpglass does not interpret most of nvcc's flags. It needs to know only which of them take the
// next word as their value, so that a value is not mistaken for a source, and which of them would
// keep nvcc from making a program. Lists of names are strings with a space between the names.
#include "programs/capture/args.h"

#include <stdlib.h>

static const char flags_with_a_value[] =
    "-I -D -U -L -l -O -x -std -arch -code -gencode -ccbin -rdc -include -isystem -Xcompiler "
    "-Xlinker -Xptxas -Xcudafe -maxrregcount -cudart -default-stream -fmad -ftz -prec-div "
    "-prec-sqrt -Werror -diag-suppress --include-path --define-macro --undefine-macro "
    "--library-path --library --std --x --gpu-architecture --gpu-code --generate-code "
    "--compiler-bindir --relocatable-device-code --pre-include --system-include "
    "--compiler-options --linker-options --ptxas-options --maxrregcount --cudart --default-stream "
    "-optf --options-file -keep-dir --keep-dir -t --threads -Xnvlink -Xarchive --fmad --ftz "
    "--prec-div --prec-sqrt --Werror --diag-suppress";

static const char flags_that_make_no_program[] =
    "-c -dc -dw -ptx -cubin -fatbin -cuda -E -M -MM -lib -shared -run -dryrun -dlink --compile "
    "--device-c --ptx --cubin --preprocess --shared --run --dryrun";

// Says whether the first `length` characters of a word are one of the names.
static bool is_listed(const char *word, size_t length, const char *names) {
    const char *name = names;
    while (*name) {
        size_t name_length = strcspn(name, " ");
        if (name_length == length && strncmp(name, word, length) == 0)
            return true;
        name += name_length + strspn(name + name_length, " ");
    }
    return false;
}

static bool has_ending(const char *path, const char *endings) {
    const char *dot = strrchr(path, '.');
    return dot && is_listed(dot, strlen(dot), endings);
}

bool program_is_cuda(const char *path) {
    return has_ending(path, ".cu .CU .Cu .cU");
}

bool program_is_object(const char *path) {
    return has_ending(path, ".o .a .so");
}

// Says whether a program can be built from such a file. That includes objects and libraries.
bool program_is_source(const char *path) {
    return program_is_cuda(path) || program_is_object(path) || has_ending(path, ".c .cc .cpp .cxx");
}

// Says whether a path, such as ./scan, seems to name an executable. It must have a slash.
bool program_is_built(const char *path) {
    const char *slash = strrchr(path, '/');
    bool is_path_of_file = slash && slash[1];
    return is_path_of_file && !program_is_source(path) && !has_ending(path, ".lesson .h .cuh .hpp");
}

bool program_flag_is(const char *flag, const char *names) {
    return is_listed(flag, strcspn(flag, "="), names);
}

// Returns how many words a flag takes up: 2 for "-I dir", and 1 for "-Idir" or "-std=c++17".
int program_flag_words(const char *flag) {
    return is_listed(flag, strlen(flag), flags_with_a_value) ? 2 : 1;
}

bool program_args_add_flag(ProgramArgs *args, const char *const *words, Error *error) {
    const char *flag = words[0];
    if (program_flag_is(flag, flags_that_make_no_program))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s does not make a whole program; leave it out", flag);

    for (int i = 0; i < program_flag_words(flag); i++) {
        if (!words[i])
            return error_set(error, ERROR_BAD_VALUE, "%s needs a value", flag);
        words_add_copy(&args->flags, &args->arena, words[i]);
    }
    return true;
}

void program_args_free(ProgramArgs *args) {
    free(args->sources.items);
    free(args->flags.items);
    free(args->arguments.items);
    arena_free(&args->arena);
    *args = (ProgramArgs){0};
}

static Words copy_words(const Words *words, Arena *arena) {
    Words copy = {0};
    for (int i = 0; i < words->count; i++)
        words_add_copy(&copy, arena, words->items[i]);
    return copy;
}

ProgramArgs program_args_copy(const ProgramArgs *args) {
    ProgramArgs copy = {0};
    copy.sources = copy_words(&args->sources, &copy.arena);
    copy.flags = copy_words(&args->flags, &copy.arena);
    copy.arguments = copy_words(&args->arguments, &copy.arena);
    return copy;
}

bool program_args_equal(const ProgramArgs *a, const ProgramArgs *b) {
    return words_equal(&a->sources, &b->sources) && words_equal(&a->flags, &b->flags) &&
           words_equal(&a->arguments, &b->arguments);
}
