find_package(assimp CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
include(GoogleTest)

# Builds the sources in `directory` as one test program.
#
#   LINK              the layer under test, and any other libraries
#   BRUTE_FORCE       optimises the test code, which otherwise takes longer to optimise than to run
#   PRIVATE_HEADERS   lets the tests include headers from src/
function(orrery_add_tests directory)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BRUTE_FORCE;PRIVATE_HEADERS" "" LINK)
  set(target ${directory}_tests)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${target} ${sources})
  orrery_configure_target(${target})
  orrery_enable_unity_build(${target})
  # At -O1, GCC gives false warnings about the unwinding of designated initialisers.
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${arg_BRUTE_FORCE}>,-O1,-O0>
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  orrery_use_precompiled_header(${target} tests_${arg_BRUTE_FORCE} HEADERS gmock/gmock.h nlohmann/json.hpp
    LINK GTest::gmock nlohmann_json::nlohmann_json)
  target_include_directories(${target} PRIVATE . $<$<BOOL:${arg_PRIVATE_HEADERS}>:${PROJECT_SOURCE_DIR}/src>)
  target_compile_definitions(${target} PRIVATE ORRERY_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/${directory}")
  target_link_libraries(${target} PRIVATE GTest::gmock_main nlohmann_json::nlohmann_json ${arg_LINK})
  gtest_discover_tests(${target} TEST_PREFIX ${directory}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

orrery_add_tests(core PRIVATE_HEADERS LINK orrery::core)
orrery_add_tests(io PRIVATE_HEADERS LINK orrery::io orrery::geometry)
orrery_add_tests(geometry LINK orrery::geometry)
orrery_add_tests(bounds BRUTE_FORCE LINK orrery::bounds hwy::hwy)
orrery_add_tests(collision BRUTE_FORCE PRIVATE_HEADERS LINK orrery::collision hwy::hwy)
orrery_add_tests(cover BRUTE_FORCE LINK orrery::cover hwy::hwy TBB::tbb)
orrery_add_tests(physics LINK orrery::physics orrery::assets hwy::hwy TBB::tbb)
orrery_add_tests(assets PRIVATE_HEADERS LINK orrery::assets PkgConfig::orrery_libdeflate draco::draco meshoptimizer::meshoptimizer
  PkgConfig::orrery_libwebp)
orrery_add_tests(animation BRUTE_FORCE LINK orrery::animation hwy::hwy)
orrery_add_tests(robot LINK orrery::robot hwy::hwy)
orrery_add_tests(proxies BRUTE_FORCE LINK orrery::proxies assimp::assimp yaml-cpp)
orrery_add_tests(scene PRIVATE_HEADERS LINK orrery::scene TBB::tbb)
orrery_add_tests(render LINK orrery::render PkgConfig::orrery_epoxy)
orrery_add_tests(shaders PRIVATE_HEADERS LINK orrery::render PkgConfig::orrery_epoxy)
add_library(screen_capture OBJECT support/screen.cpp)
orrery_configure_target(screen_capture)
target_include_directories(screen_capture PRIVATE .)
target_link_libraries(screen_capture PUBLIC orrery::assets PkgConfig::orrery_epoxy X11)
orrery_add_tests(window LINK orrery::window screen_capture glfw)
find_file(ORRERY_DEVANAGARI_FONT Lohit-Devanagari.ttf DOC "The font of the shaping tests, from fonts-lohit-deva" REQUIRED
  PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH}
  PATH_SUFFIXES share/fonts/truetype/lohit-devanagari share/fonts/lohit-devanagari share/fonts/TTF fonts)
target_compile_definitions(window_tests PRIVATE ORRERY_DEFAULT_FONT="${ORRERY_DEFAULT_FONT}"
  ORRERY_DEVANAGARI_FONT="${ORRERY_DEVANAGARI_FONT}")
orrery_add_tests(audio LINK orrery::audio PkgConfig::orrery_sndfile)
orrery_add_tests(engine LINK orrery::engine)
orrery_add_tests(dungeon LINK orrery::engine screen_capture)
orrery_add_tests(app LINK orrery::assets)

# A machine need not have any locale installed, so the tests get their own, which has a decimal comma.
set(locale_directory ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locale_directory})
add_custom_command(OUTPUT ${locale_directory}/tr_TR/LC_NUMERIC VERBATIM
  COMMAND localedef --inputfile=tr_TR --charmap=ISO-8859-9 ${locale_directory}/tr_TR)
