// This serves `warpglass nvcc`, with which a Makefile builds a program one object at a time. A
// *module* is one CUDA source's two forms of PTX, and ptxas's report on it. Each object gets its
// module's files in a section of its own, which the linker carries into an *image*: the program, or
// one of its shared libraries. A module starts with a mark, so it can be found again without
// reading the ELF format:
//
//     module = MODULE_MARK (contents "\0")* (path "\0")* "\0"
//
// There are contents for each of `module_endings`. The paths are those of the user's sources and
// headers.
#include "programs/toolchain/built.h"

#include "base/input.h"
#include "base/output.h"
#include "programs/toolchain/libraries.h"
#include "programs/toolchain/preload.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MODULE_SECTION ".warpglass"
#define MODULE_MARK "\1warpglass module\n"

static const char *const module_endings[] = {"ptx", "debug.ptx", "usage"};

static void write_with_terminator(FILE *stream, const char *text) {
    fwrite(text, 1, strlen(text) + 1, stream);
}

// Writes the only module of a Build, in the form that the top of this file gives.
static bool write_module(FILE *stream, const void *data) {
    const Build *build = data;
    fputs(MODULE_MARK, stream);

    for (int i = 0; i < COUNT_OF(module_endings); i++) {
        Path path = path_format("%s/0.%s", build->folder.s, module_endings[i]);
        char *contents = input_read(path.s, NULL);
        if (!contents)
            return false;
        write_with_terminator(stream, contents);
        free(contents);
    }

    for (int i = 0; i < build->files.count; i++) {
        Path whole;
        if (realpath(build->files.items[i], whole.s))
            write_with_terminator(stream, whole.s);
    }
    return fputc('\0', stream) != EOF;
}

// Copies a build's object, which is its file `program`, to `output`, and adds its module to the
// copy.
bool built_write_object(const Build *build, const char *output, Error *error) {
    Path module = path_format("%s/module", build->folder.s);
    if (build->module_counts[0] && !output_write(module.s, write_module, build, error))
        return false;

    Path section = path_format(MODULE_SECTION "=%s", module.s);
    Path object = path_format("%s/program", build->folder.s);
    Words command = {0};
    WORDS_ADD(&command, "objcopy");
    if (build->module_counts[0])
        WORDS_ADD(&command, "--add-section", section.s);
    WORDS_ADD(&command, "--", object.s, output);
    return process_run_tool(&command, error);
}

// The part of an image's file that has not been read yet. A zero byte follows the file, so no
// string runs past it.
typedef struct {
    const char *next, *end;
} UnreadBytes;

// Moves past the next mark of a module. It returns false if there is none.
static bool find_module(UnreadBytes *unread) {
    if (unread->next >= unread->end)
        return false;

    size_t size = (size_t)(unread->end - unread->next);
    const char *mark = memmem(unread->next, size, MODULE_MARK, strlen(MODULE_MARK));
    if (!mark)
        return false;
    unread->next = mark + strlen(MODULE_MARK);
    return true;
}

static const char *take_string(UnreadBytes *unread) {
    const char *string = unread->next;
    unread->next += strlen(string) + 1;
    return string;
}

// A program that is being made into a Build.
typedef struct {
    Build *build;
    Words images;      // their whole paths; the program's is first
    bool is_cached;    // the build's folder is filled already
    int module_count;  // in the images that have been read
    bool uses_runtime; // one of those names this version's folder of libraries
} Unpacking;

static bool has_modules(const char *library) {
    Words command = {0};
    WORDS_ADD(&command, "objdump", "--section-headers", "--", library);
    char *sections = process_output(&command);
    bool has_section = strstr(sections, " " MODULE_SECTION " ") != NULL;
    free(sections);
    free(command.items);
    return has_section;
}

// Adds the shared libraries of the program that have modules. ldd has a line for each library:
//
//     line = "\t" (name " => ")? path " (0x" address ")\n"
static void list_libraries(Unpacking *unpacking) {
    Words command = {0};
    WORDS_ADD(&command, "ldd", unpacking->images.items[0]);
    char *list = process_output(&command);
    free(command.items);

    for (char *rest = list; rest;) {
        char *line = strsep(&rest, "\n");
        char *arrow = strstr(line, " => ");
        char *end = strstr(line, " (0x");
        if (!end)
            continue;

        *end = '\0';
        const char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        Path whole;
        if (realpath(path, whole.s) && has_modules(whole.s))
            words_add_copy(&unpacking->images, &unpacking->build->arena, whole.s);
    }
    free(list);
}

