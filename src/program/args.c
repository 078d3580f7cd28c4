#include "program/args.h"

#include <stdlib.h>

void words_add(Words *words, const char *const *list) {
    for (; *list; list++)
        *ARRAY_PUSH(words) = *list;
}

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
    return has_ending(path, ".cu");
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
                     "--fmad --ftz --prec-div --prec-sqrt --Werror --diag-suppress");
}

static void keep(ProgramArgs *args, Words *words, const char *word) {
    *ARRAY_PUSH(words) = arena_string(&args->arena, word, strlen(word));
}

static bool names_program(char *const *words, OwnOption own) {
    for (; *words && strcmp(*words, "--") != 0; words += MAX(own(words), 1))
        if (**words != '-' && program_is_cuda(*words))
            return true;
    return false;
}

static bool take_flag(ProgramArgs *args, char *const *words, Error *error) {
    if (program_flag_is(
            *words,
            "-c -dc -dw -ptx -cubin -fatbin -cuda -E -M -MM -lib -shared -run -dryrun -dlink "
            "--compile --device-c --ptx --cubin --preprocess --shared --run --dryrun"))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s does not make a whole program; leave it out", *words);
    for (int i = 0; i < program_flag_words(*words); i++) {
        if (!words[i])
            return error_set(error, ERROR_BAD_VALUE, "%s needs a value", *words);
        keep(args, &args->flags, words[i]);
    }
    return true;
}

bool program_args_take(ProgramArgs *args, char **words, OwnOption own, Error *error) {
    *args = (ProgramArgs){0};
    if (!names_program(words, own))
        return true;
    char **kept = words;
    while (*words && strcmp(*words, "--") != 0) {
        int count = own(words);
        if (!count && **words == '-') {
            if (!take_flag(args, words, error))
                return false;
            words += program_flag_words(*words);
        } else if (!count && has_ending(*words, ".cu .c .cc .cpp .cxx .o .a .so")) {
            keep(args, &args->sources, *words++);
        } else {
            for (int i = 0; i < MAX(count, 1); i++)
                *kept++ = *words++;
        }
    }
    for (words += *words != NULL; *words; words++)
        keep(args, &args->arguments, *words);
    *kept = NULL;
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
            keep(&copy, to[list], from[list]->items[i]);
    return copy;
}

static bool words_equal(const Words *a, const Words *b) {
    bool is_equal = a->count == b->count;
    for (int i = 0; is_equal && i < a->count; i++)
        is_equal = strcmp(a->items[i], b->items[i]) == 0;
    return is_equal;
}

bool program_args_equal(const ProgramArgs *a, const ProgramArgs *b) {
    return words_equal(&a->sources, &b->sources) && words_equal(&a->flags, &b->flags) &&
           words_equal(&a->arguments, &b->arguments);
}

static void append_words(Text *text, const Words *words) {
    for (int i = 0; i < words->count; i++)
        text_append(text, !*words->items[i] || strchr(words->items[i], ' ') ? " \"%s\"" : " %s",
                    words->items[i]);
}

Text program_args_words(const ProgramArgs *args, bool of_arguments) {
    Text text = text_format("%s", of_arguments && args->arguments.count ? " --" : "");
    append_words(&text, of_arguments ? &args->arguments : &args->sources);
    if (!of_arguments)
        append_words(&text, &args->flags);
    return text;
}
