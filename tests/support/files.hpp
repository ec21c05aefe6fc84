#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace orrery::test {

/// A uniquely named directory that is deleted, with its contents, on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = testing::TempDir() + "orrery-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create the directory " + name);
    path_ = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Writes `bytes` to the file `name` in this directory, and returns its path.
  std::filesystem::path write_file(const std::string& name, const std::string& bytes) {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// Returns the contents of `file`, or an empty string if it cannot be read.
inline std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

/// Replaces every occurrence of `from` in `text` with `to`. Fails the current test if there is none.
inline std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (std::size_t position = 0; (position = text.find(from, position)) != std::string::npos;
       position += to.size()) {
    text.replace(position, from.size(), to);
  }
  return text;
}

/// Serialises `values` with the given byte `order`.
template <class T>
std::string to_bytes(const std::vector<T>& values, std::endian order = std::endian::little) {
  std::string bytes;
  for (const T value : values) {
    auto value_bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order != std::endian::native) std::ranges::reverse(value_bytes);
    bytes.append(value_bytes.data(), value_bytes.size());
  }
  return bytes;
}

}  // namespace orrery::test
