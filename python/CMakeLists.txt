find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
# From the environment, which pip's isolated interpreter cannot import from.
find_package(nanobind CONFIG REQUIRED PATH_SUFFIXES ${site}/nanobind/cmake)

# <build>/python holds the package: the module, and links to the Python sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lakepact)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
function(lakepact_python_module target folder)
  lakepact_link(${target} PRIVATE front/tables run/cluster run/follow)
  lakepact_group_sources(${target} ${sources})
  target_compile_definitions(${target} PRIVATE LAKEPACT_VERSION="${PROJECT_VERSION}")
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${folder}
                                             BUILD_RPATH ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

# It keeps to the stable ABI, so the wheel for 3.12 and later holds the module that the tests use.
# Only that wheel names it so: any other installation belongs to this one Python.
nanobind_add_module(lakepact-python STABLE_ABI NB_STATIC NB_DOMAIN lakepact NB_SUPPRESS_WARNINGS
                    ${sources})
lakepact_python_module(lakepact-python ${package})
set_target_properties(lakepact-python PROPERTIES SUFFIX ${NB_SUFFIX})

# nanobind has no stable ABI before 3.12, so `make wheel` compiles the module again for 3.11.
set(LAKEPACT_PYTHON311_HEADERS "" CACHE PATH "The folder with Python.h of Python 3.11")
if(LAKEPACT_PYTHON311_HEADERS)
  block()
    set(Python_INCLUDE_DIRS ${LAKEPACT_PYTHON311_HEADERS})
    nanobind_add_module(lakepact-python311 NB_STATIC NB_DOMAIN lakepact NB_SUPPRESS_WARNINGS
                        ${sources})
  endblock()
  lakepact_python_module(lakepact-python311 ${PROJECT_BINARY_DIR}/bundle)
  set_target_properties(lakepact-python311 PROPERTIES SUFFIX .cpython-311-x86_64-linux-gnu.so
                                                      EXCLUDE_FROM_ALL ON)
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lakepact lakepact/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/lakepact/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

# The build folder is a virtual environment, so bin/python and its subprocesses find the package.
file(REAL_PATH ${Python_EXECUTABLE} interpreter)
cmake_path(GET interpreter PARENT_PATH home)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${interpreter} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/python SYMBOLIC)
file(WRITE ${PROJECT_BINARY_DIR}/pyvenv.cfg "home = ${home}\ninclude-system-site-packages = true\n")
file(WRITE ${PROJECT_BINARY_DIR}/${site}/lakepact.pth "${CMAKE_CURRENT_BINARY_DIR}\n")
configure_file(lakepact-runtime.pth ${PROJECT_BINARY_DIR}/${site}/lakepact-runtime.pth COPYONLY)
