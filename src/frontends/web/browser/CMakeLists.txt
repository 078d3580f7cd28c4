# warpglass for browsers. ../CMakeLists.txt runs this under Emscripten, and embeds what it makes.
cmake_minimum_required(VERSION 3.20)
project(warpglass_browser LANGUAGES C)
file(REAL_PATH ${PROJECT_SOURCE_DIR}/../../.. src)
include(${src}/compiling.cmake)

foreach(folder base sim analysis device runtime/records programs/capture programs/report ui course/lessons
               frontends/selftest frontends/gl frontends/web/browser)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${src}/${folder}/*.c)
  list(APPEND sources ${found})
endforeach()
# These need libraries or calls that a browser lacks. This folder has its own version of the first two.
list(FILTER sources EXCLUDE REGEX "/(base/fiber|matmul/saved_speeds|base/process|report/(json|program_[a-z]+)|\
gl/(image|loader|offscreen|pen|vector|canvas))\\.c$")
list(APPEND sources ${src}/frontends/controls.c)
add_executable(warpglass ${sources})
target_include_directories(warpglass PRIVATE ${src} ${src}/..)
target_include_directories(warpglass SYSTEM PRIVATE ${HEADER_LIBRARIES} ${CUDA_INCLUDE})
target_compile_definitions(warpglass PRIVATE XXH_INLINE_ALL SIM_CODE=portable)
target_compile_options(warpglass PRIVATE -O2 -msimd128 -mbulk-memory -mnontrapping-fptoint ${sim_options} -ffp-contract=off)
file(GLOB ops CONFIGURE_DEPENDS ${src}/sim/ops/*.c)
# A loop over 32 lanes should become vector instructions. Left alone, clang first unrolls it or
# turns it into a call of memcpy, and both of those are slower.
set(vectorising -mllvm -unroll-full-max-count=8 -mllvm -disable-loop-idiom-all)
set_source_files_properties(${ops} PROPERTIES COMPILE_OPTIONS "-O3;${sim_ops_options};${vectorising}")

# Asyncify lets a fiber stop and go on, at a cost to each function that might be under way then.
target_link_options(
  warpglass PRIVATE -O2 -msimd128 -mbulk-memory -mnontrapping-fptoint --no-entry -lc++abi -sASYNCIFY -sMODULARIZE -sEXPORT_NAME=createWarpglass
  -sENVIRONMENT=web -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2gb -sINITIAL_MEMORY=64mb
  -sTOTAL_STACK=8mb -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sEXPORTED_FUNCTIONS=_malloc,_free
  -sEXPORTED_RUNTIME_METHODS=UTF8ToString,HEAPU8)
