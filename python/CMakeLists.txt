find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
# From the environment, which pip's isolated interpreter cannot import from.
find_package(nanobind CONFIG REQUIRED PATH_SUFFIXES ${site}/nanobind/cmake)

# <build>/python holds the package: the module, and links to the Python sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lakepact)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
nanobind_add_module(lakepact-python NB_STATIC NB_DOMAIN lakepact NB_SUPPRESS_WARNINGS ${sources})
lakepact_link(lakepact-python PRIVATE front/tables run/cluster)
lakepact_group_sources(lakepact-python ${sources})
target_compile_definitions(lakepact-python PRIVATE LAKEPACT_VERSION="${PROJECT_VERSION}")
target_link_options(lakepact-python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(
  lakepact-python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                             BUILD_RPATH ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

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
