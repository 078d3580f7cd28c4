# Each folder here is a library of its own, since some need OpenGL and a build may leave those out.
function(add_frontend name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(${name} ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_library(controls controls.c rerun.c)
target_link_libraries(controls PUBLIC course)
add_frontend(selftest ui)
add_frontend(web course ZLIB::ZLIB)

# The same source, compiled for browsers by web/browser/CMakeLists.txt, is embedded for writing pages.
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
    browser SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/web/browser BINARY_DIR ${browser_folder}
    CONFIGURE_COMMAND ${with_modules} ${emcmake} ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} --log-level=WARNING
                      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DHEADER_LIBRARIES=${header_libraries}
                      -DCUDA_INCLUDE=${WARPGLASS_CUDA_INCLUDE} -DWARPGLASS_WERROR=${WARPGLASS_WERROR} <SOURCE_DIR>
    BUILD_COMMAND ${with_modules} ${CMAKE_COMMAND} --build . -j ${cores}
    INSTALL_COMMAND "" BUILD_ALWAYS ON BUILD_BYPRODUCTS ${browser_script} ${browser_wasm})
  add_dependencies(web browser)
endif()
unset(emcmake CACHE)
set_source_files_properties(web/browser_build.c PROPERTIES COMPILE_DEFINITIONS
                            "BROWSER_SCRIPT=\"${browser_script}\";BROWSER_WASM=\"${browser_wasm}\""
                            OBJECT_DEPENDS "${browser_script};${browser_wasm}")

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
if(WARPGLASS_WINDOW)
  list(FILTER sources EXCLUDE REGEX "/without_gl\\.c$")
else()
  list(FILTER sources EXCLUDE REGEX "/(show|bench_frames)\\.c$")
endif()
add_executable(warpglass ${sources})
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(warpglass PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpglass PRIVATE selftest web)
file(CREATE_LINK warpglass ${PROJECT_BINARY_DIR}/warpglass-nvcc SYMBOLIC)

if(WARPGLASS_WINDOW)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
  find_package(GLEW REQUIRED)
  find_package(GLUT REQUIRED)
  find_package(X11 REQUIRED)
  find_package(PNG REQUIRED)
  pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo-ft cairo-pdf cairo-svg)
  add_frontend(gl ui GLEW::GLEW OpenGL::OpenGL OpenGL::EGL PNG::PNG PkgConfig::CAIRO)
  add_frontend(window gl controls GLUT::GLUT OpenGL::GLX X11::X11)
  add_frontend(export gl course)
  target_link_libraries(warpglass PRIVATE export window)
endif()
