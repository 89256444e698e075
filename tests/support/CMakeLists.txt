add_library(laneway_testsupport STATIC
    apiclient.cpp brokerprocess.cpp cellfixture.cpp failure.cpp httpconnection.cpp json.cpp
    scratchdirectory.cpp sqlsession.cpp testdatabase.cpp waiting.cpp wire.cpp)
set_target_properties(laneway_testsupport PROPERTIES AUTOMOC ON)
target_link_libraries(laneway_testsupport
    PUBLIC laneway_testmain PRIVATE laneway_localcell PkgConfig::libpq)
target_compile_options(laneway_testsupport PRIVATE -O0)
laneway_precompile(laneway_testsupport <QTest>)
