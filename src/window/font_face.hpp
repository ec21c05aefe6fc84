#pragma once

#include <orrery/assets/image.hpp>
#include <orrery/window/font.hpp>

#include <glm/vec2.hpp>
#include <hb-cplusplus.hh>

struct stbtt_fontinfo;  // NOLINT(readability-identifier-naming)

namespace orrery::detail::window {

/// A glyph's coverage, in the alpha of a white image. A blank glyph has no pixels.
struct GlyphBitmap {
  Image image;
  /// The position of the image's top left corner relative to the pen, in pixels.
  glm::ivec2 offset{0};
};

/// A parsed font. Lengths are in ems, and glyph 0 represents a missing character.
class FontFace {
 public:
  /// Throws Error if `bytes` are not a complete font.
  explicit FontFace(std::string_view bytes);
  FontFace(const FontFace&) = delete;
  FontFace& operator=(const FontFace&) = delete;
  ~FontFace();

  static const FontFace& get(const Font& font) { return *font.face_; }
  static const std::shared_ptr<const FontFace>& get_built_in();

  [[nodiscard]] bool has_glyph(hb_codepoint_t code_point) const;
  /// Returns the immutable font for `hb_shape`, whose positions are in font units.
  [[nodiscard]] hb_font_t* get_shaping_font() const { return shaping_font_; }
  /// Rasterises `glyph` with an em of `pixel_size`, moved right by `shift` pixels.
  [[nodiscard]] GlyphBitmap rasterize(int glyph, int pixel_size, float shift) const;

  /// Distinguishes this face from every other in the process, also after its destruction.
  std::uint64_t id;
  /// The extent of a line above its baseline, its total height, and the distance between baselines.
  double ascent = 0;
  double line_height = 0;
  double line_spacing = 0;
  /// The length of one font unit.
  double ems_per_unit = 0;

 private:
  std::string bytes_;
  std::unique_ptr<stbtt_fontinfo> info_;
  hb::unique_ptr<hb_font_t> shaping_font_;
};

}  // namespace orrery::detail::window
