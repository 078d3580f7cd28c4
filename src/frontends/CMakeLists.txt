# Each folder here is a library of its own, since some need OpenGL and a build may leave those out.
# cli/ is the program itself.

# Makes a library of one folder's C files. The other arguments are the libraries that it needs.
function(add_frontend folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${folder} ${sources})
  target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(controls ${sources})
target_link_libraries(controls PUBLIC course)

add_frontend(selftest ui)
add_frontend(web course ZLIB::ZLIB)
include(web/page.cmake)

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
endif()

# without_gl.c stands in for the commands that draw.
file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
if(WARPGLASS_WINDOW)
  list(FILTER sources EXCLUDE REGEX "/without_gl\\.c$")
  set(drawing_libraries export window)
else()
  list(FILTER sources EXCLUDE REGEX "/(show|bench_frames)\\.c$")
endif()

add_executable(warpglass ${sources})
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(warpglass PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpglass PRIVATE selftest web ${drawing_libraries})
file(CREATE_LINK warpglass ${PROJECT_BINARY_DIR}/warpglass-nvcc SYMBOLIC)
