#include "programs/capture/args.h"

#include <stdlib.h>

static bool is_listed(const char *word, size_t length, const char *names) {
    for (; *names; names += strspn(names, " ")) {
        size_t size = strcspn(names, " ");
        if (size == length && strncmp(names, word, length) == 0)
            return true;
        names += size;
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

bool program_is_source(const char *path) {
    return program_is_cuda(path) || program_is_object(path) || has_ending(path, ".c .cc .cpp .cxx");
}

bool program_is_built(const char *path) {
    const char *name = strrchr(path, '/');
    return name && name[1] && !program_is_source(path) && !has_ending(path, ".lesson .h .cuh .hpp");
}

bool program_flag_is(const char *flag, const char *names) {
    return is_listed(flag, strcspn(flag, "="), names);
}

int program_flag_words(const char *flag) {
    return 1 +
           is_listed(flag, strlen(flag),
                     "-I -D -U -L -l -O -x -std -arch -code -gencode -ccbin -rdc -include -isystem "
                     "-Xcompiler -Xlinker -Xptxas -Xcudafe -maxrregcount -cudart -default-stream "
                     "-fmad -ftz -prec-div -prec-sqrt -Werror -diag-suppress --include-path "
                     "--define-macro --undefine-macro --library-path --library --std --x "
                     "--gpu-architecture --gpu-code --generate-code --compiler-bindir "
                     "--relocatable-device-code --pre-include --system-include --compiler-options "
                     "--linker-options --ptxas-options --maxrregcount --cudart --default-stream "
                     "-optf --options-file -keep-dir --keep-dir -t --threads -Xnvlink -Xarchive "
                     "--fmad --ftz --prec-div --prec-sqrt --Werror --diag-suppress");
}

bool program_args_add_flag(ProgramArgs *args, const char *const *words, Error *error) {
    if (program_flag_is(
            *words,
            "-c -dc -dw -ptx -cubin -fatbin -cuda -E -M -MM -lib -shared -run -dryrun -dlink "
            "--compile --device-c --ptx --cubin --preprocess --shared --run --dryrun"))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s does not make a whole program; leave it out", *words);
    for (int i = 0; i < program_flag_words(*words); i++) {
        if (!words[i])
            return error_set(error, ERROR_BAD_VALUE, "%s needs a value", *words);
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

ProgramArgs program_args_copy(const ProgramArgs *args) {
    ProgramArgs copy = {0};
    const Words *from[] = {&args->sources, &args->flags, &args->arguments};
    Words *to[] = {&copy.sources, &copy.flags, &copy.arguments};
    for (int list = 0; list < COUNT_OF(from); list++)
        for (int i = 0; i < from[list]->count; i++)
            words_add_copy(to[list], &copy.arena, from[list]->items[i]);
    return copy;
}

bool program_args_equal(const ProgramArgs *a, const ProgramArgs *b) {
    return words_equal(&a->sources, &b->sources) && words_equal(&a->flags, &b->flags) &&
           words_equal(&a->arguments, &b->arguments);
}
