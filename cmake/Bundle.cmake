# The native parts that only `make wheel` and `make archive` need: see bundle/.

add_executable(lakepact-launcher EXCLUDE_FROM_ALL bundle/launcher.cc)
# It lies apart from the bundled C++ runtime, so it must not need one.
target_compile_options(lakepact-launcher PRIVATE -fno-exceptions)

add_library(lakepact-host SHARED EXCLUDE_FROM_ALL bundle/host.cc)
target_link_libraries(lakepact-host PRIVATE CURL::libcurl ${CMAKE_DL_LIBS})

set_target_properties(
  lakepact-launcher lakepact-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bundle
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bundle)
