# Compiles each kernel file to PTX for the simulator, and that same PTX to machine code for GPUs.

set(WARPGLASS_KERNELS_FROM "" CACHE PATH "Another build folder, whose compiled kernels are used again")
set(WARPGLASS_NVCC "" CACHE FILEPATH "The nvcc to use. If this is empty, CMake looks for one each time")

# The cache holds only the user's choice. What a search finds is not kept, since scripts/setup may
# install a better nvcc later. The glob makes a build configure again when that happens.
file(GLOB own_nvcc CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.toolkit/bin/nvcc)
# An older build folder may hold a search's result, which find_program marks with this help text.
get_property(help CACHE WARPGLASS_NVCC PROPERTY HELPSTRING)
if(help STREQUAL "Path to a program." AND (own_nvcc OR NOT EXISTS "${WARPGLASS_NVCC}"))
  set_property(CACHE WARPGLASS_NVCC PROPERTY VALUE "")
endif()
if(WARPGLASS_NVCC)
  find_program(found_nvcc ${WARPGLASS_NVCC})
  set(advice "Name another with -DWARPGLASS_NVCC=PATH, or run scripts/setup and give -DWARPGLASS_NVCC= with no path.")
else()
  if(SKBUILD) # pip has fetched NVIDIA's wheels for this build, and their folder is in this path
    find_program(found_nvcc nvcc HINTS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES nvidia/cu13/bin NO_DEFAULT_PATH)
  endif()
  # scripts/setup-nvcc looks in the same order.
  find_program(found_nvcc nvcc HINTS ${PROJECT_SOURCE_DIR}/.toolkit ENV CUDA_HOME ENV CUDA_PATH
               PATH_SUFFIXES bin NO_DEFAULT_PATH)
  find_program(found_nvcc nvcc PATHS ENV PATH /usr/local/cuda/bin NO_DEFAULT_PATH)
  set(WARPGLASS_NVCC nvcc)
  set(advice "scripts/setup installs a suitable one; no driver is needed.")
endif()
set(nvcc ${found_nvcc})
unset(found_nvcc CACHE)
if(NOT nvcc)
  message(FATAL_ERROR "${WARPGLASS_NVCC} was not found. ${advice}")
endif()
set(WARPGLASS_NVCC ${nvcc})
execute_process(COMMAND ${WARPGLASS_NVCC} --version OUTPUT_VARIABLE nvcc_version)
if(NOT nvcc_version MATCHES "release (1[2-9])")
  message(FATAL_ERROR "${WARPGLASS_NVCC} is not CUDA 12 or later. ${advice}")
endif()

