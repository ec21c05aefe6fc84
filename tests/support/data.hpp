// Third-party models for tests and benchmarks, in the directory that the environment variable ORRERY_DATA
// names.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace orrery::test {

/// Returns an empty path if ORRERY_DATA is not set.
inline std::filesystem::path get_data_directory() {
  const char* directory = std::getenv("ORRERY_DATA");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return directory == nullptr ? "" : directory;
}

/// Returns the data directory's models in sorted order, or none if ORRERY_DATA is not set.
/// Throws if it is set and has no models, so that a loop over them cannot pass without running.
inline std::vector<std::filesystem::path> list_data_models() {
  const std::set<std::filesystem::path> extensions{".obj", ".stl", ".STL", ".ply", ".off", ".gltf", ".glb"};
  std::vector<std::filesystem::path> files;
  if (get_data_directory().empty()) return files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(get_data_directory())) {
    if (extensions.contains(entry.path().extension())) files.push_back(entry.path());
  }
  if (files.empty())
    throw std::runtime_error("ORRERY_DATA contains no models: " + get_data_directory().string());
  std::ranges::sort(files);
  return files;
}

}  // namespace orrery::test
