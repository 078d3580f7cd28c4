# Every other part uses base, and gets these include paths from it.
set(src ${PROJECT_SOURCE_DIR}/src)
add_part(base USES Threads::Threads m)
target_include_directories(base PUBLIC ${src} ${PROJECT_SOURCE_DIR})
target_include_directories(base SYSTEM PUBLIC ${header_libraries})
target_compile_definitions(base PUBLIC XXH_INLINE_ALL)

# These files are built into the program, and embedded_find looks them up by name.
set(assets ${PROJECT_SOURCE_DIR}/assets)
file(GLOB embedded CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/shaders/*
     ${assets}/fonts/*.?tf
     ${assets}/programs/*.cu
     ${assets}/lessons/*.lesson
     ${assets}/exercises/*.cu
     ${assets}/exercises/*.assignment
     ${assets}/prelude/*
     ${src}/frontends/web/browser/*.html
     ${src}/frontends/web/browser/*.css
     ${src}/frontends/web/browser/*.js)
list(APPEND embedded
     ${WARPGLASS_KERNEL_FILES}
     ${src}/ui/scenes/matmul/floor_grid.h
     ${src}/runtime/libraries/cublas_v2.h)

# A file's name is the end of its path, from the project's folder or a build folder on.
foreach(path IN LISTS embedded)
  string(REGEX MATCH "(kernels|shaders|assets/[a-z]+|src/(frontends|runtime|ui)[a-z/]*)/[^/]+$" name ${path})
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  string(APPEND EMBED_DATA "EMBEDDED_FILE(${symbol}, \"${path}\")\n")
  string(APPEND EMBED_ROWS "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()
configure_file(embedded.c.in embedded.c @ONLY)

# The assembler reads the files, so the compiler does not list them as dependencies.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.c PROPERTIES OBJECT_DEPENDS "${embedded}")
target_sources(base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
add_dependencies(base kernels)
