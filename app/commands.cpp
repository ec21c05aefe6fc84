#include "commands.hpp"

#include <algorithm>

namespace orrery::app {

std::string get_lowercase_extension(const std::string& file) {
  std::string extension = std::filesystem::path(file).extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

}  // namespace orrery::app
