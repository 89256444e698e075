# laneway_find_python(<variable> <module>...): the first python3 that can import the modules. The
# system's comes first, because the one on PATH may be a virtual environment without its packages.
function(laneway_find_python variable)
    list(JOIN ARGN ", " modules)
    find_program(PYTHON_ON_PATH python3)
    foreach(python IN ITEMS /usr/bin/python3 "${PYTHON_ON_PATH}")
        execute_process(COMMAND "${python}" -c "import ${modules}"
                        RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
        if(status EQUAL 0)
            set(${variable} "${python}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "No python3 can import ${modules}: see packaging/dependencies")
endfunction()
