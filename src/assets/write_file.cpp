#include <orrery/assets/write_file.hpp>

#include "io/atomic_write.hpp"

#include <vector>

namespace orrery {

void write_file(const std::filesystem::path& file, std::string_view bytes) {
  detail::write_file_atomically(file, bytes);
}

void write_files(std::span<const OutputFile> files) {
  if (files.size() == 1) return write_file(files[0].path, files[0].bytes);
  std::vector<std::pair<std::filesystem::path, std::string_view>> file_views;
  for (const auto& [path, bytes] : files) file_views.emplace_back(path, bytes);
  detail::write_files_atomically(file_views);
}

}  // namespace orrery
