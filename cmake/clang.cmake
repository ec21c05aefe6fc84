# Toolchain file for the sanitize and fuzz presets: Clang 22 with g++'s standard library. Without the flag, Clang would
# use the library of whichever GCC is under /usr.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_directory)
set(CMAKE_CXX_COMPILER clang++-22 --gcc-install-dir=${gcc_directory})
set(CMAKE_LINKER_TYPE LLD)  # GNU ld takes seconds for each instrumented program.
