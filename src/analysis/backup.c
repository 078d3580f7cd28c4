#include "analysis/backup.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const SimRegion *region;
    uint8_t *bytes;
} Copy;

struct Backup {
    pthread_mutex_t lock;
    ARRAY(Copy) copies;
    bool has_failed;
};

// The observer's context for one core. It remembers the last region written, so that the lock is
// seldom taken.
typedef struct {
    Backup *backup;
    const SimRegion *last;
} Scribe;

Backup *backup_open(void) {
    Backup *backup = memory_alloc(1, sizeof *backup);
    pthread_mutex_init(&backup->lock, NULL);
    return backup;
}

void backup_close(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++)
        free(backup->copies.items[i].bytes);
    free(backup->copies.items);
    pthread_mutex_destroy(&backup->lock);
    free(backup);
}

const uint8_t *backup_of(const Backup *backup, const SimRegion *region) {
    for (int i = 0; i < backup->copies.count; i++)
        if (backup->copies.items[i].region == region)
            return backup->copies.items[i].bytes;
    return NULL;
}

static void copy_once(Backup *backup, const SimRegion *region) {
    if (backup_of(backup, region))
        return;
    uint8_t *bytes = backup->has_failed ? NULL : malloc(region->size);
    backup->has_failed = !bytes;
    if (bytes)
        *ARRAY_PUSH(&backup->copies) = (Copy){region, memcpy(bytes, region->bytes, region->size)};
}

static void before_access(void *context, const SimAccess *access) {
    Scribe *scribe = context;
    if (access->op->access == SIM_LOAD || (access->region && access->region == scribe->last))
        return;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL)) {
        if (sim_access_region(access, lane) == scribe->last)
            continue;
        scribe->last = sim_access_region(access, lane);
        pthread_mutex_lock(&scribe->backup->lock);
        copy_once(scribe->backup, scribe->last);
        pthread_mutex_unlock(&scribe->backup->lock);
    }
}

static void *open_scribe(void *self, const SimBlock *block) {
    (void)block;
    Scribe *scribe = memory_alloc(1, sizeof *scribe);
    scribe->backup = self;
    return scribe;
}

static void close_scribe(void *self, void *context) {
    (void)self;
    free(context);
}

SimObserver backup_observer(Backup *backup) {
    return (SimObserver){backup, open_scribe, close_scribe, .access = before_access};
}

bool backup_is_whole(const Backup *backup) {
    return !backup->has_failed;
}

void backup_restore(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++) {
        const Copy *copy = &backup->copies.items[i];
        memcpy(copy->region->bytes, copy->bytes, copy->region->size);
    }
}

void backup_swap(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++) {
        const Copy *copy = &backup->copies.items[i];
        memory_swap(copy->region->bytes, copy->bytes, copy->region->size);
    }
}
