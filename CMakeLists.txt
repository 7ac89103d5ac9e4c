cmake_minimum_required(VERSION 3.28)
if(SKBUILD)
  include(cmake/Wheel.cmake)
endif()
project(lakepact VERSION 0.1.0 LANGUAGES CXX)

option(LAKEPACT_BUILD_TESTS "Build the unit tests" ON)
option(LAKEPACT_BUILD_PYTHON "Build the Python module" ON)
option(LAKEPACT_UNITY "Compile files in groups, with precompiled headers" ON)
option(LAKEPACT_JOIN_LAYERS "Compile neighbouring layers as one library; the fuzzers need only a few" ON)
option(LAKEPACT_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${LAKEPACT_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)

include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)
include(cmake/Layers.cmake)
add_subdirectory(src)

if(LAKEPACT_BUILD_PYTHON)
  add_subdirectory(python)
endif()

include(cmake/Install.cmake)

if(LAKEPACT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
