// A page holds speeds as they were read when it was written, so it needs no parser of JSON.
#include "ui/scenes/matmul/speeds.h"

bool speeds_read_option(SceneState *state, const char *path, Error *error) {
    (void)state, (void)path;
    return error_set(error, ERROR_BAD_PATH, "a page reads no file");
}
