add_part(sim EXCEPT "^ops/" USES base stdc++) # stdc++ has the demangler

# The simulator's operations, once for each instruction set. It chooses among them at run time.
function(add_sim_ops code)
  file(GLOB sources CONFIGURE_DEPENDS ops/*.c)
  add_library(sim_ops_${code} OBJECT ${sources})
  target_link_libraries(sim_ops_${code} PRIVATE base)
  target_compile_definitions(sim_ops_${code} PRIVATE SIM_CODE=${code})
  target_compile_options(sim_ops_${code} PRIVATE ${sim_ops_options} ${ARGN})
  if(NOT WARPGLASS_SANITIZE)
    target_compile_options(sim_ops_${code} PRIVATE -O3)
  endif()
  target_sources(sim PRIVATE $<TARGET_OBJECTS:sim_ops_${code}>)
endfunction()
if(WARPGLASS_SANITIZE STREQUAL "thread") # a kernel's own races are for our analysis to find
  set_source_files_properties(ops/access.c ops/atomic.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
add_sim_ops(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_sim_ops(avx2 -mavx2 -mfma -mbmi2)
  add_sim_ops(avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mbmi2 -mprefer-vector-width=512)
endif()
target_compile_options(sim PRIVATE ${sim_options})