orrery_add_tests(locale LINK orrery::engine)
target_sources(locale_tests PRIVATE ${locale_directory}/tr_TR/LC_NUMERIC)
target_compile_definitions(locale_tests PRIVATE ORRERY_LOCALE_DIRECTORY="${locale_directory}"
  ORRERY_SAMPLE_DIRECTORY="${PROJECT_SOURCE_DIR}/fuzz/seeds")


# Simulates the MJCF and URDF output in MuJoCo, which `./run test` installs. Without it, the tests are skipped. The
# library is not instrumented, so sanitizer builds omit them.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  orrery_add_tests(mujoco LINK orrery::proxies)
  find_library(ORRERY_MUJOCO_LIBRARY mujoco HINTS ${PROJECT_SOURCE_DIR}/build/mujoco/lib NO_CACHE)
  find_path(ORRERY_MUJOCO_INCLUDE mujoco/mujoco.h HINTS ${PROJECT_SOURCE_DIR}/build/mujoco/include NO_CACHE)
  if(ORRERY_MUJOCO_LIBRARY AND ORRERY_MUJOCO_INCLUDE)
    target_compile_definitions(mujoco_tests PRIVATE ORRERY_HAVE_MUJOCO)
    target_compile_options(mujoco_tests PRIVATE -idirafter${ORRERY_MUJOCO_INCLUDE})
    target_link_libraries(mujoco_tests PRIVATE ${ORRERY_MUJOCO_LIBRARY})
    # The compiler's C++ library must be found before the copy beside MuJoCo, which may be older.
    set_target_properties(mujoco_tests PROPERTIES BUILD_RPATH "${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}")
  endif()
endif()

add_library(broken_egl MODULE support/broken_egl.cpp)
orrery_configure_target(broken_egl)
target_compile_definitions(app_tests PRIVATE ORRERY_COMMAND="$<TARGET_FILE:orrery>"
  ORRERY_BROKEN_EGL="$<TARGET_FILE:broken_egl>")
add_dependencies(app_tests orrery broken_egl)

add_executable(soak soak/soak.cpp)
orrery_configure_target(soak)
target_compile_options(soak PRIVATE -O1)
target_link_libraries(soak PRIVATE orrery_game PkgConfig::orrery_epoxy)
add_test(NAME soak COMMAND soak)

# Runs every image test again, in shards, on a context with nothing beyond OpenGL 4.1. Overriding only the version would
# leave the extensions enabled. The shader cache is separate, so that a shader compiled with them is not reused.
set(gl41_environment "ORRERY_TEST_GL41=1;LIBGL_ALWAYS_SOFTWARE=1;\
MESA_GL_VERSION_OVERRIDE=4.1;MESA_GLSL_VERSION_OVERRIDE=410;MESA_EXTENSION_MAX_YEAR=2010;\
MESA_EXTENSION_OVERRIDE=-GL_ARB_base_instance -GL_ARB_clip_control -GL_ARB_shading_language_420pack \
-GL_ARB_explicit_uniform_location -GL_ARB_shader_storage_buffer_object")
set(gl41_cache MESA_SHADER_CACHE_DIR=string_append:_gl41)
foreach(shard RANGE 3)
  add_test(NAME render.gl41.shard${shard} COMMAND render_tests)
  set_tests_properties(render.gl41.shard${shard} PROPERTIES ENVIRONMENT_MODIFICATION ${gl41_cache}
    ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard};${gl41_environment}")
endforeach()
add_test(NAME app.gl41 COMMAND app_tests --gtest_filter=Render.Mtl*:Render.Gltf*:Render.PointCloud)
set_tests_properties(app.gl41 PROPERTIES ENVIRONMENT_MODIFICATION ${gl41_cache} ENVIRONMENT "${gl41_environment}")

add_test(NAME package.layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/layers.sh ${PROJECT_SOURCE_DIR})
add_test(NAME docs.getting_started WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND bash tests/package/excerpts.sh docs/getting-started.md examples/first.cpp examples/push.cpp)
add_test(NAME docs.making_a_game WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND bash tests/package/excerpts.sh docs/making-a-game.md examples/dungeon.cpp)

if(ORRERY_INSTALL)
  foreach(method IN ITEMS installed fetched deb)
    add_test(NAME package.${method}
      COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${method} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(package.${method} PROPERTIES RESOURCE_LOCK install SKIP_RETURN_CODE 77)
  endforeach()
endif()
