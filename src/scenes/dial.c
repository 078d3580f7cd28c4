#include "scenes/dial.h"

#include "scenes/values.h"

#include <strings.h>

static int find(const Scene *scene, const char *name) {
    for (int i = 0; i < MOST_DIALS; i++)
        if (scene->dials[i].name && strcmp(scene->dials[i].name, name) == 0)
            return i;
    return -1;
}

bool dial_read(Settings *settings, const char *name, const char *value, Error *error) {
    const Scene *scene = scene_get(settings->scene);
    int index = find(scene, name), choice = -1;
    for (SceneId id = 0; index < 0 && id < SCENE_COUNT; id++)
        if (find(scene_get(id), name) >= 0)
            return error_set(error, ERROR_NOT_APPLICABLE,
                             "that is an option of the %s scene, not of %s", scene_get(id)->name,
                             scene->name);
    const Dial *dial = &scene->dials[MAX(index, 0)];
    int *number = &settings->dials[MAX(index, 0)];
    if (!dial->names)
        return values_whole(value, dial->least, dial->most, number, error);
    bool known =
        strcasecmp(value, "auto") == 0 || values_choice(value, dial->names, &choice, error);
    *number = choice + 1;
    return known;
}

Text dial_write(const Settings *settings, const char *name) {
    int index = find(scene_get(settings->scene), name);
    if (index < 0)
        return (Text){0};
    const char *const *names = scene_get(settings->scene)->dials[index].names;
    int number = settings->dials[index];
    return names ? text_format("%s", number ? names[number - 1] : "") : text_format("%d", number);
}

bool dial_turn(Settings *settings, int index, int change, Error *error) {
    const Dial *dial = &scene_get(settings->scene)->dials[index];
    int *number = &settings->dials[index];
    if (!dial->name)
        return error_set(error, ERROR_NOT_APPLICABLE, "this scene has nothing on that key");
    *number += change;
    if (dial->names)
        *number = (*number + dial->most + 1) % (dial->most + 1);
    return (*number >= dial->least && *number <= dial->most) ||
           error_set(error, ERROR_OVER_LIMIT, "%s goes from %d to %d", dial->name, dial->least,
                     dial->most);
}
