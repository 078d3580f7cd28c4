// The calls that make, choose and tune pools of memory. A cudaMemPool_t is one of the core's
// handles, dressed as a pointer. memory.c has the calls that allocate from a pool.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/core/mempools.h"

#include "runtime/api/call.h"

EXPORT cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    RETURN_LOCKED(device == 0 ? STORE(pool, as_pointer(DEFAULT_POOL)) : cudaErrorInvalidDevice);
}

EXPORT cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    RETURN_LOCKED(device == 0 ? STORE(pool, as_pointer(runtime->mempools->current))
                              : cudaErrorInvalidDevice);
}

static cudaError_t choose(const Runtime *runtime, int device, PoolHandle handle) {
    if (device != 0 || !mempools_find(runtime, handle))
        return cudaErrorInvalidValue;

    runtime->mempools->current = handle;
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    RETURN_LOCKED(choose(runtime, device, as_address(pool)));
}

static cudaError_t create(Runtime *runtime, cudaMemPool_t *pool,
                          const struct cudaMemPoolProps *properties) {
    if (!properties)
        return blame_null(runtime);
    if (properties->allocType == cudaMemAllocationTypeInvalid ||
        properties->location.type == cudaMemLocationTypeInvalid)
        return runtime_blame(runtime, "The pool's properties do not say what memory it holds.",
                             "Set allocType to cudaMemAllocationTypePinned, and location.type to "
                             "cudaMemLocationTypeDevice.");
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice)
        runtime_refuse(runtime, "pools of the host's memory or of managed memory");
    if (properties->location.id != 0)
        return cudaErrorInvalidValue;
    return STORE(pool, as_pointer(mempools_create(runtime->mempools)));
}

EXPORT cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool,
                                     const struct cudaMemPoolProps *properties) {
    RETURN_LOCKED(create(runtime, pool, properties));
}

static cudaError_t destroy(const Runtime *runtime, PoolHandle handle) {
    if (handle == DEFAULT_POOL)
        return blame_mildly(runtime, "The device's default pool cannot be destroyed.",
                            "Destroy only the pools that cudaMemPoolCreate gave.");
    Pool *pool = mempools_find(runtime, handle);
    if (!pool)
        return cudaErrorInvalidValue;

    pool->is_live = false;
    if (runtime->mempools->current == handle)
        runtime->mempools->current = DEFAULT_POOL;
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    RETURN_LOCKED(destroy(runtime, as_address(pool)));
}

static cudaError_t check_pool(const Runtime *runtime, cudaMemPool_t pool) {
    return mempools_find(runtime, as_address(pool)) ? cudaSuccess : cudaErrorInvalidValue;
}

EXPORT cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes_to_keep) {
    (void)bytes_to_keep;
    RETURN_LOCKED(check_pool(runtime, pool));
}

// A device can always read and write its own pools, and there is no other device.
EXPORT cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *list,
                                        size_t count) {
    (void)list;
    (void)count;
    RETURN_LOCKED(check_pool(runtime, pool));
}

EXPORT cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                        struct cudaMemLocation *location) {
    bool is_own = location && location->type == cudaMemLocationTypeDevice && location->id == 0;
    enum cudaMemAccessFlags access =
        is_own ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
    RETURN_LOCKED(mempools_find(runtime, as_address(pool)) ? STORE(flags, access)
                                                           : cudaErrorInvalidValue);
}

// Returns the pool, if it has such an attribute and there is a place for its value. Otherwise it
// reports the call.
static Pool *pool_with(const Runtime *runtime, cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                       const void *value) {
    if (!value) {
        blame_null(runtime);
        return NULL;
    }
    if (attribute < cudaMemPoolReuseFollowEventDependencies || (int)attribute >= POOL_ATTRIBUTES) {
        blame_mildly(runtime, "A pool has no such attribute.",
                     "Pass cudaMemPoolAttrReleaseThreshold or the like.");
        return NULL;
    }
    return mempools_find(runtime, as_address(pool));
}

// The attributes before this one are switches, and the rest count bytes.
static size_t size_of_attribute(enum cudaMemPoolAttr attribute) {
    return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
}

static cudaError_t set_attribute(const Runtime *runtime, cudaMemPool_t handle,
                                 enum cudaMemPoolAttr attribute, const void *value) {
    Pool *pool = pool_with(runtime, handle, attribute, value);
    if (!pool)
        return cudaErrorInvalidValue;

    uint64_t number = 0;
    memcpy(&number, value, size_of_attribute(attribute));
    bool is_peak =
        attribute == cudaMemPoolAttrUsedMemHigh || attribute == cudaMemPoolAttrReservedMemHigh;
    if (attribute > cudaMemPoolAttrReleaseThreshold && !(is_peak && number == 0))
        return blame_mildly(runtime, "That attribute is a measurement, which cannot be set.",
                            "Read it with cudaMemPoolGetAttribute. A peak may be reset, with 0.");

    // A peak starts again from what is in use.
    pool->attributes[attribute] =
        is_peak ? pool->attributes[cudaMemPoolAttrUsedMemCurrent] : number;
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                           void *value) {
    RETURN_LOCKED(set_attribute(runtime, pool, attribute, value));
}

static cudaError_t get_attribute(const Runtime *runtime, cudaMemPool_t handle,
                                 enum cudaMemPoolAttr attribute, void *value) {
    const Pool *pool = pool_with(runtime, handle, attribute, value);
    if (!pool)
        return cudaErrorInvalidValue;

    memcpy(value, &pool->attributes[attribute], size_of_attribute(attribute));
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                           void *value) {
    RETURN_LOCKED(get_attribute(runtime, pool, attribute, value));
}
