# Each part of warpglass is a library, made by the CMakeLists.txt in its folder. This file finds what
# the parts need from the system.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED) # Only its headers are used: it is loaded at run time.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
set(jansson PkgConfig::JANSSON)
if(SKBUILD) # A wheel may need only the shared libraries that Python itself needs.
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

# Makes a library of every C file in the current folder and below it, apart from those that match
# EXCEPT. USES names the libraries that it needs. It is static, unless TYPE says otherwise.
function(add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "TYPE;EXCEPT" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  if(part_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${part_EXCEPT}")
  endif()
  add_library(${name} ${part_TYPE} ${sources})
  target_link_libraries(${name} PUBLIC ${part_USES})
endfunction()

# Each part may use only those before it, as tests/project/structure.py checks.
foreach(part base sim analysis device runtime programs ui course frontends)
  add_subdirectory(${part})
endforeach()
