#include "program/places.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SITES = 1000 };

static Path shown_path(const ProgramLine *line, const char *compiled) {
    Path whole, other;
    if (!realpath(compiled, whole.s))
        return path_format("%s", compiled);
    for (int i = 0; i < line->sources.count; i++)
        if (realpath(line->sources.items[i], other.s) && strcmp(other.s, whole.s) == 0)
            return path_format("%s", line->sources.items[i]);
    size_t length = getcwd(other.s, sizeof other.s) ? strlen(other.s) : 0;
    return length > 1 && strncmp(whole.s, other.s, length) == 0 && whole.s[length] == '/'
               ? path_format("%s", whole.s + length + 1)
               : whole;
}

const char *places_path(Places *places, const char *compiled) {
    if (!compiled)
        return NULL;
    for (int i = 0; i < places->paths.count; i++)
        if (strcmp(places->paths.items[i].compiled, compiled) == 0)
            return places->paths.items[i].shown;
    Path shown = shown_path(places->line, compiled);
    KnownPath known = {arena_string(&places->arena, compiled, strlen(compiled)),
                       text_mend(arena_string(&places->arena, shown.s, strlen(shown.s)))};
    *ARRAY_PUSH(&places->paths) = known;
    return known.shown;
}

const char *places_file(const Places *places, const char *shown) {
    for (int i = 0; i < places->paths.count; i++)
        if (places->paths.items[i].shown == shown)
            return places->paths.items[i].compiled;
    return shown;
}

// binutils, which has addr2line, comes with every compiler that nvcc can use.
static void look_up(Places *places, Site site, Party *party) {
    Path program = path_format("%s/program", places->folder.s);
    Word addresses[COUNT_OF(site.frames)];
    Words words = {0};
    WORDS_ADD(&words, "addr2line", "-i", "-e", program.s);
    for (int i = 0; i < COUNT_OF(site.frames); i++) {
        snprintf(addresses[i].s, sizeof addresses[i].s, "%" PRIx64, site.frames[i] - 1);
        WORDS_ADD(&words, addresses[i].s);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) {
        pid_t process = process_start(&(ProcessPlan){&words, .input = "/dev/null", ends[1]});
        close(ends[1]);
        FILE *answers = fdopen(ends[0], "r");
        for (Path answer; fgets(answer.s, sizeof answer.s, answers);) {
            char *colon = strrchr(answer.s, ':');
            int line = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
            if (!line || party->line || ptx_is_library_path(answer.s))
                continue;
            *colon = '\0';
            *party = (Party){places_path(places, answer.s), line};
        }
        fclose(answers);
        if (process)
            waitpid(process, NULL, 0);
    }
    free(words.items);
}

Party places_site(Places *places, Site site) {
    for (int i = 0; i < places->sites.count; i++)
        if (memcmp(&places->sites.items[i].site, &site, sizeof site) == 0)
            return places->sites.items[i].party;
    Party party = {places_path(places, places->line->sources.items[0])};
    if (places->sites.count < MOST_SITES) {
        look_up(places, site, &party);
        *ARRAY_PUSH(&places->sites) = (KnownSite){site, party};
    }
    return party;
}

void places_free(Places *places) {
    free(places->paths.items);
    free(places->sites.items);
    arena_free(&places->arena);
    *places = (Places){0};
}
