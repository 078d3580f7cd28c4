#include "frontends/web/page.h"

#include "base/output.h"
#include "course/lessons/lesson.h"
#include "frontends/web/browser_build.h"
#include "programs/capture/stored.h"
#include "programs/recorded/recorded.h"
#include "programs/report/markup.h"
#include "ui/input/keys.h"
#include "ui/options/arguments.h"

#include <stdlib.h>
#include <strings.h>
#include <zlib.h>

typedef struct {
    const PageJob *job;
    Packet archive;
} Writer;

static bool ends_with(const char *name, const char *ending) {
    return strlen(name) >= strlen(ending) &&
           strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}

bool page_is_named(const char *path) {
    return path && (ends_with(path, ".html") || ends_with(path, ".htm"));
}

bool page_has_viewer(void) {
    return embedded_size(&browser_wasm) > 0;
}

bool page_check(const char *path, Error *error) {
    if (!page_has_viewer())
        return error_set(error, ERROR_UNSUPPORTED,
                         "this build cannot write pages, because it was made without Emscripten: "
                         "run scripts/setup --page, and build again");
    return output_check(path, error);
}

char *page_command(const Request *request, const char *first, const char *operand,
                   unsigned groups) {
    char *command;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    fputs(first, stream);
    if (operand)
        arguments_write_word(stream, operand);
    arguments_write(stream, request->arguments, groups, true);
    fclose(stream);
    return command;
}

// Writes the bytes as zlib's "deflate" format in base 64, which the page's script undoes.
static void print_packed(FILE *stream, const void *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uLongf count = compressBound(size);
    uint8_t *packed = memory_alloc(count + 2, 1);
    if (compress(packed, &count, bytes, size) != Z_OK)
        abort(); // there is room for the result, so only a lack of memory can cause this
    for (size_t i = 0; i < count; i += 3) {
        uint32_t group = (uint32_t)(packed[i] << 16 | packed[i + 1] << 8 | packed[i + 2]);
        for (size_t digit = 0; digit < 4; digit++)
            putc_unlocked(digit > count - i ? '=' : digits[group >> (18 - 6 * digit) & 63], stream);
    }
    free(packed);
}

static void print_choice(FILE *stream, const char *command, const char *title) {
    fputs("<option value=\"", stream);
    markup_print(stream, command);
    fputs("\">", stream);
    markup_print(stream, title);
    fputs("</option>\n", stream);
}

static void print_choices(FILE *stream, const PageJob *job) {
    if (job->title)
        print_choice(stream, job->start, job->title);
    print_choice(stream, "--keys 0", "All scenes");
    for (const char *const *name = lesson_names; *name; name++)
        print_choice(stream, text_format("lesson %s", *name).s,
                     text_format("Lesson: %s", lesson_title(*name).s).s);
}

// A row of buttons for each binding, so that a screen with no keyboard can press any key.
static void print_keys(FILE *stream) {
    for (const Binding *binding = keys_table(); binding->shown; binding++) {
        if (binding->effect == EFFECT_QUIT)
            continue;
        fputs("<li><span>", stream);
        markup_print(stream, binding->meaning);
        fputs("</span>", stream);
        for (const int *key = binding->keys; *key; key++) {
            if (*key == KEY_TAB || *key == KEY_F5) // the browser keeps these for itself
                continue;
            fputs("<button data-key=\"", stream);
            markup_print(stream, keys_name(*key).s);
            fputs("\">", stream);
            markup_print(stream, keys_name(*key).s);
            fputs("</button>", stream);
        }
        fputs("</li>\n", stream);
    }
}

static void print_template(FILE *stream, const Writer *writer, const char *name);

