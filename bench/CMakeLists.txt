find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

option(ORRERY_OPTIMIZE_BENCHMARKS "Optimise the benchmarks and peers; OFF only checks that they compile and link" ON)
if(NOT ORRERY_OPTIMIZE_BENCHMARKS)
  add_compile_options(-O0)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(orrery_bench ${sources})
orrery_configure_target(orrery_bench)
# The peer adapters have their own compiler flags. They are added after this call, and so compile separately.
orrery_enable_unity_build(orrery_bench)
# The files suite runs the orrery command.
target_compile_definitions(orrery_bench PRIVATE ORRERY_COMMAND="$<TARGET_FILE:orrery>")
add_dependencies(orrery_bench orrery)
target_include_directories(orrery_bench PRIVATE . ../src ../tests)
target_link_libraries(orrery_bench PRIVATE orrery::engine hwy::hwy CLI11::CLI11 nlohmann_json::nlohmann_json
  PkgConfig::orrery_libdeflate TBB::tbb)

# Defines ORRERY_HAVE_<NAME> as 1 or 0, according to `found`. If `found` is true, compiles peers/<name>.cpp, with
# AVX2 on x86-64, and links the libraries in the remaining arguments.
function(orrery_add_peer name found)
  string(TOUPPER ${name} upper_name)
  target_compile_definitions(orrery_bench PRIVATE ORRERY_HAVE_${upper_name}=$<BOOL:${found}>)
  if(found)
    target_sources(orrery_bench PRIVATE peers/${name}.cpp)
    target_link_libraries(orrery_bench PRIVATE ${ARGN})
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
      set_source_files_properties(peers/${name}.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64-v3)
    endif()
  endif()
endfunction()

# Only CGAL's headers are needed. Its CMake target adds -frounding-math, which would slow CGAL down.
find_path(CGAL_HEADERS CGAL/Min_sphere_of_spheres_d.h)
orrery_add_peer(cgal "${CGAL_HEADERS}")

# `./run bench` installs the conda-forge packages of meshoptimizer, Embree, Jolt and CoACD in this directory.
set(conda_prefix ${PROJECT_SOURCE_DIR}/build/peers)

find_library(PEER_MESHOPTIMIZER meshoptimizer PATHS ${conda_prefix}/lib NO_DEFAULT_PATH)
orrery_add_peer(meshoptimizer "${PEER_MESHOPTIMIZER}" ${CMAKE_DL_LIBS})
set_property(SOURCE peers/meshoptimizer.cpp PROPERTY COMPILE_DEFINITIONS
  ORRERY_MESHOPTIMIZER_LIBRARY="${PEER_MESHOPTIMIZER}"
  ORRERY_MESHOPTIMIZER_HEADER="${conda_prefix}/include/meshoptimizer.h")

find_library(PEER_COACD _coacd PATHS ${conda_prefix}/lib NO_DEFAULT_PATH)
orrery_add_peer(coacd "${PEER_COACD}" ${PEER_COACD})
if(PEER_COACD)
  set_property(SOURCE peers/coacd.cpp APPEND PROPERTY COMPILE_OPTIONS -isystem${conda_prefix}/include)
  # CoACD needs the newer oneTBB beside it, which replaces the system's at run time.
  target_link_options(orrery_bench PRIVATE LINKER:--allow-shlib-undefined)
endif()

find_package(fcl CONFIG QUIET)
orrery_add_peer(fcl "${fcl_FOUND}" fcl)
# FCL's headers include the deprecated <ciso646>, and copy partly initialised contacts.
set_property(SOURCE peers/fcl.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-cpp -Wno-maybe-uninitialized)

find_library(PEER_EMBREE embree4 PATHS ${conda_prefix}/lib NO_DEFAULT_PATH)
orrery_add_peer(embree "${PEER_EMBREE}" ${PEER_EMBREE})
if(PEER_EMBREE)
  set_property(SOURCE peers/embree.cpp APPEND PROPERTY COMPILE_OPTIONS -isystem${conda_prefix}/include)
  target_link_options(orrery_bench PRIVATE LINKER:--allow-shlib-undefined)  # As for CoACD.
endif()