// Counts an image's modules, and lists their sources. In a new folder it also writes their files.
static bool read_modules(Unpacking *unpacking, int image, UnreadBytes unread, Error *error) {
    Build *build = unpacking->build;
    while (find_module(&unread)) {
        for (int i = 0; i < COUNT_OF(module_endings) && unread.next < unread.end; i++) {
            const char *contents = take_string(&unread);
            Path path = path_format("%s/%d.%s", build->folder.s, unpacking->module_count,
                                    module_endings[i]);
            if (!unpacking->is_cached && !output_write(path.s, output_text, contents, error))
                return false;
        }

        while (unread.next < unread.end && *unread.next)
            words_add_copy(&build->files, &build->arena, take_string(&unread));
        build->module_counts[image]++;
        unpacking->module_count++;
    }
    return true;
}

static bool has_text(UnreadBytes bytes, const char *text) {
    return memmem(bytes.next, (size_t)(bytes.end - bytes.next), text, strlen(text)) != NULL;
}

// Nothing can take the place of a runtime that was copied into the image. NVIDIA's is known by the
// name of an error, together with that of the call by which it reaches the driver.
static bool refuse_static_runtime(const char *path, UnreadBytes bytes, Error *error) {
    if (!has_text(bytes, "cudaErrorInsufficientDriver") || !has_text(bytes, "cuGetProcAddress"))
        return true;
    return error_set(error, ERROR_BAD_VALUE,
                     "'%.300s' has NVIDIA's static runtime in it, so it cannot run in the "
                     "simulator: build it with `warpglass nvcc`, and link with CUDA::cudart or "
                     "-lcudart in place of cudart_static",
                     path);
}

static bool read_image(Unpacking *unpacking, int image, Error *error) {
    const char *path = unpacking->images.items[image];
    size_t size;
    char *bytes = input_read(path, &size);
    if (!bytes)
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(errno));

    UnreadBytes all = {.next = bytes, .end = bytes + size};
    if (has_text(all, libraries_name().s))
        unpacking->uses_runtime = true;
    bool is_read =
        refuse_static_runtime(path, all, error) && read_modules(unpacking, image, all, error);
    free(bytes);
    return is_read;
}

static bool read_images(Unpacking *unpacking, const char *program, Error *error) {
    for (int image = 0; image < unpacking->images.count; image++)
        if (!read_image(unpacking, image, error))
            return false;
    if (unpacking->uses_runtime)
        return true;
    return error_set(error, ERROR_BAD_VALUE,
                     "'%.300s' was not linked by this version of `warpglass nvcc`: build it with "
                     "that, or name its .cu files",
                     program);
}

// Puts a symbolic link to each image in the build's folder.
static bool link_images(const Unpacking *unpacking, Error *error) {
    const char *folder = unpacking->build->folder.s;
    for (int image = 0; image < unpacking->images.count; image++)
        if (symlink(unpacking->images.items[image], records_image_path(folder, image).s) != 0)
            return error_set(error, ERROR_WRITE, "cannot write in '%.300s': %s", folder,
                             strerror(errno));
    return true;
}

// Gives a program the folder that its build would have had. That folder is good for as long as the
// images' files stay the same.
static bool find_or_unpack(Unpacking *unpacking, const BuildJob *job, Error *error) {
    Build *build = unpacking->build;
    const char *program = job->args->sources.items[0];
    Cache cache;
    if (!cache_open(&cache, &unpacking->images, error))
        return false;

    Words unused = {0};
    unpacking->is_cached = cache_find(&cache, &build->folder, &unused, &build->arena);
    free(unused.items);
    if (unpacking->is_cached)
        return read_images(unpacking, program, error);
    if (!cache_new_folder(&cache, &build->folder, error))
        return false;

    bool is_filled = read_images(unpacking, program, error) && link_images(unpacking, error) &&
                     preload_prepare(&cache, &unpacking->images, job->nvcc, &build->folder, error);
    if (is_filled)
        cache_keep(&cache, &build->folder, &unpacking->images);
    else
        cache_remove(build->folder.s);
    return is_filled;
}

bool built_open(const BuildJob *job, Build *build, Error *error) {
    *build = (Build){0};
    const char *program = job->args->sources.items[0];
    Path whole;
    if (!realpath(program, whole.s))
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", program,
                         strerror(errno));

    Unpacking unpacking = {.build = build};
    WORDS_ADD(&unpacking.images, whole.s);
    list_libraries(&unpacking);

    bool is_open = false;
    if (unpacking.images.count <= MOST_IMAGES)
        is_open = find_or_unpack(&unpacking, job, error);
    else
        error_set(error, ERROR_UNSUPPORTED,
                  "a program may have kernels in up to %d shared libraries", MOST_IMAGES - 1);
    free(unpacking.images.items);
    return is_open;
}
