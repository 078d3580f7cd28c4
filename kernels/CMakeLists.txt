# Compiles each kernel to PTX for the simulator, and that same PTX to machine code for GPUs.
# WARPGLASS_KERNEL_FILES then lists the sources and the results, which src/base embeds.

set(output_folder ${CMAKE_CURRENT_BINARY_DIR})
if(WARPGLASS_KERNELS_FROM)
  set(output_folder ${WARPGLASS_KERNELS_FROM}/kernels)
endif()
file(GLOB headers CONFIGURE_DEPENDS *.h)

# With no GPU to run it, machine code serves only to tell how many registers a kernel takes. The
# second of these devices is WSL2's.
set(runs_on_gpus ON)
if(WARPGLASS_THIS_MACHINE AND NOT EXISTS /dev/nvidiactl AND NOT EXISTS /dev/dxg)
  set(runs_on_gpus OFF)
endif()

# Sets `generations` to the compute capabilities that get machine code. A driver older than the
# toolkit rejects its PTX, so as a rule they all do.
function(choose_generations)
  if(runs_on_gpus)
    set(wanted 75 80 86 89 90 100 120)
  else()
    set(wanted 75 80 86 90) # These are the GPUs of --profile, where 8.9 takes the code for 8.6.
  endif()

  execute_process(COMMAND ${WARPGLASS_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  foreach(generation IN LISTS wanted)
    if(known MATCHES "sm_${generation}\n")
      list(APPEND chosen ${generation})
    endif()
  endforeach()
  set(generations ${chosen} PARENT_SCOPE)
endfunction()

# Has nvcc run with the other arguments to make `outputs` from `input`, unless another build has.
function(add_nvcc_run outputs input)
  set_property(DIRECTORY APPEND PROPERTY kernel_files ${outputs})
  if(WARPGLASS_KERNELS_FROM)
    return()
  endif()

  list(GET outputs 0 output)
  cmake_path(GET output FILENAME name)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${WARPGLASS_NVCC} ${input} -o ${output} ${ARGN}
    DEPENDS ${input} ${headers} ${WARPGLASS_NVCC_STAMP}
    COMMENT "Compiling kernels/${name}"
    VERBATIM)
endfunction()

# Compiles NAME.cu to optimised PTX, and to what these ask for:
#
#   GPU      machine code, with ptxas's account of its registers and shared memory
#   STEPPED  the PTX of -G, which can be stepped through by statement
#   HIDDEN   says that no scene shows the kernel, so that nobody asks for its registers
#   AMPERE   says that the kernel needs compute capability 8.0
#   FLAGS    more flags for nvcc
function(add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 kernel "GPU;STEPPED;HIDDEN;AMPERE" "" "FLAGS")
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
  set(out ${output_folder}/${name})
  set_property(DIRECTORY APPEND PROPERTY kernel_files ${source})

  set(architecture compute_75)
  if(kernel_AMPERE)
    set(architecture compute_80)
    list(REMOVE_ITEM generations 75)
  endif()
  set(to_ptx -arch=${architecture} -ptx ${WARPGLASS_NVCC_FLAGS} ${kernel_FLAGS})
  if(WARPGLASS_WERROR)
    list(APPEND to_ptx --Werror=all-warnings)
  endif()

  add_nvcc_run(${out}.ptx ${source} ${to_ptx} -lineinfo)
  if(kernel_GPU)
    set(code ${architecture})
    if(runs_on_gpus OR NOT kernel_HIDDEN)
      list(JOIN generations ,sm_ machine_code)
      string(APPEND code ,sm_${machine_code})
    endif()
    add_nvcc_run("${out}.fatbin;${out}.usage" ${out}.ptx -arch=${architecture} -code=${code}
                 -fatbin --no-compress --resource-usage 2> ${out}.usage)
  endif()
  if(kernel_STEPPED)
    add_nvcc_run(${out}.debug.ptx ${source} ${to_ptx} -G)
  endif()
endfunction()

choose_generations()

# These are the scenes' kernels.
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

# These fill buffers, test the simulator and measure the GPU.
add_kernel(fill_vector GPU)
add_kernel(arithmetic GPU HIDDEN)
add_kernel(rates GPU HIDDEN)

# With every rounding fixed in the PTX, these give the same bits on a GPU and in the simulator.
add_kernel(fill_matrix GPU FLAGS -fmad=false)
add_kernel(fill_field GPU FLAGS -fmad=false)
add_kernel(float_to_color GPU STEPPED FLAGS -fmad=false)
add_kernel(float_to_color_wide GPU STEPPED FLAGS -fmad=false)
add_kernel(paint GPU HIDDEN FLAGS -fmad=false)

# These have deliberate bugs. They get no machine code, so they cannot run on a GPU.
foreach(fault no_load_barrier no_use_barrier early_return tiled_no_guard naive_no_guard)
  add_kernel(broken_${fault} STEPPED)
endforeach()

get_property(kernel_files DIRECTORY PROPERTY kernel_files)
add_custom_target(kernels DEPENDS ${kernel_files})
set(WARPGLASS_KERNEL_FILES ${headers} ${kernel_files} PARENT_SCOPE)
