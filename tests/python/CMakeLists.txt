set(python ${ORRERY_PYTHON_EXECUTABLE})
set(import_directory ${PROJECT_BINARY_DIR}/python)

# Adds the test python.<name>, which runs the module and arguments that follow. pyproject.toml configures these tools.
function(orrery_add_python_test name)
  add_test(NAME python.${name} COMMAND ${python} -m ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

orrery_add_python_test(pytest pytest)
set_tests_properties(python.pytest PROPERTIES ENVIRONMENT PYTHONPATH=${import_directory})
orrery_add_python_test(ruff_check ruff check)
orrery_add_python_test(ruff_format ruff format --check)
orrery_add_python_test(mypy mypy ${import_directory}/orrery ${import_directory}/_orrery_command.py)

# pip reuses this build's object files, so their settings must be those of pyproject.toml.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND ORRERY_UNITY)
  foreach(method IN ITEMS wheel git)
    add_test(NAME python.install_${method}
      COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${method} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${python})
    set_tests_properties(python.install_${method} PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
  endforeach()
endif()
