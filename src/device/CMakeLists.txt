# The driver is loaded at run time, so only its header is needed here.
add_part(device USES analysis ${CMAKE_DL_LIBS})
target_include_directories(device SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
