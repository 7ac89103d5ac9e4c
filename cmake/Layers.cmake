# Links `target` to each dependency, which is an earlier layer's folder or a CMake target.
function(lakepact_link target scope)
  foreach(dependency IN LISTS ARGN)
    string(REPLACE "/" "_" layer "lakepact_${dependency}")
    if(TARGET ${layer})
      set(dependency ${layer})
    elseif(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/src/${dependency})
      message(FATAL_ERROR "${target} uses ${dependency}, which is not a layer declared before it.")
    endif()
    target_link_libraries(${target} ${scope} ${dependency})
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

# Gives `target` the sources in its folders, and a build step that fails if one of them includes a
# header from outside those folders, its dependencies and their dependencies.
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
  add_dependencies(${target} ${target}-includes)

  list(FILTER files INCLUDE REGEX "\\.cc$")
  target_sources(${target} PRIVATE ${files})
  lakepact_compile_together(${target} ${files})
  lakepact_link(${target} PUBLIC ${layer_UNPARSED_ARGUMENTS} ${layer_HIDES})
endfunction()

# lakepact_layer(<folder> [<dependency>...] [HIDES <dependency>...] [FOLDERS <folder>...]) makes the
# static library lakepact_<folder> from the sources directly in src/<folder> and in the further
# folders. The layer's users may include its dependencies too, but not those that it hides.
function(lakepact_layer folder)
  string(REPLACE "/" "_" name "lakepact_${folder}")
  add_library(${name} STATIC)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  lakepact_own(${name} ${folder} ${ARGN})
endfunction()

# lakepact_program(<name> <folder> [<dependency>...]) makes an executable in the same way.
function(lakepact_program name folder)
  add_executable(${name})
  lakepact_own(${name} ${folder} ${ARGN})
endfunction()
