// An archive has few files, so it is a plain list that is searched by name. Each file's bytes are
// followed by a zero byte, in memory and in a packet, so that a text file is a C string.
#include "base/archive.h"

#include <stdlib.h>

const Embedded *archive_find(const Archive *archive, const char *name) {
    for (int i = 0; i < archive->files.count; i++)
        if (strcmp(archive->files.items[i].name, name) == 0)
            return &archive->files.items[i];
    return NULL;
}

void archive_add(Archive *archive, const char *name, const void *bytes, size_t size) {
    const char *copy = arena_string(&archive->arena, bytes, size);
    Embedded added = {
        .name = arena_string(&archive->arena, name, strlen(name)),
        .bytes = copy,
        .end = copy + size,
    };

    Embedded *earlier = (Embedded *)archive_find(archive, name);
    if (earlier)
        *earlier = added;
    else
        *ARRAY_PUSH(&archive->files) = added;
}

void archive_add_text(Archive *archive, const char *name, const char *text) {
    archive_add(archive, name, text, strlen(text));
}

// Packs an archive into a packet, or unpacks one from it, as the transfer says.
void archive_transfer(Transfer *transfer, Archive *archive) {
    TRANSFER_EACH (transfer, archive->files, i) {
        Embedded *file = &archive->files.items[i];
        uint32_t size = (uint32_t)embedded_size(file);
        TRANSFER(transfer, size);
        file->name = transfer_string(transfer, file->name);
        file->bytes = transfer_bytes(transfer, file->bytes, (size_t)size + 1);
        file->end = file->bytes ? file->bytes + size : NULL;
    }
}

void archive_free(Archive *archive) {
    free(archive->files.items);
    arena_free(&archive->arena);
    *archive = (Archive){0};
}