orrery_add_peer(baseline TRUE PkgConfig::orrery_epoxy)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # Orrery's culler dispatches to the CPU's widest vectors, so the baseline is compiled for them too.
  set_source_files_properties(peers/baseline.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-mprefer-vector-width=512")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(OGRE QUIET IMPORTED_TARGET OGRE gl)
orrery_add_peer(ogre "${OGRE_FOUND}" PkgConfig::OGRE)
if(OGRE_FOUND)
  target_sources(orrery_bench PRIVATE peers/ogre_crowd.cpp)
  pkg_get_variable(ogre_plugin_directory OGRE plugindir)
  set_source_files_properties(peers/ogre.cpp peers/ogre_crowd.cpp PROPERTIES COMPILE_DEFINITIONS
    ORRERY_OGRE_PLUGIN="${ogre_plugin_directory}/RenderSystem_GL3Plus")
endif()

find_library(PEER_JOLT Jolt PATHS ${conda_prefix}/lib NO_DEFAULT_PATH)
orrery_add_peer(jolt "${PEER_JOLT}" ${PEER_JOLT})
if(PEER_JOLT)
  # These flags must match the package's, which is Jolt's cross-platform deterministic build.
  set_property(SOURCE peers/jolt.cpp APPEND PROPERTY COMPILE_OPTIONS -isystem${conda_prefix}/include -mno-fma
    -ffp-contract=off -fno-rtti -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM)
  get_source_file_property(jolt_options peers/jolt.cpp COMPILE_OPTIONS)
  set_source_files_properties(peers/jolt_sweep.cpp PROPERTIES COMPILE_OPTIONS "${jolt_options}")
  target_sources(orrery_bench PRIVATE peers/jolt_sweep.cpp)
endif()

# Box3D has no package, so only a copy that is already installed is used. CMAKE_PREFIX_PATH locates it.
find_package(box3d CONFIG QUIET)
orrery_add_peer(box3d "${box3d_FOUND}" box3d::box3d)

# Pinocchio and coal have a prefix of their own, and their adapter is a module: see peers/robot_peers.hpp. It has the
# packages' compiler flags, on which the alignment of Eigen's types depends.
set(robot_prefix ${PROJECT_SOURCE_DIR}/build/robot_peers)
target_compile_definitions(orrery_bench PRIVATE ORRERY_EXAMPLE_ROBOTS="${robot_prefix}/share/example-robot-data/robots")
if(EXISTS ${robot_prefix}/lib/libpinocchio_collision.so)
  add_library(pinocchio_peer MODULE peers/pinocchio.cpp)
  orrery_configure_target(pinocchio_peer)
  target_include_directories(pinocchio_peer PRIVATE . ../include)
  target_include_directories(pinocchio_peer SYSTEM PRIVATE ${robot_prefix}/include ${robot_prefix}/include/eigen3
    ${robot_prefix}/include/urdfdom_headers)
  target_compile_definitions(pinocchio_peer PRIVATE PINOCCHIO_ENABLE_TEMPLATE_INSTANTIATION PINOCCHIO_WITH_HPP_FCL
    PINOCCHIO_WITH_URDFDOM BOOST_MPL_LIMIT_LIST_SIZE=30 BOOST_MPL_LIMIT_VECTOR_SIZE=30 COAL_DISABLE_HPP_FCL_WARNINGS
    COAL_BACKWARD_COMPATIBILITY_WITH_HPP_FCL)
  target_link_directories(pinocchio_peer PRIVATE ${robot_prefix}/lib)
  target_link_libraries(pinocchio_peer PRIVATE pinocchio_default pinocchio_parsers pinocchio_collision coal)
  target_compile_definitions(orrery_bench PRIVATE ORRERY_PINOCCHIO_MODULE="$<TARGET_FILE:pinocchio_peer>")
  target_link_libraries(orrery_bench PRIVATE ${CMAKE_DL_LIBS})
  # Otherwise the program has its own copy of std::cerr, and the one that the module binds to is never initialised.
  target_compile_options(orrery_bench PRIVATE -fPIC)
  add_dependencies(orrery_bench pinocchio_peer)
endif()

# The C++ side of the Python suite, which loads it.
add_library(python_baseline MODULE python/native.cpp)
orrery_configure_target(python_baseline)
target_include_directories(python_baseline PRIVATE . ../src)
target_link_libraries(python_baseline PRIVATE orrery::proxies)
add_dependencies(orrery_bench python_baseline)
