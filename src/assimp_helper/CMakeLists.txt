# The helper program of orrery::assets. Its directory in the build tree mirrors the installed one, so the project's own
# programs find it by the same relative path in both.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBEXECDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE libexec)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/assets/assimp/helper_client.cpp TARGET_DIRECTORY orrery_assets
  PROPERTY COMPILE_DEFINITIONS ORRERY_HELPER_DIRECTORY="${libexec}/orrery")
cmake_path(SET output_directory NORMALIZE ${PROJECT_BINARY_DIR}/bin/${libexec}/orrery)

orrery_find(assimp)
if(NOT assimp_FOUND)
  if(ORRERY_APP)
    message(SEND_ERROR "The helper program of orrery::assets needs the library assimp, which is missing")
  endif()
  message(STATUS "orrery-assimp is skipped, so COLLADA materials cannot be read: the library assimp is missing")
  return()
endif()

add_executable(orrery_assimp main.cpp)
orrery_configure_target(orrery_assimp)
orrery_link_runtime_statically(orrery_assimp)
set_target_properties(orrery_assimp PROPERTIES OUTPUT_NAME orrery-assimp RUNTIME_OUTPUT_DIRECTORY ${output_directory})
target_include_directories(orrery_assimp PRIVATE ..)
target_link_libraries(orrery_assimp PRIVATE orrery::core assimp::assimp)
add_dependencies(orrery_assets orrery_assimp)

if(ORRERY_INSTALL)
  install(TARGETS orrery_assimp DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/orrery)
else()
  set_target_properties(orrery_assimp PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  orrery_link_helper_path(orrery_assets $<TARGET_FILE:orrery_assimp>)
endif()
