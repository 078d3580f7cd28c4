// The pools that cudaMallocAsync takes memory from. The Runtime owns them, and a pointer to one
// lasts only until the next is made.
#pragma once

#include "runtime/core/runtime.h"

// A pool's index plus 1, so that 0 is no pool.
typedef uint64_t PoolHandle;

enum { DEFAULT_POOL = 1 };

// The values of cudaMemPoolAttr are all below this.
enum { POOL_ATTRIBUTES = cudaMemPoolAttrUsedMemHigh + 1 };

typedef struct {
    bool is_live;
    uint64_t attributes[POOL_ATTRIBUTES]; // by cudaMemPoolAttr
} Pool;

typedef struct Mempools {
    ARRAY(Pool) all;
    PoolHandle current; // the one that cudaMallocAsync uses
} Mempools;

Mempools *mempools_open(void);
void mempools_close(Mempools *pools);

// Says that all the pools' buffers have been freed.
void mempools_empty_all(Mempools *pools);

PoolHandle mempools_create(Mempools *pools);

// Returns a live pool. If the handle is not that of one, it reports the call and returns NULL.
Pool *mempools_find(const Runtime *runtime, PoolHandle handle);

// These count a buffer as it is allocated and freed. The pool may have been destroyed in between.
void mempools_add_use(Mempools *pools, PoolHandle handle, uint64_t bytes);
void mempools_drop_use(Mempools *pools, PoolHandle handle, uint64_t bytes);
