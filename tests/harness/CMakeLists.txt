option(CYRESAMPLE_FUZZER "Also build the target for libFuzzer, which needs Clang" OFF)

add_library(checks OBJECT
    allocations.c check.c draw.c expected.c layout.c samples.c specials.c stress.c windows.c)
target_compile_definitions(checks PUBLIC _DEFAULT_SOURCE)
target_compile_options(checks PRIVATE -O2 -fno-sanitize=all) # They would take half of the time.
target_link_libraries(checks PUBLIC core flags)
foreach(function malloc calloc posix_memalign arena_take pthread_create) # See allocations.c.
    target_link_options(checks INTERFACE LINKER:--wrap=${function})
endforeach()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(harness main.c scratch.c)
target_link_libraries(harness PRIVATE checks)

if(CYRESAMPLE_FUZZER)
    # The planner and the engine guide it. Counters in the kernels would only slow it.
    target_compile_options(core PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    add_executable(fuzzer fuzz.c)
    target_link_libraries(fuzzer PRIVATE checks)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
