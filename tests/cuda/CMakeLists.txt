# csrc/cuda, compiled for the host over emulation/. conftest.py builds these targets:
#   _cuda_engine                      the Python extension
#   harness-address, harness-thread   harness.c, under the sanitizers
cmake_minimum_required(VERSION 3.26)
project(cuda_emulation LANGUAGES C CXX)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(csrc ${PROJECT_SOURCE_DIR}/../../csrc)
find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
include(../../src/extension.cmake)
add_compile_options(-ffp-contract=off -fno-strict-aliasing)

file(GLOB sources CONFIGURE_DEPENDS
    ${csrc}/system/*.c ${csrc}/table/*.c ${csrc}/plan/*.c ${csrc}/engine/*.c ${csrc}/kernels/*.c)
list(FILTER sources EXCLUDE REGEX dispatch.c$)
list(APPEND sources only_scalar.c emulation/halves.c)
foreach(name draw specials samples layout expected)
    list(APPEND sources ../harness/${name}.c)
endforeach()
add_library(core STATIC ${sources})
target_compile_definitions(core PRIVATE TIER_HEADER="../simd/scalar.h")
target_compile_options(core PRIVATE -Og)
target_include_directories(core PUBLIC ${csrc}/include)
target_link_libraries(core PUBLIC Threads::Threads m)

file(GLOB kernels CONFIGURE_DEPENDS ${csrc}/cuda/*.cu)
file(GLOB host CONFIGURE_DEPENDS ${csrc}/cuda/*.c)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
function(add_emulation name)
    add_library(${name} STATIC ${kernels} ${host} emulation/grid.cpp emulation/runtime.cpp)
    target_include_directories(${name} PUBLIC emulation ${csrc}/cuda)
    target_compile_options(${name} PUBLIC ${ARGN} PRIVATE -Wall -Wextra -Wno-unknown-pragmas)
    target_link_options(${name} PUBLIC ${ARGN})
    target_link_libraries(${name} PUBLIC core)
endfunction()

add_emulation(plain)
add_extension(_cuda_engine plain)

# UndefinedBehaviorSanitizer finds the misaligned loads that a device would refuse.
add_emulation(address -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_emulation(thread -g1 -fsanitize=thread)
foreach(sanitizer address thread)
    add_executable(harness-${sanitizer} harness.c)
    target_link_libraries(harness-${sanitizer} PRIVATE ${sanitizer})
endforeach()
