#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace orrery::detail {

/// A read-only memory map of a regular file. Pages load on first access, so rejecting a huge malformed file
/// reads only its first pages. Copies share the mapping.
class MappedFile {
 public:
  /// Maps `path`. Throws Error if it is not a regular file, or with the system's message if a call fails.
  explicit MappedFile(const std::filesystem::path& path);

  [[nodiscard]] std::string_view bytes() const { return {data_.get(), size_}; }

 private:
  std::shared_ptr<char> data_;
  std::size_t size_ = 0;
};

}  // namespace orrery::detail
