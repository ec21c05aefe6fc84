// Outline fonts.
#pragma once

#include <filesystem>
#include <memory>

namespace orrery {

namespace detail::window {
class FontFace;
}  // namespace detail::window

/// A TrueType or OpenType font. It is immutable, and copies share their data.
class Font {
 public:
  /// Creates the built-in font, DejaVu Sans, which covers Latin, Greek, Cyrillic and many symbols.
  Font();
  /// Reads the .ttf or .otf `file`, or the first font of a .ttc file. Glyph outlines are not validated, so
  /// the file must be trusted. Throws Error, with the path and the cause, if it cannot be read, has another
  /// format, is truncated or is larger than 256 MiB.
  explicit Font(const std::filesystem::path& file);

 private:
  friend class detail::window::FontFace;
  std::shared_ptr<const detail::window::FontFace> face_;
};

}  // namespace orrery
