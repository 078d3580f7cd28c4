# This is linked with the core alone, so it also shows that the core needs nothing above it.
add_executable(core_test core_test.c)
target_link_libraries(core_test PRIVATE runtime_core)
add_test(core core_test)

# This file of the native runtime needs none of the others.
target_sources(test_arm_frame PRIVATE ${PROJECT_SOURCE_DIR}/src/runtime/native/arm_frame.c)

# The core's test in WebAssembly is a second target of the build for browsers, if this build has one.
if(TARGET browser AND NOT WARPGLASS_SANITIZE)
  add_scripts(slow core_in_wasm)
endif()

if(NOT WARPGLASS_SANITIZE STREQUAL "thread")
  add_scripts(slow programs)
endif()
