# Compiling a file alone goes mostly into parsing and instantiating headers that its neighbours use
# too. So the files of a target are compiled in groups, over one precompiled header. A file that is
# being edited leaves its group, so that each further edit compiles only that file.

set(LAKEPACT_GROUP_SIZE 56)

# A target with the property LAKEPACT_LIGHT has no loop over cells that bounds a run's speed. It
# compiles a quarter faster with these flags.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
  set(LAKEPACT_LIGHT_FLAGS $<$<CONFIG:Release>:-O1>)
endif()

# A group takes up to 2 GiB to compile, and more jobs than cores only slow each other down.
cmake_host_system_information(RESULT machine QUERY NUMBER_OF_LOGICAL_CORES TOTAL_PHYSICAL_MEMORY)
list(GET machine 0 jobs)
list(GET machine 1 mebibytes)
math(EXPR fitting "(${mebibytes} + 2047) / 2048")
if(fitting LESS jobs)
  set(jobs ${fitting})
endif()
set_property(GLOBAL APPEND PROPERTY JOB_POOLS compilers=${jobs})
set(CMAKE_JOB_POOL_COMPILE compilers)

# scripts/note-edited keeps this list.
set(edited_list ${PROJECT_BINARY_DIR}/edited.txt)
if(NOT EXISTS ${edited_list})
  file(TOUCH ${edited_list})
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${edited_list})
file(STRINGS ${edited_list} LAKEPACT_EDITED)
list(TRANSFORM LAKEPACT_EDITED PREPEND ${PROJECT_SOURCE_DIR}/)

if(LAKEPACT_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC takes an included .cc file for a header, and so warns of its private types. It also collects
  # garbage so often that a group takes a tenth longer.
  add_compile_options(-Wno-subobject-linkage --param=ggc-min-heapsize=1000000)

  # A precompiled header loads only at its own level of optimisation.
  file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
  foreach(headers common-headers common-headers-light)
    add_library(${headers} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/common_headers.cc)
    target_link_libraries(${headers} PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
    target_compile_options(${headers} PRIVATE -fpch-preprocess) # For ccache.
    target_precompile_headers(
      ${headers} PRIVATE <algorithm> <functional> <map> <memory> <mutex> <optional> <ranges> <set>
      <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>
      <fmt/ranges.h> <nlohmann/json.hpp>)
  endforeach()
  target_compile_options(common-headers-light PRIVATE ${LAKEPACT_LIGHT_FLAGS})
endif()

# Splits the `target`'s sources, given as absolute paths, into groups of about equal size.
function(lakepact_group_sources target)
  if(NOT LAKEPACT_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  list(LENGTH ARGN count)
  math(EXPR groups "(${count} + ${LAKEPACT_GROUP_SIZE} - 1) / ${LAKEPACT_GROUP_SIZE}")
  set(index 0)
  foreach(source IN LISTS ARGN)
    math(EXPR group "${index} * ${groups} / ${count}")
    math(EXPR index "${index} + 1")
    if(NOT source IN_LIST LAKEPACT_EDITED)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# The same, with the precompiled header. That suits only targets with the project's own flags.
function(lakepact_compile_together target)
  lakepact_group_sources(${target} ${ARGN})
  set(headers common-headers)
  get_target_property(is_light ${target} LAKEPACT_LIGHT)
  if(is_light)
    set(headers common-headers-light)
    target_compile_options(${target} PRIVATE ${LAKEPACT_LIGHT_FLAGS})
  endif()
  if(TARGET ${headers})
    target_compile_options(${target} PRIVATE -fpch-preprocess)
    # A program would get -fPIE, with which the header does not load.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()
