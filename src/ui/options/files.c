#include "ui/options/files.h"

#include <stdlib.h>
#include <unistd.h>

// The archive has a folder for each kind of thing that is kept.
static const Embedded *look_up(const NamedFiles *files, const char *kind, const char *name) {
    return files ? archive_find(&files->kept, path_format("%s/%s", kind, name).s) : NULL;
}

static void keep(NamedFiles *files, const char *kind, const char *name, const void *bytes,
                 size_t size) {
    if (files)
        archive_add(&files->kept, path_format("%s/%s", kind, name).s, bytes, size);
}

void files_note(NamedFiles *files, const char *path) {
    for (int i = 0; files && i < files->paths.count; i++)
        if (strcmp(files->paths.items[i], path) == 0)
            return;
    if (files)
        words_add_copy(&files->paths, &files->kept.arena, path);
}

Path files_find(NamedFiles *files, const char *beside, const char *name) {
    if (files_are_sealed(files)) {
        const Embedded *found = look_up(files, "path", name);
        return path_format("%s", found ? found->bytes : name);
    }
    int folder = beside ? (int)(path_name(beside) - beside) : 0;
    Path path = path_format("%.*s%s", folder, folder ? beside : "", name);
    if (*name == '/' || access(path.s, F_OK) != 0)
        path = path_format("%s", name);
    keep(files, "path", name, path.s, strlen(path.s));
    files_note(files, path.s);
    return path;
}

bool files_read_option(NamedFiles *files, SceneState *state, const char *path, Error *error) {
    if (files_are_sealed(files)) {
        const Embedded *own = look_up(files, "own", path);
        return own ? memcpy(&state->own, own->bytes, sizeof state->own) != NULL
                   : error_set(error, ERROR_BAD_PATH, "this page holds no such file");
    }
    if (!state->settings.scene->option.read(state, path, error))
        return false;
    keep(files, "own", path, &state->own, sizeof state->own);
    return true;
}

void files_keep(NamedFiles *files, const char *path, const char *bytes, size_t size) {
    keep(files, "whole", path, bytes, size);
}

const Embedded *files_kept(const NamedFiles *files, const char *path) {
    return look_up(files, "whole", path);
}

void files_free(NamedFiles *files) {
    free(files->paths.items);
    archive_free(&files->kept);
}
