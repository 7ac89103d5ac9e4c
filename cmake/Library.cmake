# The C++ library: one archive with every layer that include/lakepact needs, and its CMake package.
# It is static because the layers are compiled with hidden symbols.

set(layers)
set(LAKEPACT_SHARED_LIBRARIES)
set(pending lakepact-layers-iceberg)
while(pending)
  list(POP_FRONT pending item)
  if(item IN_LIST layers OR item STREQUAL "Threads::Threads")
    continue()
  elseif(item MATCHES "^lakepact-layers-")
    list(APPEND layers ${item})
    get_target_property(dependencies ${item} LINK_LIBRARIES)
    list(APPEND pending ${dependencies})
  elseif(item MATCHES "^PkgConfig::(.+)")
    list(APPEND pending ${${CMAKE_MATCH_1}_LINK_LIBRARIES})
  elseif(TARGET ${item})
    get_target_property(type ${item} TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      get_target_property(file ${item} LOCATION)
      list(APPEND pending ${file})
    endif()
  else()
    # A user needs the library under the name that the loader knows, and none of its headers.
    execute_process(COMMAND ${CMAKE_READELF} --dynamic ${item} OUTPUT_VARIABLE section
                    COMMAND_ERROR_IS_FATAL ANY)
    if(section MATCHES "\\(SONAME\\)[^[]*\\[([^]]+)\\]")
      list(APPEND LAKEPACT_SHARED_LIBRARIES ${CMAKE_MATCH_1})
    else()
      message(FATAL_ERROR "${item} is not a shared library")
    endif()
  endif()
endwhile()
list(REMOVE_DUPLICATES LAKEPACT_SHARED_LIBRARIES)

list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(lakepact-library STATIC ${objects})
set_target_properties(lakepact-library PROPERTIES OUTPUT_NAME lakepact EXPORT_NAME lakepact)
target_compile_features(lakepact-library INTERFACE cxx_std_23)

install(TARGETS lakepact-library EXPORT lakepact ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/lakepact DESTINATION include)
install(EXPORT lakepact NAMESPACE lakepact:: FILE lakepact-targets.cmake
        DESTINATION lib/cmake/lakepact)

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/lakepact-config.cmake.in package/lakepact-config.cmake
                              INSTALL_DESTINATION lib/cmake/lakepact)
write_basic_package_version_file(package/lakepact-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/lakepact)
