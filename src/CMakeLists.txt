find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
set(jansson PkgConfig::JANSSON)
if(SKBUILD) # a wheel may need no library that a Python does not need too
  find_library(jansson_archive libjansson.a REQUIRED HINTS ${JANSSON_LIBDIR})
  set(jansson ${jansson_archive})
endif()

# These libraries are used as headers alone. They are copied to a folder of their own, which the
# build for browsers can use too.
set(header_libraries ${PROJECT_BINARY_DIR}/include)
foreach(header xxhash.h stb_truetype.h stb_image.h)
  find_file(WARPGLASS_${header} ${header} REQUIRED PATH_SUFFIXES stb)
  configure_file(${WARPGLASS_${header}} ${header_libraries}/${header} COPYONLY)
endforeach()

# A module is a folder. USES names the modules whose headers it may include, along with theirs;
# tests/layers.sh holds the sources to that.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "TYPE" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/sim/ops/[^/]+$")
  add_library(${name} ${module_TYPE} ${sources})
  target_link_libraries(${name} PUBLIC ${module_USES} ${module_LIBRARIES})
  set(allowed ${name})
  foreach(used IN LISTS module_USES)
    get_target_property(inherited ${used} MAY_INCLUDE)
    list(APPEND allowed ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(${name} PROPERTIES MAY_INCLUDE "${allowed}")
  list(JOIN allowed " " line)
  file(APPEND ${PROJECT_BINARY_DIR}/layers.txt "${line}\n")
endfunction()
file(WRITE ${PROJECT_BINARY_DIR}/layers.txt "")

add_module(base LIBRARIES Threads::Threads m)
add_module(ptx USES base LIBRARIES stdc++) # for its demangler
add_module(sim USES ptx)
add_module(analysis USES sim)
add_module(provenance USES analysis)
add_module(device USES sim LIBRARIES ${CMAKE_DL_LIBS})
add_module(draw USES base)
add_module(performance USES analysis device)
add_module(records USES performance)
add_module(runtime TYPE MODULE USES records device)
add_module(capture USES records device provenance)
add_module(process USES base)
add_module(model USES provenance performance draw)
add_module(assignment USES capture model)
add_module(program USES assignment process)
add_module(queries USES model)
add_module(report USES program queries LIBRARIES ${jansson})
add_module(state USES queries)
add_module(views USES state)
add_module(scenes USES views capture LIBRARIES ${jansson})
add_module(input USES views)
add_module(options USES input scenes)
add_module(lessons USES options)
add_module(app USES lessons)
add_module(selftest USES app report)
add_module(recorded USES program)
add_module(page USES app report recorded LIBRARIES ZLIB::ZLIB)
add_module(grading USES page)
target_include_directories(base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
target_include_directories(base SYSTEM PUBLIC ${header_libraries})
target_compile_definitions(base PUBLIC XXH_INLINE_ALL)
target_include_directories(device SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})

# The stand-in runtime shows users' programs nothing but its calls, and is embedded like the rest.
target_include_directories(runtime SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
set_target_properties(runtime PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_options(runtime PRIVATE -Wl,--exclude-libs,ALL $<$<CONFIG:Release>:-s>)
set(runtime_file ${CMAKE_CURRENT_BINARY_DIR}/libruntime.so)
set_source_files_properties(program/runtime_library.c PROPERTIES OBJECT_DEPENDS ${runtime_file}
                            COMPILE_DEFINITIONS RUNTIME_FILE="${runtime_file}")
add_dependencies(program runtime)
# Users' nvcc compiles this. It is built here too, for the warnings and the linter.
add_library(prelude OBJECT ${PROJECT_SOURCE_DIR}/assets/prelude/properties.c)
target_include_directories(prelude SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
if(WARPGLASS_NVCC MATCHES "/\\.toolkit/")
  target_compile_definitions(program PRIVATE WARPGLASS_OWN_NVCC="${WARPGLASS_NVCC}")
endif()

# The simulator's operations, once for each instruction set. It chooses among them at run time.
function(add_sim_ops code)
  file(GLOB sources CONFIGURE_DEPENDS sim/ops/*.c)
  add_library(sim_ops_${code} OBJECT ${sources})
  target_link_libraries(sim_ops_${code} PRIVATE ptx)
  target_compile_definitions(sim_ops_${code} PRIVATE SIM_CODE=${code})
  target_compile_options(sim_ops_${code} PRIVATE ${sim_ops_options} ${ARGN})
  if(NOT WARPGLASS_SANITIZE)
    target_compile_options(sim_ops_${code} PRIVATE -O3)
  endif()
  target_sources(sim PRIVATE $<TARGET_OBJECTS:sim_ops_${code}>)
endfunction()
if(WARPGLASS_SANITIZE STREQUAL "thread") # a kernel's own races are for our analysis to find
  set_source_files_properties(sim/ops/access.c sim/ops/atomic.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
add_sim_ops(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_sim_ops(avx2 -mavx2 -mfma -mbmi2)
  add_sim_ops(avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mbmi2 -mprefer-vector-width=512)
endif()
target_compile_options(sim PRIVATE ${sim_options})

file(GLOB embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/* ${PROJECT_SOURCE_DIR}/assets/fonts/*.?tf
     ${PROJECT_SOURCE_DIR}/assets/programs/*.cu ${PROJECT_SOURCE_DIR}/assets/lessons/*.lesson
     ${PROJECT_SOURCE_DIR}/assets/exercises/*.cu ${PROJECT_SOURCE_DIR}/assets/exercises/*.assignment
     ${PROJECT_SOURCE_DIR}/assets/prelude/* browser/*.html browser/*.css browser/*.js)
list(APPEND embedded ${WARPGLASS_KERNEL_FILES} ${CMAKE_CURRENT_SOURCE_DIR}/scenes/matmul/floor_grid.h
     ${CMAKE_CURRENT_SOURCE_DIR}/runtime/cublas_v2.h)
foreach(path IN LISTS embedded)
  string(REGEX MATCH "(kernels|shaders|assets/[a-z]+|src/browser|src/runtime|src/scenes/[a-z]+)/[^/]+$" name ${path})
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  string(APPEND EMBED_DATA "EMBEDDED_FILE(${symbol}, \"${path}\")\n")
  string(APPEND EMBED_ROWS "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()
configure_file(base/embedded.c.in embedded.c @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.c PROPERTIES OBJECT_DEPENDS "${embedded}")
target_sources(base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
add_dependencies(base kernels)

# The launches of the built-in lessons' programs are recorded now, so that presenting needs no nvcc.
add_executable(recorder recorder/main.c)
target_link_libraries(recorder PRIVATE program)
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

# The same source, compiled for browsers by browser/CMakeLists.txt, is embedded for writing pages.
find_program(emcmake emcmake)
set(browser_folder ${PROJECT_BINARY_DIR}/browser)
if(WARPGLASS_KERNELS_FROM AND NOT WARPGLASS_PAGE STREQUAL "ON")
  set(browser_folder ${WARPGLASS_KERNELS_FROM}/browser)
endif()
set(browser_script ${browser_folder}/warpglass.js)
set(browser_wasm ${browser_folder}/warpglass.wasm)
if(NOT WARPGLASS_PAGE OR (WARPGLASS_PAGE STREQUAL "AUTO" AND NOT emcmake))
  set(browser_script ${CMAKE_CURRENT_BINARY_DIR}/empty)
  set(browser_wasm ${browser_script})
  file(CONFIGURE OUTPUT ${browser_script} CONTENT "")
elseif(NOT emcmake)
  message(FATAL_ERROR "Pages need Emscripten: run `scripts/setup --page`, or `apt install emscripten`.")
elseif(browser_folder STREQUAL "${PROJECT_BINARY_DIR}/browser")
  include(ExternalProject)
  # Debian's Emscripten keeps its node modules where only Debian's own node looks for them.
  set(with_modules ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS NODE_PATH=/usr/share/nodejs)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  ExternalProject_Add(
    browser SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/browser BINARY_DIR ${browser_folder}
    CONFIGURE_COMMAND ${with_modules} ${emcmake} ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} --log-level=WARNING
                      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DHEADER_LIBRARIES=${header_libraries}
                      -DCUDA_INCLUDE=${WARPGLASS_CUDA_INCLUDE} -DWARPGLASS_WERROR=${WARPGLASS_WERROR} <SOURCE_DIR>
    BUILD_COMMAND ${with_modules} ${CMAKE_COMMAND} --build . -j ${cores}
    INSTALL_COMMAND "" BUILD_ALWAYS ON BUILD_BYPRODUCTS ${browser_script} ${browser_wasm})
  add_dependencies(page browser)
endif()
unset(emcmake CACHE)
set_source_files_properties(page/browser_build.c PROPERTIES COMPILE_DEFINITIONS
                            "BROWSER_SCRIPT=\"${browser_script}\";BROWSER_WASM=\"${browser_wasm}\""
                            OBJECT_DEPENDS "${browser_script};${browser_wasm}")

add_executable(warpglass cli/main.c cli/nvcc.c cli/help.c cli/progress.c cli/stats.c cli/explain.c cli/test.c cli/devices.c
               cli/course.c cli/present.c cli/program.c cli/bench.c cli/bench_kernels.c cli/bench_rates.c cli/bench_simulator.c)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(warpglass PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpglass PRIVATE selftest grading)

if(WARPGLASS_WINDOW)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
  find_package(GLEW REQUIRED)
  find_package(GLUT REQUIRED)
  find_package(X11 REQUIRED)
  find_package(PNG REQUIRED)
  pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo-ft cairo-pdf cairo-svg)
  add_module(render USES draw device LIBRARIES GLEW::GLEW OpenGL::OpenGL OpenGL::EGL PNG::PNG
             PkgConfig::CAIRO)
  add_module(viewer USES app render)
  add_module(window USES viewer LIBRARIES GLUT::GLUT OpenGL::GLX X11::X11)
  add_module(export USES viewer process)
  get_target_property(allowed viewer MAY_INCLUDE)
  list(JOIN allowed " " line)
  file(APPEND ${PROJECT_BINARY_DIR}/layers.txt "browser selftest report ${line}\n")
  target_sources(warpglass PRIVATE cli/show.c cli/bench_frames.c)
  target_link_libraries(warpglass PRIVATE export window)
else()
  target_sources(warpglass PRIVATE cli/without_gl.c)
endif()
file(CREATE_LINK warpglass ${PROJECT_BINARY_DIR}/warpglass-nvcc SYMBOLIC)
