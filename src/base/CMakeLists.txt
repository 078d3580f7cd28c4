add_part(base USES Threads::Threads m)
set(src ${PROJECT_SOURCE_DIR}/src)
target_include_directories(base PUBLIC ${src} ${PROJECT_SOURCE_DIR})
target_include_directories(base SYSTEM PUBLIC ${header_libraries})
target_compile_definitions(base PUBLIC XXH_INLINE_ALL)

# These files are built into the program, and embedded_find looks them up by name.
set(browser ${src}/frontends/web/browser)
set(cublas_header ${src}/runtime/libraries/cublas_v2.h)
file(GLOB embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/* ${PROJECT_SOURCE_DIR}/assets/fonts/*.?tf
     ${PROJECT_SOURCE_DIR}/assets/programs/*.cu ${PROJECT_SOURCE_DIR}/assets/lessons/*.lesson
     ${PROJECT_SOURCE_DIR}/assets/exercises/*.cu ${PROJECT_SOURCE_DIR}/assets/exercises/*.assignment
     ${PROJECT_SOURCE_DIR}/assets/prelude/*
     ${browser}/*.html ${browser}/*.css ${browser}/*.js)
list(APPEND embedded ${WARPGLASS_KERNEL_FILES} ${src}/ui/scenes/matmul/floor_grid.h
     ${cublas_header})
foreach(path IN LISTS embedded)
  string(REGEX MATCH "(kernels|shaders|assets/[a-z]+|src/(frontends|runtime|ui)[a-z/]*)/[^/]+$" name ${path})
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  string(APPEND EMBED_DATA "EMBEDDED_FILE(${symbol}, \"${path}\")\n")
  string(APPEND EMBED_ROWS "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()
configure_file(embedded.c.in embedded.c @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.c PROPERTIES OBJECT_DEPENDS "${embedded}")
target_sources(base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
add_dependencies(base kernels)
