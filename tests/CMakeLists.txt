# Registers the tests with CTest. `scripts/test --slow` runs those with the label `slow`, and
# scripts/test all the others. CTest starts those with the highest COST first.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(assets ${PROJECT_SOURCE_DIR}/assets)
set(timeout_seconds 900)
set(skipped_status 77)

# Compiles the kernels that only tests run, in the optimised form and in that of -G.
function(add_test_kernels)
  file(GLOB sources CONFIGURE_DEPENDS
       ${PROJECT_SOURCE_DIR}/kernels/tests/*.cu
       programs/correct/*.cu
       programs/faulty/*.cu
       programs/runtime/language.cu
       ${assets}/programs/*.cu
       ${assets}/examples/queens.cu
       ${assets}/examples/zoom.cu)

  set(to_ptx ${WARPGLASS_NVCC} -arch=compute_75 -ptx ${WARPGLASS_NVCC_FLAGS})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_custom_command(
      OUTPUT ${name}.ptx ${name}.debug.ptx
      COMMAND ${to_ptx} -lineinfo ${source} -o ${name}.ptx
      COMMAND ${to_ptx} -G ${source} -o ${name}.debug.ptx
      DEPENDS ${source} ${WARPGLASS_NVCC_STAMP}
      VERBATIM)
    list(APPEND outputs ${name}.ptx ${name}.debug.ptx)
  endforeach()
  add_custom_target(test_kernels ALL DEPENDS ${outputs})
endfunction()

# Builds a library that tests load in place of NVIDIA's libNAME.so.VERSION.
function(add_fake_library name version)
  add_library(fake_${name} SHARED device/fake_${name}.c)
  target_link_libraries(fake_${name} PRIVATE ${ARGN})
  target_include_directories(fake_${name} SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
  set_target_properties(fake_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY fake)
endfunction()

# Builds a test in C. One that this build should not run is built only when it is asked for by name.
function(add_c_test source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)

  set(label quick)
  if(name MATCHES "frames|ladder|lessons|patterns") # These draw thousands of frames.
    set(label slow)
  endif()

  # ThreadSanitizer is slow, so it gets only the tests in which threads share data.
  set(shares_data "captures|counts|hazards|programs|region_map|shortcuts|sim")
  if((WARPGLASS_SANITIZE AND label STREQUAL "slow")
     OR (WARPGLASS_SANITIZE STREQUAL "thread" AND NOT name MATCHES "^test_(${shares_data})"))
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  else()
    add_test(${name} ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${label})
  endif()
endfunction()

# The other arguments are the paths of shell scripts, without their `.sh`.
function(add_scripts label)
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    add_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${path}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES
                         LABELS ${label} COST 1 TIMEOUT ${timeout_seconds} SKIP_RETURN_CODE ${skipped_status}
                         ENVIRONMENT "SANITIZED=${WARPGLASS_SANITIZE}")
  endforeach()
endfunction()

# Runs the tests at `path` that pytest's expression `marks` selects. A last argument names the
# browsers, if the tests use any.
function(add_pytest name label path marks)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/.venv/bin/pytest -m ${marks} ${CMAKE_CURRENT_SOURCE_DIR}/${path})
  set_tests_properties(${name} PROPERTIES
                       LABELS ${label} COST 2 TIMEOUT ${timeout_seconds}
                       ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};SANITIZED=${WARPGLASS_SANITIZE};BROWSERS=${ARGN}")
endfunction()
set(whatever_marks "slow or not slow")

if(WARPGLASS_KERNELS_FROM)
  set(ptx_folder ${WARPGLASS_KERNELS_FROM}/tests)
else()
  set(ptx_folder ${CMAKE_CURRENT_BINARY_DIR})
  add_test_kernels()
endif()

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${sources})
target_link_libraries(support PUBLIC selftest web controls PkgConfig::CMOCKA)
target_include_directories(support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(support SYSTEM PUBLIC ${WARPGLASS_CUDA_INCLUDE})
target_compile_definitions(support PUBLIC TESTS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}" TESTS_BUILD="${ptx_folder}")

file(STRINGS ${WARPGLASS_CUDA_INCLUDE}/cuda.h cuda_version REGEX "define CUDA_VERSION ")
string(REGEX MATCH "[0-9][0-9]" cuda_major "${cuda_version}")
add_fake_library(cuda 1 sim)
add_fake_library(cublas ${cuda_major} fake_cuda base)

file(GLOB sources CONFIGURE_DEPENDS */test_*.c)
list(FILTER sources EXCLUDE REGEX "/test_gpu_failure\\.c$")
foreach(source IN LISTS sources)
  add_c_test(${source})
endforeach()

if(NOT WARPGLASS_SANITIZE STREQUAL "thread")
  add_scripts(quick programs/homework frontends/commands)
endif()

# Most of grading's time is nvcc's. The sanitizers get the tests that read what students hand in.
if(WARPGLASS_SANITIZE MATCHES address)
  add_pytest(grading quick course/grading/test_downloads.py "not slow")
endif()

if(NOT WARPGLASS_SANITIZE)
  add_pytest(grading quick course/grading "not slow")
  add_pytest(structure quick project ${whatever_marks})
  add_pytest(model slow analysis/model ${whatever_marks})
  add_pytest(findings slow analysis/findings ${whatever_marks})
  add_pytest(class slow course/grading slow)
  add_scripts(slow programs/algorithms programs/rough programs/builds project/setup)
endif()

if(WARPGLASS_WINDOW)
  add_scripts(quick frontends/window frontends/render device/gpu)
  add_scripts(slow frontends/export)

  # This one can leave a GPU's OpenGL unusable for later programs, so it is run only by hand.
  add_executable(test_gpu_failure device/test_gpu_failure.c)
  target_link_libraries(test_gpu_failure PRIVATE support window)
endif()

if(WARPGLASS_WINDOW AND NOT WARPGLASS_SANITIZE)
  add_pytest(notebook slow frontends/browser wheel chromium)
  add_pytest(chromium slow frontends/browser "not wheel" chromium)
  add_pytest(firefox slow frontends/browser/test_controls.py ${whatever_marks} firefox)
  add_scripts(slow frontends/bench project/install)
endif()

add_subdirectory(runtime)
