#pragma once

#include "render/shader_sources.hpp"
#include "support/files.hpp"

namespace orrery::test {

/// Compiles and links both stages of `source` with glslangValidator, the Khronos reference compiler. A
/// failure, including a missing glslangValidator, carries the command's output.
inline testing::AssertionResult validate_with_glslang(const detail::render::ProgramSource& source) {
  TemporaryDirectory directory;
  directory.write_file("program.vert", source.vertex);
  directory.write_file("program.frag", source.fragment);
  const std::string command =
      "cd '" + directory.path().string() + "' && glslangValidator -l program.vert program.frag > log 2>&1";
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
  if (status == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "glslangValidator (Debian package glslang-tools) failed with wait status " << status << ":\n"
         << read_file(directory.path() / "log");
}

}  // namespace orrery::test
