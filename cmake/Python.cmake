# laneway_find_python(<variable> <module>...): the first python3 that can import the modules. The
# one on PATH may be a virtual environment, which does not see the system's packages.
function(laneway_find_python variable)
    list(JOIN ARGN ", " modules)
    find_program(PYTHON_ON_PATH python3)
    foreach(python IN ITEMS "${PYTHON_ON_PATH}" /usr/bin/python3)
        execute_process(COMMAND "${python}" -c "import ${modules}"
                        RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
        if(status EQUAL 0)
            set(${variable} "${python}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "No python3 can import ${modules}: see packaging/dependencies")
endfunction()
