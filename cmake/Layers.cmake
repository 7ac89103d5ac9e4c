# Links `target` to each dependency, which is an earlier layer's folder or a CMake target.
function(lakepact_link target scope)
  foreach(dependency IN LISTS ARGN)
    string(REPLACE "/" "_" layer "lakepact_${dependency}")
    if(TARGET ${layer})
      get_target_property(dependency ${layer} INTERFACE_LINK_LIBRARIES)
    elseif(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/src/${dependency})
      message(FATAL_ERROR "${target} uses ${dependency}, which is not a layer declared before it.")
    endif()
    if(NOT dependency STREQUAL target)
      target_link_libraries(${target} ${scope} ${dependency})
    endif()
  endforeach()
endfunction()

# Adds to the list `folders` what the users of each dependency may include.
function(lakepact_add_visible folders)
  foreach(dependency IN LISTS ARGN)
    string(REPLACE "/" "_" layer "lakepact_${dependency}")
    if(TARGET ${layer})
      get_target_property(more ${layer} LAKEPACT_VISIBLE_FOLDERS)
      list(APPEND ${folders} ${more})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES ${folders})
  set(${folders} ${${folders}} PARENT_SCOPE)
endfunction()

# Sets `files` to the sources in the layer's folders. Gives `target` a build step that fails if one of
# them includes a header from outside those folders, its dependencies and their dependencies.
function(lakepact_own target folder)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "HIDES;FOLDERS")
  set(visible ${folder} ${layer_FOLDERS})
  list(TRANSFORM visible REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM visible REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.h" OUTPUT_VARIABLE headers)
  file(GLOB files CONFIGURE_DEPENDS ${sources} ${headers})

  lakepact_add_visible(visible ${layer_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES LAKEPACT_VISIBLE_FOLDERS "${visible}")
  lakepact_add_visible(visible ${layer_HIDES})

  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
  set(check ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DLAYER=${folder} "-DVISIBLE=${visible}" "-DFILES=${files}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${check}
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)
  add_custom_target(${target}-includes DEPENDS ${stamp})

  list(FILTER files INCLUDE REGEX "\\.cc$")
  set(files ${files} PARENT_SCOPE)
  set(dependencies ${layer_UNPARSED_ARGUMENTS} ${layer_HIDES} PARENT_SCOPE)
endfunction()

function(lakepact_compile_library library)
  get_target_property(files ${library} SOURCES)
  lakepact_compile_together(${library} ${files})
endfunction()

function(lakepact_add_library library)
  add_library(${library} STATIC)
  set_target_properties(${library} PROPERTIES LAKEPACT_LIGHT "${LAKEPACT_LIBRARY_LIGHT}")
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL lakepact_compile_library ${library})")
endfunction()

# lakepact_library(<name> [LIGHT]) compiles the layers that follow into one static library. Each group
# of files has a fixed cost of several seconds, so small layers share their groups. LIGHT optimises
# them less: see Unity.cmake.
macro(lakepact_library name)
  cmake_parse_arguments(LAKEPACT_LIBRARY LIGHT "" "" ${ARGN})
  set(LAKEPACT_LIBRARY lakepact-layers-${name})
endmacro()

# lakepact_layer(<folder> [<dependency>...] [HIDES <dependency>...] [FOLDERS <folder>...]) makes the
# target lakepact_<folder> from the sources directly in src/<folder> and in the further folders. The
# layer's users may include its dependencies too, but not those that it hides.
function(lakepact_layer folder)
  string(REPLACE "/" "_" name "lakepact_${folder}")
  set(library ${LAKEPACT_LIBRARY})
  if(NOT LAKEPACT_JOIN_LAYERS)
    set(library ${name}-alone)
  endif()
  if(NOT TARGET ${library})
    lakepact_add_library(${library})
  endif()
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${library})
  lakepact_own(${name} ${folder} ${ARGN})
  add_dependencies(${library} ${name}-includes)
  target_sources(${library} PRIVATE ${files})
  lakepact_link(${library} PUBLIC ${dependencies})
  set(LAKEPACT_LAST_LIBRARY ${library} PARENT_SCOPE)
endfunction()

# lakepact_program(<name> <folder> [<dependency>...]) makes an executable in the same way, and as
# lightly as the library before it.
function(lakepact_program name folder)
  add_executable(${name})
  set_target_properties(${name} PROPERTIES LAKEPACT_LIGHT "${LAKEPACT_LIBRARY_LIGHT}")
  lakepact_own(${name} ${folder} ${ARGN})
  add_dependencies(${name} ${name}-includes)
  target_sources(${name} PRIVATE ${files})
  lakepact_compile_together(${name} ${files})
  lakepact_link(${name} PUBLIC ${dependencies})
endfunction()
