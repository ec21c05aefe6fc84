# A build with ORRERY_BENCHMARKS also defines this object library. That gives clang-tidy the compile commands of
# these sources without requiring Clang's libFuzzer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_fuzz_targets OBJECT ${sources})
orrery_configure_target(orrery_fuzz_targets)
orrery_enable_unity_build(orrery_fuzz_targets)
target_compile_definitions(orrery_fuzz_targets PRIVATE ORRERY_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_include_directories(orrery_fuzz_targets PRIVATE ../src ../tests)
target_link_libraries(orrery_fuzz_targets PUBLIC PkgConfig::orrery_libdeflate)
target_include_directories(orrery_fuzz_targets SYSTEM PRIVATE ${orrery_stb_INCLUDE_DIRS})
target_link_libraries(orrery_fuzz_targets PUBLIC orrery::engine orrery::proxies)
# The tests' encoders generate the compressed seeds.
target_include_directories(orrery_fuzz_targets PRIVATE ../tests)
target_link_libraries(orrery_fuzz_targets PUBLIC draco::draco meshoptimizer::meshoptimizer PkgConfig::orrery_libwebp)

if(ORRERY_FUZZERS)
  add_executable(orrery_fuzz)
  target_link_libraries(orrery_fuzz PRIVATE orrery_fuzz_targets)
  # scratch_directory.cpp defines the wrappers of open() and mmap().
  target_link_options(orrery_fuzz PRIVATE -fsanitize=fuzzer LINKER:--wrap=open,--wrap=mmap)
endif()
