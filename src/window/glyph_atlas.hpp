#pragma once

#include "window/font_face.hpp"

#include <map>

namespace orrery::detail::window {

/// Caches rasterised glyphs, packed in rows on pages. A page is freed with the last glyph that refers to it.
class GlyphAtlas {
 public:
  /// The number of horizontal positions within a pixel at which a glyph can be rasterised.
  static constexpr int phase_count = 4;

  struct Entry {
    /// Null for a blank glyph.
    std::shared_ptr<const Image> page;
    /// The glyph's rectangle on `page`.
    glm::ivec2 position{0};
    glm::ivec2 size{0};
    /// The position of the rectangle relative to the pen.
    glm::ivec2 offset{0};
  };

  /// Returns `glyph` of `face` with an em of `pixel_size`, moved right by `phase / phase_count` pixels. If it
  /// is new, `is_new` is set, and its page has changed. The reference is valid until the next call.
  const Entry& get_glyph(const FontFace& face, int glyph, int pixel_size, int phase, bool& is_new);

 private:
  Entry insert(const GlyphBitmap& bitmap);

  std::map<std::tuple<std::uint64_t, int, int, int>, Entry> entries_;
  /// The page that receives new glyphs, the position of the next one, and the bottom of the current row.
  std::shared_ptr<Image> page_;
  glm::ivec2 cursor_{0};
  int row_bottom_ = 0;
  std::size_t total_pixel_count_ = 0;
};

}  // namespace orrery::detail::window
