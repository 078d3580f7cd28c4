# The operations in ops/ are compiled once for each instruction set, and the simulator chooses among
# them when it runs.
add_part(sim EXCEPT "^ops/" USES base stdc++) # stdc++ has the demangler.
target_compile_options(sim PRIVATE ${sim_options})

set(avx2_options -mavx2 -mfma -mbmi2)
set(avx512_options -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mbmi2 -mprefer-vector-width=512)

if(WARPGLASS_SANITIZE STREQUAL "thread") # A kernel's own races are for our analysis to find.
  set_source_files_properties(ops/access.c ops/atomic.c PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread SKIP_PRECOMPILE_HEADERS ON)
endif()

# `code` is portable, avx2 or avx512.
function(add_sim_ops code optimisation)
  file(GLOB sources CONFIGURE_DEPENDS ops/*.c)
  add_library(sim_ops_${code} OBJECT ${sources})
  target_link_libraries(sim_ops_${code} PRIVATE base)
  target_compile_definitions(sim_ops_${code} PRIVATE SIM_CODE=${code})
  target_compile_options(sim_ops_${code} PRIVATE ${sim_ops_options} ${${code}_options})
  if(NOT WARPGLASS_SANITIZE)
    target_compile_options(sim_ops_${code} PRIVATE ${optimisation})
  endif()
  target_sources(sim PRIVATE $<TARGET_OBJECTS:sim_ops_${code}>)
endfunction()

# Leaves one instruction set out. A CPU that would choose it gets the code of `fallback`.
function(leave_out_sim_ops code fallback)
  target_compile_definitions(sim PRIVATE sim_signatures_${code}=sim_signatures_${fallback})
endfunction()

# Sets `fastest` to the code that the simulator will choose on this CPU, or to nothing if it has no AVX2.
function(find_fastest_code)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -march=native -dM -E -x c /dev/null OUTPUT_VARIABLE macros ERROR_QUIET)
  if(macros MATCHES __AVX512VL__)
    set(fastest avx512 PARENT_SCOPE)
  elseif(macros MATCHES __AVX2__)
    set(fastest avx2 PARENT_SCOPE)
  endif()
endfunction()

if(WARPGLASS_THIS_MACHINE)
  find_fastest_code()
endif()

# A build for this machine keeps unoptimised portable code, so that another CPU still runs it.
if(fastest STREQUAL "avx512")
  add_sim_ops(portable -O0)
  leave_out_sim_ops(avx2 portable)
  add_sim_ops(avx512 -O3)
elseif(fastest STREQUAL "avx2")
  add_sim_ops(portable -O0)
  add_sim_ops(avx2 -O3)
  leave_out_sim_ops(avx512 avx2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_sim_ops(portable -O3)
  add_sim_ops(avx2 -O3)
  add_sim_ops(avx512 -O3)
else()
  add_sim_ops(portable -O3)
endif()

# Reading this header takes as long as compiling most of the files. Other builds read it each time,
# since clang-tidy cannot use gcc's precompiled form.
if(fastest)
  target_precompile_headers(sim_ops_${fastest} PRIVATE <immintrin.h>)
endif()
