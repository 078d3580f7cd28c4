// A bundle has few files, so it is a plain list that is searched by name. Each file's bytes are
// followed by a zero byte, in memory and in a packet, so that a text file is a C string.
#include "base/bundle.h"

#include <stdlib.h>
#include <xxhash.h>

const Embedded *bundle_find(const Bundle *bundle, const char *name) {
    for (int i = 0; i < bundle->files.count; i++)
        if (strcmp(bundle->files.items[i].name, name) == 0)
            return &bundle->files.items[i];
    return NULL;
}

void bundle_add(Bundle *bundle, const char *name, const void *bytes, size_t size) {
    const char *copy = arena_string(&bundle->arena, bytes, size);
    Embedded added = {
        .name = arena_string(&bundle->arena, name, strlen(name)),
        .bytes = copy,
        .end = copy + size,
    };

    Embedded *earlier = (Embedded *)bundle_find(bundle, name);
    if (earlier)
        *earlier = added;
    else
        *ARRAY_PUSH(&bundle->files) = added;
}

void bundle_add_text(Bundle *bundle, const char *name, const char *text) {
    bundle_add(bundle, name, text, strlen(text));
}

// Packs a bundle into a packet, or unpacks one from it, as the transfer says.
void bundle_transfer(Transfer *transfer, Bundle *bundle) {
    TRANSFER_EACH (transfer, bundle->files, i) {
        Embedded *file = &bundle->files.items[i];
        uint32_t size = (uint32_t)embedded_size(file);
        TRANSFER(transfer, size);
        file->name = transfer_string(transfer, file->name);
        file->bytes = transfer_bytes(transfer, file->bytes, (size_t)size + 1);
        file->end = file->bytes ? file->bytes + size : NULL;
    }
}

uint64_t bundle_digest(const Bundle *bundle, uint64_t digest) {
    for (int i = 0; i < bundle->files.count; i++) {
        const Embedded *file = &bundle->files.items[i];
        digest = XXH3_64bits_withSeed(file->name, strlen(file->name), digest);
        digest = XXH3_64bits_withSeed(file->bytes, embedded_size(file), digest);
    }
    return digest;
}

void bundle_free(Bundle *bundle) {
    free(bundle->files.items);
    arena_free(&bundle->arena);
    *bundle = (Bundle){0};
}
