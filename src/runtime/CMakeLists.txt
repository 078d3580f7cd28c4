# Each folder may use only those before it: records, core, native, api, libraries.

# The records are what the runtime tells warpglass, so both of them link this library.
file(GLOB sources CONFIGURE_DEPENDS records/*.c)
add_library(records ${sources})
target_link_libraries(records PUBLIC analysis)

# The core needs nothing of a process, so it can be linked and tested alone.
file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(runtime_core STATIC ${sources})
target_link_libraries(runtime_core PUBLIC records)
target_include_directories(runtime_core SYSTEM PUBLIC ${WARPGLASS_CUDA_INCLUDE})

# The stand-in runtime shows users' programs nothing but its calls.
add_part(runtime TYPE MODULE EXCEPT "^(records|core)/" USES runtime_core)
set_target_properties(runtime PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src)
target_link_options(runtime PRIVATE -Wl,--exclude-libs,ALL $<$<CONFIG:Release>:-s>)

# Users' nvcc compiles this. It is built here too, for the warnings and the linter.
add_library(prelude OBJECT ${PROJECT_SOURCE_DIR}/assets/prelude/properties.c)
target_include_directories(prelude SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
