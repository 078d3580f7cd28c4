// A *parameter* is a number that only one scene (a subject such as matmul) has, such as a stride.
// It is always stored as an int. A plain one is typed as that number. One that has `names` is typed
// as a name: 0 is `auto`, and 1 is the first of the names.
#include "ui/settings/param.h"

#include "base/values.h"

#include <strings.h>

enum { PARAM_AUTO = 0 };

// Returns the index of the named parameter, or -1 if the scene has none of that name.
int param_find(const Scene *scene, const char *name) {
    for (int i = 0; i < MOST_SCENE_PARAMS; i++)
        if (scene->params[i].name && strcmp(scene->params[i].name, name) == 0)
            return i;
    return -1;
}

bool param_read(Settings *settings, int index, const char *value, Error *error) {
    const SceneParam *param = &settings->scene->params[index];
    int *number = &settings->params[index];
    if (!param->names)
        return values_whole(value, param->least, param->most, number, error);

    *number = PARAM_AUTO;
    if (strcasecmp(value, "auto") == 0)
        return true;

    int choice;
    if (!values_choice(value, param->names, &choice, error))
        return false;
    *number = choice + 1;
    return true;
}

// Returns a parameter as it is typed. `auto` is written as empty text.
Text param_write(const Settings *settings, int index) {
    const char *const *names = settings->scene->params[index].names;
    int number = settings->params[index];
    if (!names)
        return text_format("%d", number);
    return text_format("%s", number == PARAM_AUTO ? "" : names[number - 1]);
}

// Adds `change` to a parameter. One that has names wraps round; any other fails outside its range.
bool param_change(Settings *settings, int index, int change, Error *error) {
    const SceneParam *param = &settings->scene->params[index];
    if (!param->name)
        return error_set(error, ERROR_NOT_APPLICABLE, "this scene has nothing on that key");

    int *number = &settings->params[index];
    *number += change;
    if (param->names) {
        int choices = param->most + 1;
        *number = (*number + choices) % choices;
    }

    if (*number < param->least || *number > param->most)
        return error_set(error, ERROR_OVER_LIMIT, "%s goes from %d to %d", param->name,
                         param->least, param->most);
    return true;
}
