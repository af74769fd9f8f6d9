# Builds and installs the module cyresample/_native/NAME.pyx. The other arguments are its libraries.
function(add_extension name)
    set(package ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cyresample/_native)
    file(GLOB declarations ${package}/*.pxd ${package}/*.pxi)
    add_custom_command(OUTPUT ${name}.c
        COMMAND Python::Interpreter -m cython ${package}/${name}.pyx --output-file ${name}.c
        DEPENDS ${package}/${name}.pyx ${declarations})
    python_add_library(${name} MODULE WITH_SOABI ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    target_link_libraries(${name} PRIVATE ${ARGN})
    install(TARGETS ${name} DESTINATION cyresample/_native)
endfunction()
