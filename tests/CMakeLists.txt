find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

# Each drivers/<name>.cc becomes bin/driver-<name>, which the interop tests and the benchmarks
# start. It links lake/iceberg, or what a first line such as `// Links: formats/avro` names.
add_custom_target(drivers)
file(GLOB driver_sources CONFIGURE_DEPENDS drivers/*.cc)
foreach(source IN LISTS driver_sources)
  cmake_path(GET source STEM name)
  file(READ ${source} head LIMIT 200)
  set(layers lake/iceberg)
  if(head MATCHES "^// Links: ([^\n]+)")
    string(REPLACE " " ";" layers ${CMAKE_MATCH_1})
  endif()
  add_executable(driver-${name} EXCLUDE_FROM_ALL ${source})
  lakepact_link(driver-${name} PRIVATE ${layers})
  add_dependencies(drivers driver-${name})
endforeach()

add_subdirectory(fuzz)

# The tests in safety/ preload this into the engine, to watch and fail its file calls.
add_library(safety-shim MODULE safety/shim/launcher.cc safety/shim/watch.cc)
target_link_libraries(safety-shim PRIVATE ${CMAKE_DL_LIBS})

add_library(tsan-counts OBJECT EXCLUDE_FROM_ALL tsan/reference_counts.cc)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=thread")
  target_link_libraries(lakepact-engine PRIVATE tsan-counts "-Wl,--wrap=__tsan_atomic32_fetch_add")
endif()

# Test code is not worth optimising: it would take longer to compile than to run.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
lakepact_group_sources(test_support ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC lakepact_support_io GTest::gmock_main ${RAPIDCHECK_LIBRARY})

# Each folder under unit/ tests the layer of the same name, as the program test_<folder>.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*.cc)
foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH folder)
  string(REPLACE "/" "_" layer ${folder})
  if(NOT TARGET test_${layer})
    add_executable(test_${layer})
    set_target_properties(test_${layer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_${layer} PRIVATE lakepact_${layer} test_support)
    file(GLOB sources unit/${folder}/*.cc)
    target_sources(test_${layer} PRIVATE ${sources})
    lakepact_group_sources(test_${layer} ${sources})
    add_test(NAME ${layer} COMMAND test_${layer} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

# Reading is also tested on the tasks of a real plan.
target_link_libraries(test_lake_iceberg_read PRIVATE lakepact_lake_iceberg_scan)
