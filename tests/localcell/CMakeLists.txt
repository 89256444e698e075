add_executable(cellholder cellholder.cpp)
target_link_libraries(cellholder PRIVATE laneway_localcell)
set_target_properties(cellholder PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

laneway_tests(localcell
    SOURCES cellfixture.cpp tst_cell.cpp
    LIBRARIES laneway_localcell PkgConfig::libpq)
add_dependencies(test_localcell cellholder)
