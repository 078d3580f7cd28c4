#include "ui/settings/scene.h"

const Scene *scene_find(const SceneTable *table, bool (*test)(const Scene *scene)) {
    for (int i = 0; i < table->named_count; i++)
        if (test(table->scenes[i]))
            return table->scenes[i];
    return NULL;
}

int scene_index(const SceneTable *table, const Scene *scene) {
    int index = 0;
    while (index < table->named_count && table->scenes[index] != scene)
        index++;
    return index;
}

bool scene_must_have_bugs(const SceneTable *table, const Scene *scene, Error *error) {
    return scene->bugs || error_set(error, ERROR_NOT_APPLICABLE, "only %s can be broken",
                                    scene_find(table, scene_has_bugs)->name);
}

static bool has_values(const Scene *scene) {
    return scene->has_values;
}

bool scene_must_have_values(const SceneTable *table, const Scene *scene, Error *error) {
    return scene->has_values ||
           error_set(error, ERROR_NOT_APPLICABLE, "only %s has a choice of inputs",
                     scene_find(table, has_values)->name);
}
