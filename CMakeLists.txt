cmake_minimum_required(VERSION 3.20)
project(warpglass VERSION 0.1.0 DESCRIPTION "Shows what a CUDA kernel does" LANGUAGES C)

option(WARPGLASS_WINDOW "Build the window and render, which need OpenGL" ON)
option(WARPGLASS_TESTS "Build the tests, which need cmocka" OFF)
option(WARPGLASS_WERROR "Treat warnings as errors" OFF)
set(WARPGLASS_SANITIZE "" CACHE STRING "The sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2") # assertions stay in
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)
# A struct's zero is its default, so initialisers leave fields out on purpose.
add_compile_options(-fno-semantic-interposition -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${WARPGLASS_WERROR}>:-Werror>)
if(WARPGLASS_SANITIZE)
  add_compile_options(-O1 -g -fsanitize=${WARPGLASS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPGLASS_SANITIZE})
  string(REPLACE "," ",-fsanitize=" flags ${WARPGLASS_SANITIZE}) # as nvcc's -Xcompiler takes them
  add_compile_definitions(WARPGLASS_SANITIZERS="-fsanitize=${flags}")
endif()

add_subdirectory(kernels)
add_subdirectory(src)
if(NOT WARPGLASS_SANITIZE)
  add_subdirectory(assets/packaging)
endif()
if(WARPGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