static void print_slot(FILE *stream, const Writer *writer, const char *slot) {
    const PageJob *job = writer->job;
    if (strcmp(slot, "report") == 0)
        fputs(job->report ? job->report : "", stream);
    else if (strcmp(slot, "choices") == 0)
        print_choices(stream, job);
    else if (strcmp(slot, "keys") == 0)
        print_keys(stream);
    else if (strcmp(slot, "wasm") == 0)
        print_packed(stream, browser_wasm.bytes, embedded_size(&browser_wasm));
    else if (strcmp(slot, "archive") == 0)
        print_packed(stream, writer->archive.bytes, writer->archive.size);
    else if (strcmp(slot, browser_script.name) == 0)
        fputs(browser_script.bytes, stream);
    else if (job->start || strcmp(slot, "viewer.html") != 0)
        print_template(stream, writer, slot);
}

// Prints a file of src/frontends/web/browser/. A {{slot}} in it names something to print there, or
// another file.
static void print_template(FILE *stream, const Writer *writer, const char *name) {
    const char *text = embedded_find(text_format("src/frontends/web/browser/%s", name).s)->bytes;
    for (const char *slot; ends_with(name, ".html") && (slot = strstr(text, "{{"));
         text = strstr(slot, "}}") + 2) {
        fwrite(text, 1, (size_t)(slot - text), stream);
        print_slot(stream, writer, text_format("%.*s", (int)strcspn(slot + 2, "}"), slot + 2).s);
    }
    fputs(text, stream);
}

static bool print_page(FILE *stream, const void *writer) {
    print_template(stream, writer, "page.html");
    return true;
}

// The page runs no machine code and compiles nothing.
static bool is_needed(const Embedded *file) {
    return !ends_with(file->name, ".fatbin") && !strstr(file->name, "assets/prelude/") &&
           !strstr(file->name, "assets/exercises/") &&
           !strstr(file->name, "src/frontends/web/browser/");
}

static void add_captures(Archive *archive, const CaptureCache *captures) {
    for (int i = 0; captures && i < captures->list.count; i++)
        if (!recorded_has(&captures->list.items[i]->args)) // those are in every page
            stored_add(archive, captures->list.items[i]);
}

static Packet pack_archive(const PageJob *job) {
    const Request *request = job->request;
    Archive archive = {0};
    for (int i = 0; embedded_at(i); i++)
        if (is_needed(embedded_at(i)))
            *ARRAY_PUSH(&archive.files) = *embedded_at(i);
    const Archive *named = &request->context.files->kept;
    for (int i = 0; i < named->files.count; i++)
        *ARRAY_PUSH(&archive.files) = named->files.items[i];
    recorded_add_all(&archive);
    add_captures(&archive, request->context.captures);
    add_captures(&archive, job->captures);
    archive_add_text(&archive, "page/start", job->start);

    // These hold for whatever is opened in the page, since a title does not repeat them.
    char *lasting;
    size_t size;
    FILE *stream = open_memstream(&lasting, &size);
    arguments_write(stream, request->arguments, OPTIONS_NAMES_FILE | OPTIONS_SCREEN, false);
    fclose(stream);
    archive_add_text(&archive, "page/options", lasting);
    free(lasting);

    Packet packet = {0};
    archive_transfer(&(Transfer){.packet = &packet}, &archive);
    archive_free(&archive);
    return packet;
}

bool page_write(const PageJob *job, Error *error) {
    const CaptureCache *needed = job->request->context.captures;
    uint64_t bytes = 0;
    for (int i = 0; needed && i < needed->list.count; i++)
        bytes += needed->list.items[i]->packet.size;
    if (bytes > PAGE_MOST_NEEDED_BYTES)
        return error_set(
            error, ERROR_OVER_LIMIT,
            "the launches to be shown take %s, and a page's limit is %s: choose a smaller size",
            text_bytes(bytes).s, text_bytes(PAGE_MOST_NEEDED_BYTES).s);
    Writer writer = {.job = job, .archive = job->start ? pack_archive(job) : (Packet){0}};
    bool fine = output_write(job->path, print_page, &writer, error);
    free(writer.archive.bytes);
    return fine;
}
