add_part(analysis USES sim)
target_include_directories(analysis SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE}) # It includes cuda_occupancy.h.
