// Copies each page of global memory just before a launch first writes to it, so that the launch can
// be run again from the same memory. The Backup owns the copies.
#pragma once

#include "sim/block.h"

typedef struct Backup Backup;

// Makes an empty backup, which the caller closes.
Backup *backup_open(void);
void backup_close(Backup *backup);
SimObserver backup_observer(Backup *backup);

// Whether every written page was copied. False if there was no memory for a copy.
bool backup_is_whole(const Backup *backup);

bool backup_has(const Backup *backup, const SimRegion *region);

// Undoes the launch's writes to a region in `copy`, which has its own copy of the region's memory.
void backup_restore_into(const Backup *backup, const SimRegion *region, const SimRegion *copy);

void backup_restore(Backup *backup);

// This observer lets a second launch see memory as the first one found it. It swaps each page with
// its copy when that page is first used, so a sample of blocks costs little. It must be told of an
// access before any other observer. Afterwards, the backup is good only for backup_undo_rewinding.
SimObserver backup_rewinder(Backup *backup);
void backup_undo_rewinding(Backup *backup);
