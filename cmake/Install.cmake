# What `cmake --install`, pip and the conda package install: see docs/start/install.md.

cmake_path(GET DUCKDB_LIBRARY PARENT_PATH environment_libraries)
set(LAKEPACT_DEPENDENCY_DIR ${environment_libraries}
    CACHE STRING "Where an installed lakepact finds the shared libraries that its prefix lacks")

# The patterns module has a folder of its own, so that no other build of lakepact can load it.
install(TARGETS lakepact lakepact-engine RUNTIME DESTINATION bin)
install(TARGETS lakepact-patterns LIBRARY DESTINATION lib/lakepact)
set_property(TARGET lakepact lakepact-engine PROPERTY INSTALL_RPATH $ORIGIN/../lib/lakepact)
set_property(TARGET lakepact lakepact-engine lakepact-patterns APPEND
             PROPERTY INSTALL_RPATH ${LAKEPACT_DEPENDENCY_DIR})

function(lakepact_install_completion shell folder name)
  set(file ${PROJECT_BINARY_DIR}/completion/${name})
  install(CODE "file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/completion]])
    execute_process(COMMAND [[$<TARGET_FILE:lakepact>]] completion ${shell} OUTPUT_FILE [[${file}]]
                    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()
lakepact_install_completion(bash share/bash-completion/completions lakepact)
lakepact_install_completion(fish share/fish/vendor_completions.d lakepact.fish)
lakepact_install_completion(zsh share/zsh/site-functions _lakepact)

install(DIRECTORY examples DESTINATION share/lakepact PATTERN __pycache__ EXCLUDE)

if(LAKEPACT_BUILD_PYTHON)
  if(SKBUILD)
    set(package ${SKBUILD_PLATLIB_DIR}/lakepact)
  else()
    get_directory_property(site DIRECTORY python DEFINITION site)
    set(package ${site}/lakepact)
  endif()
  # With its own patterns module, the package works wherever pip puts it.
  install(TARGETS lakepact-python lakepact-patterns LIBRARY DESTINATION ${package})
  install(DIRECTORY python/lakepact/ DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
  set_property(TARGET lakepact-python PROPERTY INSTALL_RPATH $ORIGIN ${LAKEPACT_DEPENDENCY_DIR})
endif()

include(cmake/Bundle.cmake)
if(LAKEPACT_JOIN_LAYERS)
  include(cmake/Library.cmake)
endif()
