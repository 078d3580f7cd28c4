add_part(programs EXCEPT "^recorded/" USES records device ${jansson})

# The runtime is embedded, and is unpacked into the cache when a program is first built.
set(runtime_file ${PROJECT_BINARY_DIR}/src/libruntime.so)
set_source_files_properties(toolchain/runtime_library.c PROPERTIES OBJECT_DEPENDS ${runtime_file}
                            COMPILE_DEFINITIONS RUNTIME_FILE="${runtime_file}")
add_dependencies(programs runtime)
if(WARPGLASS_NVCC MATCHES "/\\.toolkit/")
  target_compile_definitions(programs PRIVATE WARPGLASS_OWN_NVCC="${WARPGLASS_NVCC}")
endif()

# The launches of the built-in lessons' programs are recorded now, so that presenting needs no nvcc.
add_executable(recorder recorded/recorder.c)
target_link_libraries(recorder PRIVATE programs)
set_target_properties(recorder PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lessons)
set(recordings ${PROJECT_BINARY_DIR}/lessons/all.launches)
if(WARPGLASS_KERNELS_FROM)
  set(recordings ${WARPGLASS_KERNELS_FROM}/lessons/all.launches)
else()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lessons)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/assets/lessons ${PROJECT_BINARY_DIR}/lessons/built-in SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*.cu)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    list(APPEND recorded_programs ${PROJECT_BINARY_DIR}/lessons/${name}.launches)
    add_custom_command(
      OUTPUT ${PROJECT_BINARY_DIR}/lessons/${name}.launches
      COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/lessons/${name}.cache ASAN_OPTIONS=detect_leaks=0
              $<TARGET_FILE:recorder> ${WARPGLASS_NVCC} built-in/${name}.cu ${name}.launches
      COMMAND ${CMAKE_COMMAND} -E rm -r ${name}.cache
      WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/lessons DEPENDS recorder ${source} ${PROJECT_SOURCE_DIR}/assets/lessons/upload.h VERBATIM
      COMMENT "Recording assets/lessons/${name}.cu")
  endforeach()
  add_custom_command(OUTPUT ${recordings} COMMAND ${CMAKE_COMMAND} -E cat ${recorded_programs} > ${recordings}
                     DEPENDS ${recorded_programs} VERBATIM)
endif()
set_source_files_properties(recorded/recorded.c PROPERTIES OBJECT_DEPENDS ${recordings}
                            COMPILE_DEFINITIONS RECORDINGS_FILE="${recordings}")
add_library(recorded recorded/recorded.c)
target_link_libraries(recorded PUBLIC programs)
