// Declarations that the fuzz targets and libFuzzer's entry points share.
#pragma once

#include <orrery/core/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <string_view>

namespace orrery::fuzz {

/// A function that accepts arbitrary bytes, and may reject them by throwing Error. Any other exception, a
/// sanitizer report or a violated invariant is a failure.
using FuzzTarget = void (*)(std::string_view input);

/// Maps names to targets. A target's name is also the extension of its seed files.
using FuzzTargetMap = std::map<std::string, FuzzTarget>;

/// Maps file names to contents.
using SeedFileMap = std::map<std::string, std::string>;

/// Returns the targets that read file formats.
FuzzTargetMap get_file_targets();

/// Returns the targets that call the bounds, collision, cover and physics APIs.
FuzzTargetMap get_geometry_targets();

/// Returns the targets for glTF's structure and its compressed data.
FuzzTargetMap get_gltf_targets();

/// Adds the seeds of `get_gltf_targets` to `files`.
void add_gltf_target_seeds(SeedFileMap& files);

/// Returns the files in fuzz/seeds/, and generated binary seeds. Some refer to others by file name.
SeedFileMap make_seed_files();

/// Returns `text` with one random token replaced, or one line deleted or duplicated. Unlike most byte-level
/// mutations, these often preserve the syntax, and so exercise the code that follows the parser.
std::string mutate_text(std::string text, std::minstd_rand& random);

/// Returns the only directory whose files a target can read.
const std::filesystem::path& get_scratch_directory();

/// Writes `contents` to `file_name` in the scratch directory, and returns the file's path.
std::filesystem::path write_scratch_file(const std::string& file_name, std::string_view contents);

/// Unless `condition` is true, prints `description` of the invariant and aborts.
inline void check_invariant(bool condition, std::string_view description) {
  if (condition) return;
  std::cerr << "invariant violated: " << description << '\n';
  std::abort();
}

/// Calls `function` and returns its result. Aborts if it throws Error, so use it where the input is known to
/// be valid.
template <class Function>
auto check_no_throw(const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    std::cerr << "unexpected error: " << error.what() << '\n';
    std::abort();
  }
}

}  // namespace orrery::fuzz
