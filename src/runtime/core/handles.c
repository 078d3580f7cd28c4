// A program has few such objects, and mostly uses the latest. So the list is a plain array, which
// is searched from its end.
#include "runtime/core/handles.h"

#include <stdlib.h>

typedef struct {
    HandleKind kind;
    void *object;
} LiveHandle;

struct Handles {
    ARRAY(LiveHandle) live;

    // The last invalid handle of each kind. To use it again is the same mistake.
    struct {
        bool is_known;
        const void *handle;
    } reported[HANDLE_KINDS];
};

static const struct {
    const char *noun, *maker;
} words_for[HANDLE_KINDS] = {
    [HANDLE_ARRAY] = {.noun = "CUDA array", .maker = "cudaMallocArray"},
    [HANDLE_GRAPHICS] = {.noun = "graphics resource", .maker = "cudaGraphicsGLRegisterBuffer"},
    [HANDLE_BLAS] = {.noun = "cuBLAS handle", .maker = "cublasCreate"},
    [HANDLE_GENERATOR] = {.noun = "generator", .maker = "curandCreateGenerator"},
};

Handles *handles_open(void) {
    return memory_alloc(1, sizeof(Handles));
}

void handles_close(Handles *handles) {
    for (int i = 0; i < handles->live.count; i++)
        free(handles->live.items[i].object);
    free(handles->live.items);
    free(handles);
}

void *handles_make(const Runtime *runtime, HandleKind kind, size_t size) {
    void *object = memory_alloc(1, size);
    *ARRAY_PUSH(&runtime->handles->live) = (LiveHandle){.kind = kind, .object = object};
    return object;
}

// Returns false if the handle was noted already.
static bool note_reported(Handles *handles, HandleKind kind, const void *handle) {
    bool is_new = !handles->reported[kind].is_known || handles->reported[kind].handle != handle;
    handles->reported[kind].is_known = true;
    handles->reported[kind].handle = handle;
    return is_new;
}

void handles_note_failure(const Runtime *runtime, HandleKind kind) {
    note_reported(runtime->handles, kind, NULL);
}

static LiveHandle *find(const Handles *handles, const void *handle) {
    for (int i = handles->live.count - 1; i >= 0; i--)
        if (handles->live.items[i].object == handle)
            return &handles->live.items[i];
    return NULL;
}

bool handles_check(const Runtime *runtime, HandleKind kind, const void *handle) {
    const LiveHandle *live = find(runtime->handles, handle);
    if (live && live->kind == kind)
        return true;
    if (!note_reported(runtime->handles, kind, handle))
        return false;

    Text words = text_format("The %s %s.", words_for[kind].noun,
                             handle ? "has been destroyed, or was never made" : "is null");
    Text advice = text_format("Make it with %s first, and destroy it once, after its last use.",
                              words_for[kind].maker);
    runtime_blame(runtime, words.s, advice.s);
    return false;
}

void handles_free(const Runtime *runtime, void *handle) {
    Handles *handles = runtime->handles;
    LiveHandle *live = find(handles, handle);
    handles->live.count--;
    *live = handles->live.items[handles->live.count];
    free(handle);
}
