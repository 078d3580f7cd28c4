# A page holds warpglass compiled for browsers, which browser/CMakeLists.txt builds as a project of
# its own. This file runs that project, and has browser_build.c embed the script and the WebAssembly
# that it makes. A build with no pages embeds an empty file for both.

function(add_browser_build emcmake folder)
  # Debian's Emscripten keeps its node modules where only Debian's own node looks for them.
  set(with_modules ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS NODE_PATH=/usr/share/nodejs)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

  include(ExternalProject)
  ExternalProject_Add(
    browser
    SOURCE_DIR ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/browser
    BINARY_DIR ${folder}
    CONFIGURE_COMMAND ${with_modules} ${emcmake} ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} --log-level=WARNING
                      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
                      -DHEADER_LIBRARIES=${header_libraries}
                      -DCUDA_INCLUDE=${WARPGLASS_CUDA_INCLUDE}
                      -DWARPGLASS_WERROR=${WARPGLASS_WERROR}
                      <SOURCE_DIR>
    BUILD_COMMAND ${with_modules} ${CMAKE_COMMAND} --build . -j ${cores}
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON # Ninja would otherwise show nothing of it until the end.
    BUILD_BYPRODUCTS ${folder}/warpglass.js ${folder}/warpglass.wasm
    INSTALL_COMMAND "")
  add_dependencies(web browser)
endfunction()

function(embed_browser_build script wasm)
  set_source_files_properties(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/browser_build.c PROPERTIES
                              OBJECT_DEPENDS "${script};${wasm}"
                              COMPILE_DEFINITIONS "BROWSER_SCRIPT=\"${script}\";BROWSER_WASM=\"${wasm}\"")
endfunction()

# The search's result is not kept in the cache, since Emscripten may come or go.
find_program(found_emcmake emcmake)
set(emcmake ${found_emcmake})
unset(found_emcmake CACHE)

if(NOT WARPGLASS_PAGE OR (WARPGLASS_PAGE STREQUAL "AUTO" AND NOT emcmake))
  set(empty ${CMAKE_CURRENT_BINARY_DIR}/empty)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  embed_browser_build(${empty} ${empty})
elseif(NOT emcmake)
  message(FATAL_ERROR "Pages need Emscripten: run `scripts/setup --page`, or `apt install emscripten`.")
elseif(WARPGLASS_KERNELS_FROM AND NOT WARPGLASS_PAGE STREQUAL "ON")
  set(folder ${WARPGLASS_KERNELS_FROM}/browser)
  embed_browser_build(${folder}/warpglass.js ${folder}/warpglass.wasm)
else()
  set(folder ${PROJECT_BINARY_DIR}/browser)
  add_browser_build(${emcmake} ${folder})
  embed_browser_build(${folder}/warpglass.js ${folder}/warpglass.wasm)
endif()
