#pragma once

#include <glm/ext/vector_uint4_sized.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

/// An 8-bit RGBA image with straight (not premultiplied) alpha.
struct Image {
  /// The maximum width and height, in pixels, of an image that is decoded or encoded.
  static constexpr int max_side = 16384;

  /// The width in pixels.
  int width = 0;
  /// The height in pixels.
  int height = 0;
  /// `width * height` pixels in row-major order, from the top left.
  std::vector<glm::u8vec4> pixels{};

  /// Whether the image is valid: `width` and `height` are positive, and `pixels` has `width * height`
  /// elements.
  [[nodiscard]] bool whole() const {
    return width > 0 && height > 0 && pixels.size() == static_cast<std::size_t>(width) * height;
  }
  /// Returns the pixel in column `x` and row `y`, counted from the top left. There is no bounds check.
  [[nodiscard]] glm::u8vec4& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  /// Returns the read-only pixel in column `x` and row `y`, counted from the top left. There is no bounds
  /// check.
  [[nodiscard]] const glm::u8vec4& at(int x, int y) const {
    return pixels[static_cast<std::size_t>(y) * width + x];
  }

  /// Whether two images have the same size and pixels.
  friend bool operator==(const Image&, const Image&) = default;
};

/// Reads the PNG, JPEG, WebP, TGA or BMP image in `file`. Throws Error, with the path and the cause, if the
/// file cannot be read or `decode_image` rejects it.
[[nodiscard]] Image read_image(const std::filesystem::path& file);

/// Decodes the PNG, JPEG, WebP, TGA or BMP file contents in `bytes`. Throws Error if they have another
/// format, are malformed, truncated or larger than 2 GB, or a side exceeds `Image::max_side`.
[[nodiscard]] Image decode_image(std::string_view bytes);

/// Returns `image` encoded as a PNG file. Throws Error if `image.whole()` is false, or a side exceeds
/// `Image::max_side`.
[[nodiscard]] std::string to_png(const Image& image);

/// Returns `image` with red, green and blue inverted, and alpha unchanged. This converts a gloss map to a
/// roughness map, or a depth map to a height map.
[[nodiscard]] Image inverted(Image image);

}  // namespace orrery
