// Copies each page of global memory just before a launch first writes to it, so that the launch can
// be run again from the same memory. The Backup owns the copies.
#pragma once

#include "sim/block.h"

typedef struct Backup Backup;

// Makes an empty backup, which the caller closes.
Backup *backup_open(void);
void backup_close(Backup *backup);

// Returns the observer that makes the copies.
SimObserver backup_observer(Backup *backup);

// Whether every written page was copied. It is false if there was no memory for a copy.
bool backup_is_whole(const Backup *backup);

// Whether the launch wrote to a region.
bool backup_has(const Backup *backup, const SimRegion *region);

// Undoes all of the launch's writes.
void backup_restore(Backup *backup);

// Undoes the launch's writes to one region, but in `copy`, which is a duplicate of that region with
// memory of its own. The backup must have the region.
void backup_restore_into(const Backup *backup, const SimRegion *region, const SimRegion *copy);

// Returns an observer that lets a second launch see memory as the first one found it. It swaps each
// page with its copy when that page is first used, so a sample of blocks costs little. It must be
// told of an access before any other observer.
SimObserver backup_rewinder(Backup *backup);

// Rewinds all of a region at once, for one that is read without an observer being told. The region
// may be NULL.
void backup_rewind_region(Backup *backup, const SimRegion *region);

// Gives the swapped pages what the first launch left in them. After a rewinding, the backup is good
// for nothing else.
void backup_undo_rewinding(Backup *backup);
