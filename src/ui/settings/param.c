#include "ui/settings/param.h"

#include "base/values.h"

#include <strings.h>

int param_find(const Scene *scene, const char *name) {
    for (int i = 0; i < MOST_SCENE_PARAMS; i++)
        if (scene->params[i].name && strcmp(scene->params[i].name, name) == 0)
            return i;
    return -1;
}

bool param_read(Settings *settings, int index, const char *value, Error *error) {
    const SceneParam *param = &settings->scene->params[index];
    int *number = &settings->params[index];
    int choice = -1;
    if (!param->names)
        return values_whole(value, param->least, param->most, number, error);
    bool known =
        strcasecmp(value, "auto") == 0 || values_choice(value, param->names, &choice, error);
    *number = choice + 1;
    return known;
}

Text param_write(const Settings *settings, int index) {
    const char *const *names = settings->scene->params[index].names;
    int number = settings->params[index];
    return names ? text_format("%s", number ? names[number - 1] : "") : text_format("%d", number);
}

bool param_change(Settings *settings, int index, int change, Error *error) {
    const SceneParam *param = &settings->scene->params[index];
    int *number = &settings->params[index];
    if (!param->name)
        return error_set(error, ERROR_NOT_APPLICABLE, "this scene has nothing on that key");
    *number += change;
    if (param->names)
        *number = (*number + param->most + 1) % (param->most + 1);
    return (*number >= param->least && *number <= param->most) ||
           error_set(error, ERROR_OVER_LIMIT, "%s goes from %d to %d", param->name, param->least,
                     param->most);
}
