add_part(analysis USES sim)
target_include_directories(analysis SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE}) # for cuda_occupancy.h
