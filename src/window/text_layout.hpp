#pragma once

#include "window/font_face.hpp"
#include "window/text_runs.hpp"

namespace orrery::detail::window {

/// The positions of a text's glyphs, in ems from the top left corner of its bounding box.
class TextLayout {
 public:
  struct Glyph {
    const FontFace* face;
    int index;
    /// The x of the glyph's origin, and the y of its line's baseline.
    glm::dvec2 position;
    /// The distance of the glyph's origin below the baseline.
    double y_offset;
    /// The width of the line that contains the glyph.
    double line_width;
  };

  /// Replaces the contents with the left-aligned layout of the UTF-8 `text` in `face`.
  void assign(std::string_view text, const FontFace& face);

  std::vector<Glyph> glyphs;
  glm::dvec2 size{0};

 private:
  /// Sets `line_` to the code points of `utf8`, with U+FFFD for each invalid byte, and without control
  /// characters other than tabs.
  void decode_line(std::string_view utf8);
  /// Shapes `run` of `line_` with `face`. The glyphs are in `buffer_`, from left to right.
  std::span<const hb_glyph_info_t> shape_run(const TextRun& run, const FontFace& face);
  /// Appends the glyphs in `buffer_`, which are those of `face`, and advances `pen_`.
  void append_shaped_glyphs(const FontFace& face);
  /// Sets `font_runs_` to the parts of `run`, from left to right, that use `face` or the built-in font.
  /// `shaped` is the result of `shape_run(run, face)`.
  void split_by_font(const TextRun& run, const FontFace& face, std::span<const hb_glyph_info_t> shaped);
  /// Appends the glyphs of `run`, and advances `pen_`.
  void append_run(const TextRun& run, const FontFace& face);

  struct FontRun {
    TextRun run;
    const FontFace* face;
  };

  hb::unique_ptr<hb_buffer_t> buffer_{hb_buffer_create()};
  TextItemizer itemizer_;
  std::vector<hb_codepoint_t> line_;
  std::vector<FontRun> font_runs_;
  glm::dvec2 pen_{0};
};

}  // namespace orrery::detail::window
