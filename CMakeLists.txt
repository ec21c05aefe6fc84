cmake_minimum_required(VERSION 4.4)
project(orrery VERSION 0.1.0 DESCRIPTION "A compact 3D engine built on bounding spheres" LANGUAGES CXX)

option(ORRERY_APP "Build the orrery command, and require every layer's libraries" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_UNITY "Compile each directory as one translation unit: a faster clean build, a slower incremental one" ON)
option(ORRERY_PRECOMPILE "Precompile the library headers: a faster build, which can hide a missing #include" OFF)
option(ORRERY_TESTS "Build the tests and examples" OFF)
option(ORRERY_BENCHMARKS "Build the benchmarks" OFF)
option(ORRERY_FUZZERS "Build the fuzz targets; needs the flags of the fuzz preset" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Orrery needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

include(GNUInstallDirs)
include(cmake/layers.cmake)
include(cmake/helper_path.cmake)

orrery_add_layer(core SYSTEM_HEADERS sys/mman)
orrery_add_layer(io USES core PRIVATE ${CMAKE_DL_LIBS}
  SYSTEM_HEADERS dlfcn fcntl iconv link poll spawn sys/mman sys/socket sys/stat sys/wait unistd)
orrery_add_layer(geometry USES core PACKAGES glm PUBLIC glm::glm)
orrery_add_layer(bounds USES geometry PACKAGES hwy PRIVATE hwy::hwy)
orrery_add_layer(collision USES bounds PACKAGES hwy Qhull PRIVATE hwy::hwy Qhull::qhull_r)
# SLP vectorisation of scalar doubles causes store-forwarding stalls, which dominate short queries.
set_source_files_properties(src/collision/query/ray_traversal.cpp src/collision/query/ray_batch.cpp
  src/collision/query/pair_queries.cpp src/collision/convex/gjk.cpp src/scene/sprites/sprite_list.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-tree-slp-vectorize>)
orrery_add_layer(cover USES collision PACKAGES hwy TBB PRIVATE hwy::hwy TBB::tbb)
orrery_add_layer(physics USES cover PACKAGES hwy TBB PRIVATE hwy::hwy TBB::tbb)
if(TARGET orrery_physics)
  target_compile_options(orrery_physics PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-tree-slp-vectorize>)
  # A pointer check on every vector load makes these unrolled kernels take minutes to compile. AddressSanitizer remains.
  set_source_files_properties(src/physics/solver/contact_solver.cpp src/physics/solver/joint_solver.cpp PROPERTIES
    COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=alignment$<COMMA>null$<COMMA>pointer-overflow$<COMMA>object-size>")
endif()
orrery_add_layer(assets USES geometry io PACKAGES pugixml libdeflate meshoptimizer draco libwebp TBB
  PRIVATE pugixml PkgConfig::orrery_libdeflate meshoptimizer::meshoptimizer draco::draco PkgConfig::orrery_libwebp
    TBB::tbb
  HEADERS nlohmann_json stb libxxhash
  SYSTEM_HEADERS sys/wait)
if(TARGET orrery_assets)
  add_subdirectory(src/assimp_helper)
endif()
orrery_add_layer(animation USES assets bounds PACKAGES hwy PRIVATE hwy::hwy)
orrery_add_layer(robot USES assets cover PACKAGES pugixml hwy TBB PRIVATE pugixml hwy::hwy TBB::tbb)
orrery_add_layer(proxies USES robot PACKAGES yaml-cpp TBB PRIVATE yaml-cpp TBB::tbb HEADERS nlohmann_json)

orrery_add_layer(scene USES animation collision PACKAGES hwy TBB PRIVATE hwy::hwy TBB::tbb)
orrery_add_layer(render USES scene PACKAGES epoxy PRIVATE PkgConfig::orrery_epoxy ${CMAKE_DL_LIBS} SYSTEM_HEADERS dlfcn)
orrery_add_layer(window USES render PACKAGES glfw3 PRIVATE glfw HEADERS stb dejavu)
if(TARGET orrery_window)
  target_compile_definitions(orrery_window PRIVATE ORRERY_DEFAULT_FONT="${ORRERY_DEFAULT_FONT}")
endif()
orrery_add_layer(audio USES geometry io PACKAGES sndfile PRIVATE PkgConfig::orrery_sndfile ${CMAKE_DL_LIBS} HEADERS openal
  SYSTEM_HEADERS dlfcn fcntl unistd)
orrery_add_layer(engine USES window physics proxies audio PACKAGES tomlplusplus PRIVATE tomlplusplus::tomlplusplus)
if(TARGET orrery_engine)
  target_compile_definitions(orrery_engine PRIVATE TOML_HEADER_ONLY=0 TOML_SHARED_LIB=1)
endif()

if(ORRERY_APP)
  add_subdirectory(app)
endif()
if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(ORRERY_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(ORRERY_FUZZERS OR ORRERY_BENCHMARKS)
  add_subdirectory(fuzz)
endif()
if(ORRERY_INSTALL)
  include(cmake/package.cmake)
endif()
