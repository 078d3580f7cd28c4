// A *scene* is one subject to explore, such as matmul. The table has the *named* scenes, which a
// user opens by name, and after them the one that shows users' programs. The table is short, so it
// is searched from the start. A message that points the user to another scene looks that scene up
// by what it can do, and so stays true when scenes are added or renamed.
#include "ui/settings/scene_table.h"

#include "ui/settings/scene.h"

const Scene *scene_find(const SceneTable *table, bool (*test)(const Scene *scene)) {
    for (int i = 0; i < table->named_count; i++)
        if (test(table->scenes[i]))
            return table->scenes[i];
    return NULL;
}

// Returns a scene's index in the table. A scene that is not named is the one for programs.
int scene_index(const SceneTable *table, const Scene *scene) {
    for (int i = 0; i < table->named_count; i++)
        if (table->scenes[i] == scene)
            return i;
    return table->named_count;
}

bool scene_must_have_bugs(const SceneTable *table, const Scene *scene, Error *error) {
    if (scene_has_bugs(scene))
        return true;
    return error_set(error, ERROR_NOT_APPLICABLE, "only %s can be broken",
                     scene_find(table, scene_has_bugs)->name);
}

static bool has_values(const Scene *scene) {
    return scene->has_values;
}

// Fails unless the scene lets the user choose between whole and real inputs.
bool scene_must_have_values(const SceneTable *table, const Scene *scene, Error *error) {
    if (has_values(scene))
        return true;
    return error_set(error, ERROR_NOT_APPLICABLE, "only %s has a choice of inputs",
                     scene_find(table, has_values)->name);
}
