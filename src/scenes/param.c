#include "scenes/param.h"

#include "scenes/values.h"

#include <strings.h>

static int find(const Scene *scene, const char *name) {
    for (int i = 0; i < MOST_SCENE_PARAMS; i++)
        if (scene->params[i].name && strcmp(scene->params[i].name, name) == 0)
            return i;
    return -1;
}

bool param_read(Settings *settings, const char *name, const char *value, Error *error) {
    const Scene *scene = scene_get(settings->scene);
    int index = find(scene, name), choice = -1;
    for (SceneId id = 0; index < 0 && id < SCENE_COUNT; id++)
        if (find(scene_get(id), name) >= 0)
            return error_set(error, ERROR_NOT_APPLICABLE,
                             "that is an option of the %s scene, not of %s", scene_get(id)->name,
                             scene->name);
    const SceneParam *param = &scene->params[MAX(index, 0)];
    int *number = &settings->params[MAX(index, 0)];
    if (!param->names)
        return values_whole(value, param->least, param->most, number, error);
    bool known =
        strcasecmp(value, "auto") == 0 || values_choice(value, param->names, &choice, error);
    *number = choice + 1;
    return known;
}

Text param_write(const Settings *settings, const char *name) {
    int index = find(scene_get(settings->scene), name);
    if (index < 0)
        return (Text){0};
    const char *const *names = scene_get(settings->scene)->params[index].names;
    int number = settings->params[index];
    return names ? text_format("%s", number ? names[number - 1] : "") : text_format("%d", number);
}

bool param_change(Settings *settings, int index, int change, Error *error) {
    const SceneParam *param = &scene_get(settings->scene)->params[index];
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
