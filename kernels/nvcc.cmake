# Finds nvcc, and sets these for the rest of the build:
#
#   WARPGLASS_NVCC          its path
#   WARPGLASS_NVCC_STAMP    a file that changes when it does, for its outputs to depend on
#   WARPGLASS_NVCC_FLAGS    what it is given for each of our sources
#   WARPGLASS_CUDA_INCLUDE  the folder of its headers
#
# The cache holds only the user's choice. What a search finds is not kept, since scripts/setup may
# install a better nvcc later.
set(WARPGLASS_NVCC "" CACHE FILEPATH "The nvcc to use. If this is empty, CMake looks for one each time")

# An older build folder may hold a search's result, which find_program marks with its own help text.
function(forget_search_result own_nvcc)
  get_property(help CACHE WARPGLASS_NVCC PROPERTY HELPSTRING)
  if(help STREQUAL "Path to a program." AND (own_nvcc OR NOT EXISTS "${WARPGLASS_NVCC}"))
    set_property(CACHE WARPGLASS_NVCC PROPERTY VALUE "")
  endif()
endfunction()

# Sets `nvcc` to the user's choice, or else to the first that it finds. scripts/setup-nvcc looks in
# the same order. `advice` is for the message if there is none.
function(find_nvcc advice)
  if(WARPGLASS_NVCC)
    set(wanted ${WARPGLASS_NVCC})
    find_program(found ${wanted})
  else()
    set(wanted nvcc)
    if(SKBUILD) # pip has fetched NVIDIA's wheels for this build, and their folder is in this path.
      find_program(found nvcc HINTS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES nvidia/cu13/bin NO_DEFAULT_PATH)
    endif()
    find_program(found nvcc HINTS ${PROJECT_SOURCE_DIR}/.toolkit ENV CUDA_HOME ENV CUDA_PATH
                 PATH_SUFFIXES bin NO_DEFAULT_PATH)
    find_program(found nvcc PATHS ENV PATH /usr/local/cuda/bin NO_DEFAULT_PATH)
  endif()

  set(path ${found})
  unset(found CACHE)
  if(NOT path)
    message(FATAL_ERROR "${wanted} was not found. ${advice}")
  endif()
  set(nvcc ${path} PARENT_SCOPE)
endfunction()

# Sets `headers` to the folder of cuda.h. It must be this nvcc's own, so it is first sought beside it.
function(find_cuda_headers nvcc advice)
  cmake_path(GET nvcc PARENT_PATH folder)
  find_path(found cuda.h HINTS ${folder}/.. NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH
            PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)

  set(path ${found})
  unset(found CACHE)
  unset(WARPGLASS_CUDA_INCLUDE CACHE)
  if(NOT path)
    message(FATAL_ERROR "${nvcc} has no cuda.h beside it. ${advice}")
  endif()
  set(headers ${path} PARENT_SCOPE)
endfunction()

function(choose_toolkit)
  # The glob makes a build configure again when scripts/setup installs an nvcc.
  file(GLOB own_nvcc CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.toolkit/bin/nvcc)
  forget_search_result("${own_nvcc}")
  if(WARPGLASS_NVCC)
    set(advice "Name another with -DWARPGLASS_NVCC=PATH, or run scripts/setup and give -DWARPGLASS_NVCC= with no path.")
  else()
    set(advice "scripts/setup installs a suitable one; no driver is needed.")
  endif()

  find_nvcc("${advice}")
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "release (1[2-9])")
    message(FATAL_ERROR "${nvcc} is not CUDA 12 or later. ${advice}")
  endif()

  file(REAL_PATH ${nvcc} real_nvcc)
  find_cuda_headers(${real_nvcc} "${advice}")
  message(STATUS "Using ${nvcc}, with the headers in ${headers}")

  # The stamp has the version too, since another nvcc may come to be at the same path.
  set(stamp ${PROJECT_BINARY_DIR}/kernels/nvcc.txt)
  file(CONFIGURE OUTPUT ${stamp} CONTENT "@real_nvcc@\n@version@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${nvcc})

  set(WARPGLASS_NVCC ${nvcc} PARENT_SCOPE)
  set(WARPGLASS_NVCC_STAMP ${stamp} PARENT_SCOPE)
  set(WARPGLASS_CUDA_INCLUDE ${headers} PARENT_SCOPE)
endfunction()

choose_toolkit()

# nvcc includes <cmath> in every source, and spends a fifth of a small kernel's time on the special
# functions of C++17, such as Bessel's. This is their include guard. The PTX is the same without them.
set(WARPGLASS_NVCC_FLAGS -D_GLIBCXX_BITS_SPECFUN_H)
