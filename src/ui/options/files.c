// This file reads the files that options and lessons name. A web page has no disk, so what it would
// need of each is kept in a *bundle*, a set of named files in memory. In a page the files are
// *sealed*: only what was kept exists. A `files` of NULL reads the disk and keeps nothing.
//
// Each function does its work on the disk and records the outcome in a bundle, or, if the files
// are sealed, looks that outcome up. The bundle has a folder for each kind of outcome.
#include "ui/options/files.h"

#include <stdlib.h>
#include <unistd.h>

#define FOUND_PATHS "path" // the path at which a name was found
#define SCENE_DATA "own"   // a scene's own part of the state, once it had read the file
#define WHOLE_FILES "whole"

static const Embedded *look_up(const NamedFiles *files, const char *folder, const char *name) {
    return files ? bundle_find(&files->kept, path_format("%s/%s", folder, name).s) : NULL;
}

static void keep(NamedFiles *files, const char *folder, const char *name, const void *bytes,
                 size_t size) {
    if (files)
        bundle_add(&files->kept, path_format("%s/%s", folder, name).s, bytes, size);
}

// Adds a file to those that --watch follows, unless it is there already.
void files_note(NamedFiles *files, const char *path) {
    if (!files)
        return;
    for (int i = 0; i < files->paths.count; i++)
        if (strcmp(files->paths.items[i], path) == 0)
            return;
    words_add_copy(&files->paths, &files->kept.arena, path);
}

static Path find_on_disk(const char *beside, const char *name) {
    if (beside && *name != '/') {
        int folder_length = (int)(path_name(beside) - beside);
        Path neighbour = path_format("%.*s%s", folder_length, beside, name);
        if (access(neighbour.s, F_OK) == 0)
            return neighbour;
    }
    return path_format("%s", name);
}

// Returns the path for a name. A file in the same folder as `beside`, which may be NULL, comes
// first.
Path files_find(NamedFiles *files, const char *beside, const char *name) {
    if (files_are_sealed(files)) {
        const Embedded *found = look_up(files, FOUND_PATHS, name);
        return path_format("%s", found ? found->bytes : name);
    }

    Path path = find_on_disk(beside, name);
    keep(files, FOUND_PATHS, name, path.s, strlen(path.s));
    files_note(files, path.s);
    return path;
}

// Has a scene (a subject such as matmul) read a file into its private part of the state.
bool files_read_option(NamedFiles *files, SceneState *state, const char *path, Error *error) {
    if (files_are_sealed(files)) {
        const Embedded *data = look_up(files, SCENE_DATA, path);
        if (!data)
            return error_set(error, ERROR_BAD_PATH, "this page holds no such file");
        memcpy(&state->own, data->bytes, sizeof state->own);
        return true;
    }

    if (!state->settings.scene->option.read(state, path, error))
        return false;
    keep(files, SCENE_DATA, path, &state->own, sizeof state->own);
    return true;
}

void files_keep(NamedFiles *files, const char *path, const char *bytes, size_t size) {
    keep(files, WHOLE_FILES, path, bytes, size);
}

const Embedded *files_kept(const NamedFiles *files, const char *path) {
    return look_up(files, WHOLE_FILES, path);
}

void files_free(NamedFiles *files) {
    free(files->paths.items);
    bundle_free(&files->kept);
}
