add_part(device USES analysis ${CMAKE_DL_LIBS})
target_include_directories(device SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