# The headers must be this nvcc's own, so they are looked for beside it first, and never kept.
file(REAL_PATH ${WARPGLASS_NVCC} nvcc_path)
cmake_path(GET nvcc_path PARENT_PATH nvcc_folder)
unset(WARPGLASS_CUDA_INCLUDE CACHE)
find_path(found_headers cuda.h HINTS ${nvcc_folder}/.. NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH
          PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
set(headers_folder ${found_headers})
unset(found_headers CACHE)
if(NOT headers_folder)
  message(FATAL_ERROR "${WARPGLASS_NVCC} has no cuda.h beside it. ${advice}")
endif()
message(STATUS "Using ${WARPGLASS_NVCC}, with the headers in ${headers_folder}")

# This file changes only when nvcc does, even at the same path, and so has the kernels compiled again.
set(nvcc_stamp ${CMAKE_CURRENT_BINARY_DIR}/nvcc.txt)
file(CONFIGURE OUTPUT ${nvcc_stamp} CONTENT "@nvcc_path@\n@nvcc_version@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${WARPGLASS_NVCC})
set(WARPGLASS_NVCC ${WARPGLASS_NVCC} PARENT_SCOPE)
set(WARPGLASS_NVCC_STAMP ${nvcc_stamp} PARENT_SCOPE)
set(WARPGLASS_CUDA_INCLUDE ${headers_folder} PARENT_SCOPE)

# A driver older than the toolkit rejects its PTX, so each generation gets machine code.
execute_process(COMMAND ${WARPGLASS_NVCC} --list-gpu-code OUTPUT_VARIABLE known_code)
foreach(generation 80 86 89 90 100 120)
  if(known_code MATCHES "sm_${generation}\n")
    string(APPEND gpu_code ,sm_${generation})
  endif()
endforeach()

file(GLOB headers CONFIGURE_DEPENDS *.h)
set(embedded ${headers})

# Every kernel gets optimised PTX. GPU adds machine code, with ptxas's account of its registers and
# shared memory, and STEPPED the -G form. AMPERE is for a kernel that needs sm_80.
function(add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 kernel "GPU;STEPPED;AMPERE" "" "FLAGS")
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/${name})
  if(WARPGLASS_KERNELS_FROM)
    set(out ${WARPGLASS_KERNELS_FROM}/kernels/${name})
  endif()
  set(nvcc COMMAND ${WARPGLASS_NVCC} -arch=compute_75)
  set(code compute_75,sm_75${gpu_code})
  if(kernel_AMPERE)
    set(nvcc COMMAND ${WARPGLASS_NVCC} -arch=compute_80)
    set(code compute_80${gpu_code})
  endif()
  set(to_ptx ${nvcc} -ptx ${kernel_FLAGS} $<$<BOOL:${WARPGLASS_WERROR}>:--Werror=all-warnings> ${source})
  set(outputs ${out}.ptx)
  set(commands ${to_ptx} -lineinfo -o ${out}.ptx)
  if(kernel_GPU)
    list(APPEND outputs ${out}.fatbin ${out}.usage)
    list(APPEND commands ${nvcc} -code=${code} -fatbin --no-compress ${out}.ptx -o ${out}.fatbin
         --resource-usage 2> ${out}.usage)
  endif()
  if(kernel_STEPPED)
    list(APPEND outputs ${out}.debug.ptx)
    list(APPEND commands ${to_ptx} -G -o ${out}.debug.ptx)
  endif()
  if(NOT WARPGLASS_KERNELS_FROM)
    add_custom_command(OUTPUT ${outputs} ${commands} DEPENDS ${source} ${headers} ${nvcc_stamp}
                       COMMENT "Compiling kernels/${name}.cu" COMMAND_EXPAND_LISTS VERBATIM)
  endif()
  set(embedded ${embedded} ${source} ${outputs} PARENT_SCOPE)
endfunction()

foreach(name index_map matmul_naive matmul_swapped matmul_tiled vector_plain vector_grid_stride
             matvec_row_per_thread matvec_row_per_warp stride_global stride_shared transpose_direct
             transpose_tiled transpose_padded isamin_interleaved isamin_sequential isamin_shuffle
             isamin_texture isamin_finish histogram_racy histogram_atomic histogram_private block_times
             matmul_coarsened matmul_registers matmul_vectorized matmul_pipelined matmul_tensor
             vector_wide transpose_coarsened isamin_wide)
  add_kernel(${name} GPU STEPPED)
endforeach()
add_kernel(matmul_async GPU STEPPED AMPERE)
add_kernel(matmul_mma GPU STEPPED AMPERE)
add_kernel(fill_vector GPU)
add_kernel(arithmetic GPU)
add_kernel(rates GPU)
# With every rounding fixed in the PTX, these give the same bits on a GPU and in the simulator.
add_kernel(fill_matrix GPU FLAGS -fmad=false)
add_kernel(fill_field GPU FLAGS -fmad=false)
add_kernel(float_to_color GPU STEPPED FLAGS -fmad=false)
add_kernel(float_to_color_wide GPU STEPPED FLAGS -fmad=false)
add_kernel(paint GPU FLAGS -fmad=false)
# These have no machine code, so they cannot run on a GPU.
foreach(fault no_load_barrier no_use_barrier early_return tiled_no_guard naive_no_guard)
  add_kernel(broken_${fault} STEPPED)
endforeach()

add_custom_target(kernels DEPENDS ${embedded})
set(WARPGLASS_KERNEL_FILES ${embedded} PARENT_SCOPE)
