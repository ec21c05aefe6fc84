find_package(CLI11 CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# The demo game, which the soak test also links.
file(GLOB game_sources CONFIGURE_DEPENDS game/*.cpp)
add_library(orrery_game STATIC ${game_sources})
target_include_directories(orrery_game PUBLIC .)
target_link_libraries(orrery_game PUBLIC orrery::engine)

# The parser, and the subcommands that need no layer above `proxies`.
file(GLOB command_sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_library(orrery_commands OBJECT ${command_sources})
target_include_directories(orrery_commands PUBLIC .)
target_compile_definitions(orrery_commands PUBLIC ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_commands PUBLIC orrery::animation orrery::proxies hwy::hwy TBB::tbb CLI11::CLI11
  nlohmann_json::nlohmann_json)

# The other subcommands are in a second program, which the command executes, so that a small job loads no graphics or
# sound library. It is beside the helper program of orrery::assets, in the build tree too.
file(GLOB engine_command_sources CONFIGURE_DEPENDS engine_commands/*.cpp)
add_executable(orrery_engine_program ${engine_command_sources})
target_link_libraries(orrery_engine_program PRIVATE orrery_commands orrery_game)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBEXECDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE libexec)
cmake_path(SET output_directory NORMALIZE ${CMAKE_CURRENT_BINARY_DIR}/${libexec}/orrery)
set_target_properties(orrery_engine_program PROPERTIES OUTPUT_NAME orrery-engine RUNTIME_OUTPUT_DIRECTORY ${output_directory})

add_executable(orrery launcher/exec_engine.cpp)
target_include_directories(orrery PRIVATE ../src)
target_compile_definitions(orrery PRIVATE ORRERY_ENGINE_PROGRAM="${libexec}/orrery/orrery-engine")
target_link_libraries(orrery PRIVATE orrery_commands)
add_dependencies(orrery orrery_engine_program)

foreach(target IN ITEMS orrery_game orrery_commands orrery_engine_program orrery)
  orrery_configure_target(${target})
  orrery_enable_unity_build(${target})
  # The layers do the work, and CLI11 is slow to optimise.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
target_compile_options(orrery_commands PRIVATE $<$<CONFIG:Debug>:-O0>)
target_compile_options(orrery_engine_program PRIVATE $<$<CONFIG:Debug>:-O0>)
foreach(target IN ITEMS orrery orrery_engine_program)
  # pugixml and yaml-cpp exchange streams. Binding the symbols of shared Draco and Qhull would take a quarter of a small job.
  orrery_link_runtime_statically(${target} pugixml yaml-cpp draco qhullstatic_r deflate)
endforeach()
if(ORRERY_INSTALL)
  install(TARGETS orrery)
  install(TARGETS orrery_engine_program DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/orrery)
endif()
