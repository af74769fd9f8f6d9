add_executable(harness main.c draw.c samples.c layout.c expected.c scratch.c specials.c)
target_compile_definitions(harness PRIVATE _DEFAULT_SOURCE)
target_link_libraries(harness PRIVATE core flags)
set_target_properties(harness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# scratch.c counts what the engine allocates.
foreach(function malloc calloc aligned_alloc)
    target_link_options(harness PRIVATE LINKER:--wrap=${function})
endforeach()
