# The CUDA target. The runtime is linked statically and finds the driver when it is first used, so
# the module loads on a machine that has none.

set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

file(GLOB kernels CONFIGURE_DEPENDS *.cu)
add_library(cuda_kernels STATIC ${kernels})
if(CYRESAMPLE_WERROR) # Registers that spill, and any other use of local memory, are errors too.
    target_compile_options(cuda_kernels PRIVATE --Werror=all-warnings
        -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cuda_host STATIC ${sources})
target_include_directories(cuda_host PUBLIC .)
target_include_directories(cuda_host SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(cuda_host PRIVATE flags cuda_kernels PUBLIC core)

if(CYRESAMPLE_PYTHON)
    add_extension(_cuda_engine cuda_host)
    # PyTorch and CuPy bring runtimes of their own, which must not be mixed up with this one.
    target_link_options(_cuda_engine PRIVATE LINKER:--exclude-libs,ALL)
endif()
