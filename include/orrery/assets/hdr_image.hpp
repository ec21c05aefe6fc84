#pragma once

#include <glm/vec3.hpp>

#include <filesystem>
#include <vector>

namespace orrery {

/// A high-dynamic-range image of linear RGB values.
struct HdrImage {
  /// The width in pixels.
  int width = 0;
  /// The height in pixels.
  int height = 0;
  /// `width * height` pixels in row-major order, from the top left.
  std::vector<glm::vec3> pixels{};
};

/// Reads the Radiance RGBE image (.hdr) in `file`. Throws Error, with the path and the cause, if the file
/// cannot be read, has another format, is malformed or truncated, or a side exceeds `Image::max_side`.
[[nodiscard]] HdrImage read_hdr_image(const std::filesystem::path& file);

}  // namespace orrery
