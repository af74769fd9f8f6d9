cmake_minimum_required(VERSION 3.26)
project(cyresample LANGUAGES C)

option(CYRESAMPLE_PYTHON "Build the Python extension" ON)
option(CYRESAMPLE_CUDA "Build the CUDA target" OFF)
option(CYRESAMPLE_HARNESS "Build the C test harness" OFF)
option(CYRESAMPLE_WERROR "Treat warnings in csrc/ and the harness as errors" OFF)

if(MSVC)
    message(FATAL_ERROR "The kernels need GCC or Clang: set CC=clang and CMAKE_GENERATOR=Ninja")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Threads REQUIRED)

# Without contraction, tables and unfused sums have the same bits everywhere. The other two flags
# let loops with rint() and comparisons vectorise; they change no value.
add_library(flags INTERFACE)
target_compile_options(flags INTERFACE
    -ffp-contract=off -fno-math-errno -fno-trapping-math
    -Wall -Wextra -Wshadow $<$<BOOL:${CYRESAMPLE_WERROR}>:-Werror>)

file(GLOB sources CONFIGURE_DEPENDS
    csrc/system/*.c csrc/table/*.c csrc/plan/*.c csrc/engine/*.c csrc/labels/*.c)
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC csrc/include)
target_link_libraries(core PRIVATE flags PUBLIC Threads::Threads)
if(CMAKE_C_SIMULATE_ID STREQUAL MSVC) # Microsoft's runtime cannot divide 128-bit integers.
    target_link_options(core PUBLIC --rtlib=compiler-rt)
else()
    target_link_libraries(core PUBLIC m)
endif()

# The kernels, compiled over one header of primitives with that instruction set's flags.
file(GLOB kernels CONFIGURE_DEPENDS csrc/kernels/*.c)
function(add_tier name)
    add_library(${name} OBJECT ${kernels})
    target_compile_definitions(${name} PRIVATE TIER_HEADER="../simd/${name}.h")
    # GCC's redundancy elimination keeps each sum in two types, and copies between them. A
    # kernel's speed varies by 15% with where its branches lie, so that is pinned.
    target_compile_options(${name} PRIVATE
        ${ARGN} -falign-functions=64 $<$<C_COMPILER_ID:GNU>:-fno-tree-pre>)
    target_link_libraries(${name} PRIVATE flags)
    target_sources(core PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# The compiler is asked, as in dispatch.c, since a Mac builds for either processor.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" FOR_X86_64)
check_symbol_exists(__aarch64__ "" FOR_ARM64)

add_tier(scalar)
if(FOR_X86_64)
    add_tier(sse41 -msse4.1)
    add_tier(avx2 -mavx2 -mfma -mf16c)
    add_tier(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vnni -mfma -mf16c)
elseif(FOR_ARM64)
    add_tier(neon)
endif()

if(CYRESAMPLE_PYTHON)
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
    include(src/extension.cmake)
    add_extension(_engine core Python::NumPy)
    target_compile_definitions(_engine PRIVATE NPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION)
endif()

if(CYRESAMPLE_CUDA)
    # Code for sm_80 also runs on sm_86 and sm_89. Later devices compile the PTX of the last entry.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    endif()
    enable_language(CXX CUDA)
    add_subdirectory(csrc/cuda)
endif()

if(CYRESAMPLE_HARNESS)
    add_subdirectory(tests/harness)
endif()
