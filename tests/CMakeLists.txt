find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Kernels that only tests run, in the optimised form and in the -G one.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/tests/*.cu programs/correct/*.cu programs/faulty/*.cu
     programs/runtime/language.cu ${PROJECT_SOURCE_DIR}/assets/programs/*.cu
     ${PROJECT_SOURCE_DIR}/assets/examples/queens.cu ${PROJECT_SOURCE_DIR}/assets/examples/zoom.cu)
set(ptx_folder ${CMAKE_CURRENT_BINARY_DIR})
if(WARPGLASS_KERNELS_FROM)
  set(ptx_folder ${WARPGLASS_KERNELS_FROM}/tests)
  set(sources)
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_custom_command(
    OUTPUT ${name}.ptx ${name}.debug.ptx
    COMMAND ${WARPGLASS_NVCC} -arch=compute_75 -ptx -lineinfo ${source} -o ${name}.ptx
    COMMAND ${WARPGLASS_NVCC} -arch=compute_75 -ptx -G ${source} -o ${name}.debug.ptx
    DEPENDS ${source} VERBATIM)
  list(APPEND test_ptx ${name}.ptx ${name}.debug.ptx)
endforeach()
add_custom_target(test_kernels ALL DEPENDS ${test_ptx})

add_library(support STATIC support/support.c support/programs.c)
target_include_directories(support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(support PUBLIC selftest web controls PkgConfig::CMOCKA)
target_include_directories(support SYSTEM PUBLIC ${WARPGLASS_CUDA_INCLUDE})
target_compile_definitions(support PUBLIC TESTS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}"
                                          TESTS_BUILD="${ptx_folder}")

add_library(fake_cuda SHARED device/fake_cuda.c)
target_link_libraries(fake_cuda PRIVATE sim)
target_include_directories(fake_cuda SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake)
file(STRINGS ${WARPGLASS_CUDA_INCLUDE}/cuda.h version REGEX "define CUDA_VERSION ")
string(REGEX MATCH "[0-9][0-9]" major "${version}")
add_library(fake_cublas SHARED device/fake_cublas.c)
target_link_libraries(fake_cublas PRIVATE fake_cuda base)
target_include_directories(fake_cublas SYSTEM PRIVATE ${WARPGLASS_CUDA_INCLUDE})
set_target_properties(fake_cublas PROPERTIES OUTPUT_NAME cublas SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY fake)

# scripts/test runs the quick tests, and .ci/run those with the label `slow` too. It has no time for
# the label `release`.
file(GLOB sources CONFIGURE_DEPENDS */test_*.c)
list(FILTER sources EXCLUDE REGEX test_gpu_failure)
if(WARPGLASS_SANITIZE STREQUAL "thread") # it is slow, so only those that make threads share data
  list(FILTER sources INCLUDE REGEX "test_(captures|counts|hazards|programs|shortcuts|sim)")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  add_test(${name} ${name})
  if(name MATCHES "frames|ladder|lessons|patterns") # these draw thousands of frames
    set_tests_properties(${name} PROPERTIES LABELS slow)
  endif()
endforeach()

function(add_scripts label)
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    add_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${path}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST 1 LABELS ${label})
  endforeach()
endfunction()
function(add_pytest name label folder marks) # and then the browsers, if the tests use any
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/.venv/bin/pytest -m ${marks} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 COST 2 LABELS ${label} ENVIRONMENT
                       "BUILD=${PROJECT_BINARY_DIR};SANITIZED=${WARPGLASS_SANITIZE};BROWSERS=${ARGN}")
endfunction()

if(NOT WARPGLASS_SANITIZE STREQUAL "thread")
  add_scripts(quick programs/homework frontends/commands)
  add_pytest(grading quick course/grading "not slow")
endif()
if(WARPGLASS_WINDOW)
  add_executable(test_gpu_failure device/test_gpu_failure.c)
  target_link_libraries(test_gpu_failure PRIVATE support window)
  add_scripts(quick frontends/window frontends/render device/gpu)
  add_scripts(slow frontends/export)
endif()
if(WARPGLASS_WINDOW AND NOT WARPGLASS_SANITIZE)
  add_pytest(chromium slow frontends/browser "not release" chromium)
  add_pytest(firefox slow frontends/browser/test_controls.py "not release" firefox)
  add_pytest(wheel_and_browsers release frontends/browser "release or not release" "chromium firefox")
  set_tests_properties(wheel_and_browsers PROPERTIES TIMEOUT 1800)
  add_scripts(slow frontends/bench project/install)
endif()
if(NOT WARPGLASS_SANITIZE)
  add_pytest(model slow analysis/model "slow or not slow")
  add_pytest(class slow course/grading slow)
  add_pytest(findings slow analysis/findings "slow or not slow")
  add_scripts(quick project/layers)
  add_scripts(slow programs/rough programs/builds project/setup)
endif()
add_subdirectory(runtime)
