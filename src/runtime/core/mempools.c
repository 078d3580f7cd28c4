// On a GPU a pool keeps freed memory for the next allocation, which saves time and changes no
// result. So a pool here holds no memory. It keeps its settings, and counts the bytes that are in
// use, which are also all that it claims to have reserved.
#include "runtime/core/mempools.h"

#include <stdlib.h>

PoolHandle mempools_create(Mempools *pools) {
    Pool *pool = ARRAY_PUSH(&pools->all);
    pool->is_live = true;
    pool->attributes[cudaMemPoolReuseFollowEventDependencies] = true;
    pool->attributes[cudaMemPoolReuseAllowOpportunistic] = true;
    pool->attributes[cudaMemPoolReuseAllowInternalDependencies] = true;
    return (PoolHandle)pools->all.count;
}

Mempools *mempools_open(void) {
    Mempools *pools = memory_alloc(1, sizeof *pools);
    pools->current = mempools_create(pools);
    return pools;
}

void mempools_close(Mempools *pools) {
    free(pools->all.items);
    free(pools);
}

Pool *mempools_find(const Runtime *runtime, PoolHandle handle) {
    Mempools *pools = runtime->mempools;
    uint64_t index = handle - 1;
    if (index < (uint64_t)pools->all.count && pools->all.items[index].is_live)
        return &pools->all.items[index];

    runtime_blame(runtime, "The memory pool has been destroyed, or was never made.",
                  "Get one from cudaDeviceGetDefaultMemPool or cudaMemPoolCreate.");
    return NULL;
}

static void set_use(Pool *pool, uint64_t bytes) {
    uint64_t *values = pool->attributes;
    values[cudaMemPoolAttrUsedMemCurrent] = bytes;
    values[cudaMemPoolAttrReservedMemCurrent] = bytes;
    values[cudaMemPoolAttrUsedMemHigh] = MAX(values[cudaMemPoolAttrUsedMemHigh], bytes);
    values[cudaMemPoolAttrReservedMemHigh] = MAX(values[cudaMemPoolAttrReservedMemHigh], bytes);
}

void mempools_empty_all(Mempools *pools) {
    for (int i = 0; i < pools->all.count; i++)
        set_use(&pools->all.items[i], 0);
}

void mempools_add_use(Mempools *pools, PoolHandle handle, uint64_t bytes) {
    Pool *pool = &pools->all.items[handle - 1];
    set_use(pool, pool->attributes[cudaMemPoolAttrUsedMemCurrent] + bytes);
}

void mempools_drop_use(Mempools *pools, PoolHandle handle, uint64_t bytes) {
    Pool *pool = &pools->all.items[handle - 1];
    set_use(pool, pool->attributes[cudaMemPoolAttrUsedMemCurrent] - bytes);
}
