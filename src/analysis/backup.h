// Copies each allocation just before a launch first writes to it, so that it can be run again.
#pragma once

#include "sim/block.h"

typedef struct Backup Backup;

// The caller closes it.
Backup *backup_open(void);
void backup_close(Backup *backup);
SimObserver backup_observer(Backup *backup);

// False if there was no memory for a copy.
bool backup_is_whole(const Backup *backup);

// What a region held before, or NULL if it has not been written.
const uint8_t *backup_of(const Backup *backup, const SimRegion *region);

void backup_restore(Backup *backup);

// Restores, and keeps what was in memory in place of the copies.
void backup_swap(Backup *backup);
