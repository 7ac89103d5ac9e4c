# Under pip, before project(): takes the compiler and the libraries from the conda environment
# behind the running Python, and the settings of the release preset. A checkout and pip thus share
# their compiler cache.

execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix)"
                OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(READ ${CMAKE_SOURCE_DIR}/environment.yml pins)
string(REGEX REPLACE "# Tests and lint.*" "" pins "${pins}")
string(REGEX MATCHALL "[a-z0-9_-]+=[0-9.]+" pins "${pins}")
set(missing)
foreach(pin IN LISTS pins)
  string(REPLACE "=" "-" record ${pin})
  file(GLOB installed "${prefix}/conda-meta/${record}[.-]*.json")
  if(NOT installed)
    list(APPEND missing ${pin})
  endif()
endforeach()
if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR
    "pip can build lakepact only inside the conda environment of its environment.yml. "
    "This Python is from ${prefix}, which lacks ${missing}.\n"
    "  micromamba create --file environment.yml   # or: conda env create\n"
    "  micromamba activate lakepact\n"
    "Then run pip again. docs/start/install.md has the other ways to install.")
endif()

file(READ ${CMAKE_SOURCE_DIR}/CMakePresets.json presets)
foreach(name CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS_RELEASE
             CMAKE_PREFIX_PATH LAKEPACT_WERROR)
  string(JSON value GET "${presets}" configurePresets 0 cacheVariables ${name})
  string(REPLACE [[$env{LAKEPACT_ENV}]] "${prefix}" value "${value}")
  set(${name} "${value}" CACHE STRING "From the release preset" FORCE)
endforeach()

list(APPEND CMAKE_CXX_COMPILER_LAUNCHER base_dir=${CMAKE_SOURCE_DIR} hash_dir=false
     sloppiness=pch_defines,time_macros)
if(EXISTS ${prefix}/.complete AND NOT DEFINED ENV{CCACHE_DIR}) # `make env` installed it.
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER cache_dir=${prefix}-ccache)
endif()

# An environment that `make env` did not install lacks DuckDB's header: see scripts/setup-env.
if(NOT EXISTS ${prefix}/include/duckdb.h)
  file(READ ${CMAKE_SOURCE_DIR}/scripts/setup-env script)
  string(REGEX MATCH "duckdb@[0-9.]+" release "${script}")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${prefix}/bin npm pack --silent
            ${release}
    WORKING_DIRECTORY ${CMAKE_BINARY_DIR}
    OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(folder package/src/duckdb/src/include)
  file(ARCHIVE_EXTRACT INPUT ${CMAKE_BINARY_DIR}/${archive} DESTINATION ${CMAKE_BINARY_DIR}/duckdb
       PATTERNS ${folder}/duckdb.h)
  include_directories(SYSTEM ${CMAKE_BINARY_DIR}/duckdb/${folder})
endif()
