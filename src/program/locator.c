#include "program/locator.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

enum { MOST_SITES = 1000 };

static Path shown_path(const ProgramArgs *args, const char *compiled) {
    Path whole, other;
    if (!realpath(compiled, whole.s))
        return path_format("%s", compiled);
    for (int i = 0; i < args->sources.count; i++)
        if (realpath(args->sources.items[i], other.s) && strcmp(other.s, whole.s) == 0)
            return path_format("%s", args->sources.items[i]);
    size_t length = getcwd(other.s, sizeof other.s) ? strlen(other.s) : 0;
    return length > 1 && strncmp(whole.s, other.s, length) == 0 && whole.s[length] == '/'
               ? path_format("%s", whole.s + length + 1)
               : whole;
}

const char *locator_path(SourceLocator *locator, const char *compiled) {
    if (!compiled)
        return NULL;
    for (int i = 0; i < locator->paths.count; i++)
        if (strcmp(locator->paths.items[i].compiled, compiled) == 0)
            return locator->paths.items[i].shown;
    Path shown = shown_path(locator->args, compiled);
    KnownPath known = {arena_string(&locator->arena, compiled, strlen(compiled)),
                       text_mend(arena_string(&locator->arena, shown.s, strlen(shown.s)))};
    *ARRAY_PUSH(&locator->paths) = known;
    return known.shown;
}

const char *locator_file(const SourceLocator *locator, const char *shown) {
    for (int i = 0; i < locator->paths.count; i++)
        if (locator->paths.items[i].shown == shown)
            return locator->paths.items[i].compiled;
    return shown;
}

// binutils, which has addr2line, comes with every compiler that nvcc can use.
static void look_up(SourceLocator *locator, Site site, Party *party) {
    Path program = path_format("%s/program", locator->folder.s);
    Word addresses[COUNT_OF(site.frames)];
    Words words = {0};
    WORDS_ADD(&words, "addr2line", "-i", "-e", program.s);
    for (int i = 0; i < COUNT_OF(site.frames); i++) {
        snprintf(addresses[i].s, sizeof addresses[i].s, "%" PRIx64, site.frames[i] - 1);
        WORDS_ADD(&words, addresses[i].s);
    }
    char *answers = process_output(&words), *rest = answers;
    for (char *answer; !party->line && (answer = strsep(&rest, "\n"));) {
        char *colon = strrchr(answer, ':');
        int line = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
        if (!line || ptx_is_library_path(answer))
            continue;
        *colon = '\0';
        *party = (Party){locator_path(locator, answer), line};
    }
    free(answers);
    free(words.items);
}

Party locator_site(SourceLocator *locator, Site site) {
    for (int i = 0; i < locator->sites.count; i++)
        if (memcmp(&locator->sites.items[i].site, &site, sizeof site) == 0)
            return locator->sites.items[i].party;
    Party party = {locator_path(locator, locator->args->sources.items[0])};
    if (locator->sites.count < MOST_SITES) {
        look_up(locator, site, &party);
        *ARRAY_PUSH(&locator->sites) = (KnownSite){site, party};
    }
    return party;
}

void locator_free(SourceLocator *locator) {
    free(locator->paths.items);
    free(locator->sites.items);
    arena_free(&locator->arena);
    *locator = (SourceLocator){0};
}
