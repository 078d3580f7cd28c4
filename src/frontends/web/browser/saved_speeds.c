// This takes the place of ui/scenes/matmul/saved_speeds.c, which reads the file of --speeds. A page
// holds the speeds as they were read when it was written, so it can do without a parser of JSON.
#include "ui/scenes/matmul/speeds.h"

bool speeds_read_option(SceneState *state, const char *path, Error *error) {
    (void)state;
    (void)path;
    return error_set(error, ERROR_BAD_PATH, "a page reads no file");
}
