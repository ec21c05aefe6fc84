# The Python package. The build tree has the layout of the installed package, so PYTHONPATH=<this binary directory>
# imports it.
if(NOT Python_EXECUTABLE AND EXISTS ${ORRERY_PYTHON_ENVIRONMENT}/bin/python)
  set(Python_EXECUTABLE ${ORRERY_PYTHON_ENVIRONMENT}/bin/python)
endif()
# The bindings use NumPy's C API, so NumPy 2 is also a build requirement. Only its headers are needed.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

set(ORRERY_PYTHON_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)
set(package_directory ${CMAKE_CURRENT_BINARY_DIR}/orrery)

file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS src/*.cpp)
block()
  # These settings are for nanobind's own library, which the call also defines.
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_UNITY_BUILD ${ORRERY_UNITY})
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  nanobind_add_module(orrery_python STABLE_ABI NB_STATIC NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN orrery
    ${binding_sources} ${CMAKE_CURRENT_SOURCE_DIR}/helper_path.cpp)
endblock()
orrery_configure_target(orrery_python)
orrery_enable_unity_build(orrery_python)
set_target_properties(orrery_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_directory}
  COMPILE_WARNING_AS_ERROR "${CMAKE_COMPILE_WARNING_AS_ERROR}")
target_include_directories(orrery_python PRIVATE src ../src)
target_include_directories(orrery_python SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_compile_definitions(orrery_python PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
target_compile_options(orrery_python PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(orrery_python PRIVATE orrery::proxies orrery::physics orrery::animation orrery::scene
  orrery::render TBB::tbb)
# Debian's libyaml-cpp.a is not position-independent. Its shared library is safe, because no layer passes it a stream.
orrery_link_runtime_statically(orrery_python pugixml)
if(LINUX)
  # Otherwise, instantiations of the C++ library's templates would be exported, and bound to another module's copies.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
  target_link_options(orrery_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
endif()

nanobind_add_stub(orrery_python_stub MODULE orrery._core OUTPUT ${package_directory}/_core.pyi
  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS orrery_python)

file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py orrery/*.py orrery/py.typed)
file(GLOB previous_links ${package_directory}/*.py)
file(REMOVE ${package_directory}/py.typed ${previous_links})
file(MAKE_DIRECTORY ${package_directory}/bin)
foreach(file IN LISTS package_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/app/orrery ${package_directory}/bin/orrery SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libexec ${package_directory}/libexec SYMBOLIC)
add_custom_target(orrery_python_package)
add_dependencies(orrery_python_package orrery_python_stub orrery)

# scikit-build-core adds the Python sources itself.
if(SKBUILD)
  install(TARGETS orrery_python DESTINATION orrery)
  install(FILES ${package_directory}/_core.pyi DESTINATION orrery)
  install(TARGETS orrery DESTINATION orrery/bin)
  install(TARGETS orrery_engine_program orrery_assimp DESTINATION orrery/libexec/orrery)
endif()
