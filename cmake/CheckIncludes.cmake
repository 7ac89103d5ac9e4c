# Run as a script. Fails if one of the FILES of LAYER includes a header of ours whose folder is not
# among VISIBLE. Every layer may include the public headers in include/lakepact.

cmake_minimum_required(VERSION 3.28)

foreach(file IN LISTS FILES)
  file(STRINGS ${file} lines REGEX "^#include \"")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"([^\"]+)\".*" "\\1" header "${line}")
    cmake_path(GET header PARENT_PATH folder)
    if(NOT folder IN_LIST VISIBLE AND NOT header MATCHES "^lakepact/")
      message(SEND_ERROR
              "${file} includes ${header}, but src/CMakeLists.txt does not let ${LAYER} use it.")
    endif()
  endforeach()
endforeach()
