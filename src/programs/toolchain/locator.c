#include "programs/toolchain/locator.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

enum { MOST_SITES = 5000, MOST_AT_ONCE = 200 };

static Path shown_path(const ProgramArgs *args, const char *compiled) {
    Path whole;
    Path other;
    if (strcmp(path_name(compiled), HARNESS_NAME) == 0)
        return path_format(HARNESS_NAME);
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
    KnownPath known = {
        .compiled = arena_string(&locator->arena, compiled, strlen(compiled)),
        .shown = text_mend(arena_string(&locator->arena, shown.s, strlen(shown.s))),
    };
    *ARRAY_PUSH(&locator->paths) = known;
    return known.shown;
}

const char *locator_file(const SourceLocator *locator, const char *shown) {
    for (int i = 0; i < locator->paths.count; i++)
        if (locator->paths.items[i].shown == shown)
            return locator->paths.items[i].compiled;
    return shown;
}

// Reads addr2line's answers for one address: the address, and then a place for each inlined call.
static void read_places(SourceLocator *locator, char **rest, FindingLocation *location) {
    for (strsep(rest, "\n"); *rest && **rest && strncmp(*rest, "0x", 2) != 0;) {
        char *answer = strsep(rest, "\n");
        char *colon = strrchr(answer, ':');
        int line = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
        if (location->line || !line || ptx_is_library_path(answer))
            continue;
        *colon = '\0';
        *location = (FindingLocation){
            .path = locator_path(locator, answer), .line = line, .site = location->site};
    }
}

// Starting addr2line takes longer than its answers do, so a site's neighbours in the list are
// looked up with it. With no address at all it would read its input, so 0 comes first. binutils,
// which has addr2line, comes with every compiler that nvcc can use.
static void look_up(SourceLocator *locator, int index) {
    Path program = path_format("%s/program", locator->folder.s);
    Arena arena = {0};
    Words words = {0};
    WORDS_ADD(&words, "addr2line", "-a", "-i", "-e", program.s, "0");
    KnownSite *sites = locator->sites.items;
    int first = MAX(index - MOST_AT_ONCE, 0);
    int end = MIN(index + MOST_AT_ONCE, locator->sites.count);
    for (int i = first; i < end; i++)
        for (int j = 0;
             !sites[i].location.path && j < COUNT_OF(sites->site.frames) && sites[i].site.frames[j];
             j++) {
            Text address = text_format("%" PRIx64, sites[i].site.frames[j] - 1);
            WORDS_ADD(&words, arena_string(&arena, address.s, strlen(address.s)));
        }
    char *answers = process_output(&words);
    char *rest = answers;
    read_places(locator, &rest, &(FindingLocation){0});
    for (int i = first; i < end; i++) {
        if (sites[i].location.path)
            continue;
        sites[i].location =
            (FindingLocation){.path = locator_path(locator, locator->args->sources.items[0]),
                              .site = sites[i].identifier};
        for (int j = 0; j < COUNT_OF(sites->site.frames) && sites[i].site.frames[j]; j++)
            read_places(locator, &rest, &sites[i].location);
    }
    free(answers);
    free(words.items);
    arena_free(&arena);
}

static int index_of(const SourceLocator *locator, uint64_t identifier) {
    for (int i = 0; i < locator->sites.count; i++)
        if (locator->sites.items[i].identifier == identifier)
            return i;
    return -1;
}

void locator_add_site(SourceLocator *locator, Site site) {
    uint64_t identifier = site_identifier(&site);
    if (index_of(locator, identifier) < 0 && locator->sites.count < MOST_SITES)
        *ARRAY_PUSH(&locator->sites) = (KnownSite){.identifier = identifier, .site = site};
}

FindingLocation locator_identified(SourceLocator *locator, uint64_t identifier) {
    int index = index_of(locator, identifier);
    if (index < 0)
        return (FindingLocation){.path = locator_path(locator, locator->args->sources.items[0]),
                                 .site = identifier};
    if (!locator->sites.items[index].location.path)
        look_up(locator, index);
    return locator->sites.items[index].location;
}

FindingLocation locator_site(SourceLocator *locator, Site site) {
    locator_add_site(locator, site);
    return locator_identified(locator, site_identifier(&site));
}

void locator_free(SourceLocator *locator) {
    free(locator->paths.items);
    free(locator->sites.items);
    arena_free(&locator->arena);
    *locator = (SourceLocator){0};
}
