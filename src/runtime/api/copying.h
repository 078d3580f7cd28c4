// The one memset that is no call of CUDA's own, for the calls that build graphs.
#pragma once

#include <driver_types.h>

// Does a graph node's memset in a stream, as if it were a call. Unlike cudaMemset's, its elements
// may have 1, 2 or 4 bytes.
cudaError_t copying_fill_elements(const struct cudaMemsetParams *how, cudaStream_t stream);
