# The build's options, and its three stages: the kernels, then the C that embeds them, then the tests.
# scripts/build runs it, and docs/installing.md describes the options.
cmake_minimum_required(VERSION 3.20)
project(warpglass VERSION 0.1.0 DESCRIPTION "Shows what a CUDA kernel does" LANGUAGES C)

option(WARPGLASS_WINDOW "Build the window and render, which need OpenGL" ON)
option(WARPGLASS_THIS_MACHINE "Build sooner, by leaving out code that only other machines run" OFF)
option(WARPGLASS_TESTS "Build the tests, which need cmocka" OFF)
option(WARPGLASS_WERROR "Treat warnings as errors" OFF)
set(WARPGLASS_PAGE AUTO CACHE STRING "Whether it can write pages, which needs Emscripten: ON, OFF or AUTO")
set(WARPGLASS_SANITIZE "" CACHE STRING "The sanitizers to build with: address,undefined or thread")
set(WARPGLASS_KERNELS_FROM "" CACHE PATH "Another build folder, whose kernels, recordings and page are used again")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2") # This replaces CMake's own, so that assertions stay in.
include(src/compiling.cmake)

# The lower parts are also linked into the runtime, which is a shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

if(WARPGLASS_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${WARPGLASS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPGLASS_SANITIZE})

  # Users' programs must be linked with them too, through nvcc, which splits a flag at its commas.
  string(REPLACE "," ",-fsanitize=" sanitizers ${WARPGLASS_SANITIZE})
  add_compile_definitions(WARPGLASS_SANITIZERS="-fsanitize=${sanitizers}")
endif()

include(kernels/nvcc.cmake)
add_subdirectory(kernels)
add_subdirectory(src)

if(SKBUILD) # pip is building a wheel.
  install(TARGETS warpglass DESTINATION warpglass/bin)
elseif(NOT WARPGLASS_SANITIZE)
  add_subdirectory(assets/packaging)
endif()

if(WARPGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
