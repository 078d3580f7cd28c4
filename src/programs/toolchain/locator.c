// A *site* is a place in the host's code, given as a few return addresses from the call stack. Its
// *identifier* is a hash of those. This file finds a site's line, and the path to show for a file.
//
// Lines come from the program's debugging information, through addr2line. That is part of binutils,
// which comes with every compiler that nvcc can use. Starting it takes longer than its answers do.
// So a site is looked up only when it is asked for, and then its neighbours in the list are too.
#include "programs/toolchain/locator.h"

#include "programs/toolchain/headers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_SITES = 5000,
    NEIGHBOURS = 200, // so many sites on each side are looked up with one that is asked for
};

// Returns the source that the user typed for a file, or NULL if it is not one of the sources.
static const char *typed_path(const ProgramArgs *args, const Path *whole) {
    for (int i = 0; i < args->sources.count; i++) {
        Path source;
        if (realpath(args->sources.items[i], source.s) && strcmp(source.s, whole->s) == 0)
            return args->sources.items[i];
    }
    return NULL;
}

// Takes the current folder off the front of a path, unless that folder is the root.
static const char *relative_path(const Path *whole) {
    Path here;
    size_t length = getcwd(here.s, sizeof here.s) ? strlen(here.s) : 0;
    bool is_below = length > 1 && strncmp(whole->s, here.s, length) == 0 && whole->s[length] == '/';
    return is_below ? whole->s + length + 1 : whole->s;
}

static Path shown_path(const ProgramArgs *args, const char *compiled) {
    if (harness_has_path(path_name(compiled)))
        return path_format("%s", path_name(compiled));

    Path whole;
    if (!realpath(compiled, whole.s))
        return path_format("%s", compiled);

    const char *typed = typed_path(args, &whole);
    return path_format("%s", typed ? typed : relative_path(&whole));
}

// Turns a path as the compiler saw it into the one to show. locator_file turns that back.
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
    // Two files may be shown alike, so the pointers are compared, and not the strings.
    for (int i = 0; i < locator->paths.count; i++)
        if (locator->paths.items[i].shown == shown)
            return locator->paths.items[i].compiled;
    return shown;
}

// Returns the location of a site whose line is not known: line 0 of the first source.
static FindingLocation unknown_location(SourceLocator *locator, uint64_t identifier) {
    return (FindingLocation){
        .path = locator_path(locator, locator->args->sources.items[0]),
        .site = identifier,
    };
}

static bool is_looked_up(const KnownSite *known) {
    return known->location.path != NULL;
}

static int image_of(uint64_t frame) {
    return (int)(frame >> SITE_IMAGE_SHIFT) % MOST_IMAGES; // a damaged site may have any number
}

static int frame_count(const Site *site) {
    int count = 0;
    while (count < COUNT_OF(site->frames) && site->frames[count])
        count++;
    return count;
}

// Sites that are looked up together. addr2line is run once for each image that they have frames in,
// and its answers come in the order of the sites and their frames.
typedef struct {
    SourceLocator *locator;
    KnownSite *sites;
    int count;
    char *answers[MOST_IMAGES]; // NULL until they are needed
    char *unread[MOST_IMAGES];
} SiteBatch;

// Asks addr2line about an image's frames, in the sites that have not been looked up. The caller
// frees the answers.
static char *run_addr2line(const SiteBatch *batch, int image) {
    Path file = records_image_path(batch->locator->folder.s, image);
    Arena arena = {0};
    Words command = {0};
    WORDS_ADD(&command, "addr2line", "-a", "-i", "-e", file.s);

    for (int i = 0; i < batch->count; i++) {
        const KnownSite *known = &batch->sites[i];
        for (int depth = 0; !is_looked_up(known) && depth < frame_count(&known->site); depth++) {
            // A return address is just past its call, and may belong to the next line.
            uint64_t frame = known->site.frames[depth];
            uint64_t call = frame % ((uint64_t)1 << SITE_IMAGE_SHIFT) - 1;
            if (image_of(frame) == image)
                words_add_copy(&command, &arena, text_format("%" PRIx64, call).s);
        }
    }

    char *answers = process_output(&command);
    free(command.items);
    arena_free(&arena);
    return answers;
}

// Takes one answer from addr2line's output. If the site has no line yet, it gets the answer's first
// line that is in the user's code. Inlined calls give an answer several lines.
//
//     answer = "0x" address "\n" (path ":" line "\n")*
static void take_answer(SourceLocator *locator, char **rest, KnownSite *known) {
    strsep(rest, "\n");
    while (*rest && **rest && strncmp(*rest, "0x", strlen("0x")) != 0) {
        char *place = strsep(rest, "\n");
        char *colon = strrchr(place, ':');
        int line = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
        if (known->location.line || !line)
            continue;

        *colon = '\0';
        if (headers_is_library(place)) {
            known->is_in_thrust |= strstr(place, "/thrust/") != NULL;
        } else {
            known->location.path = locator_path(locator, place);
            known->location.line = line;
        }
    }
}

static void look_up(SiteBatch *batch, KnownSite *known) {
    KnownSite found = *known;
    found.location = unknown_location(batch->locator, known->identifier);
    for (int depth = 0; depth < frame_count(&known->site); depth++) {
        int image = image_of(known->site.frames[depth]);
        if (!batch->answers[image]) {
            batch->answers[image] = run_addr2line(batch, image);
            batch->unread[image] = batch->answers[image];
        }
        take_answer(batch->locator, &batch->unread[image], &found);
    }
    *known = found;
}

// Looks up the site of this index, and its neighbours.
static void look_up_around(SourceLocator *locator, int index) {
    int first = MAX(index - NEIGHBOURS, 0);
    SiteBatch batch = {
        .locator = locator,
        .sites = &locator->sites.items[first],
        .count = MIN(index + NEIGHBOURS, locator->sites.count) - first,
    };
    for (int i = 0; i < batch.count; i++)
        if (!is_looked_up(&batch.sites[i]))
            look_up(&batch, &batch.sites[i]);

    for (int image = 0; image < MOST_IMAGES; image++)
        free(batch.answers[image]);
}

// Returns -1 if no site has that identifier.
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

// Returns the file and line of the site that has this identifier.
FindingLocation locator_identified(SourceLocator *locator, uint64_t identifier) {
    int index = index_of(locator, identifier);
    if (index < 0)
        return unknown_location(locator, identifier);

    if (!is_looked_up(&locator->sites.items[index]))
        look_up_around(locator, index);
    return locator->sites.items[index].location;
}

FindingLocation locator_site(SourceLocator *locator, Site site) {
    locator_add_site(locator, site);
    return locator_identified(locator, site_identifier(&site));
}

bool locator_is_in_thrust(SourceLocator *locator, Site site) {
    locator_site(locator, site);
    int index = index_of(locator, site_identifier(&site));
    return index >= 0 && locator->sites.items[index].is_in_thrust;
}

void locator_free(SourceLocator *locator) {
    free(locator->paths.items);
    free(locator->sites.items);
    arena_free(&locator->arena);
    *locator = (SourceLocator){0};
}
