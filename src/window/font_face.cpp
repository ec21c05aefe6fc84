#include "window/font_face.hpp"

#include "core/format.hpp"
#include "io/binary_reader.hpp"
#include "io/error_context.hpp"
#include "io/mapped_file.hpp"

#include <atomic>

// A private copy of stb, which cannot collide with a program's own.
#ifndef __clang_analyzer__  // The analyzer would report findings in stb itself.
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#endif
#define STBTT_assert(condition) static_cast<void>(0)  // Valid fonts can fail stb's assertions.
#include <stb_truetype.h>

namespace orrery {
namespace detail::window {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the length comes from the embedded file
constexpr unsigned char built_in_font_bytes[] = {
#embed ORRERY_DEFAULT_FONT
};

/// Returns the offset of the first font's table directory. stb does not know the size of its input, so this
/// throws Error unless every table is within `bytes`.
int validate_font_tables(std::string_view bytes) {
  constexpr std::size_t max_size = std::size_t{256} << 20;
  constexpr std::array<std::string_view, 4> signatures{std::string_view("\0\1\0\0", 4), "true", "OTTO",
                                                       "ttcf"};
  if (!std::ranges::contains(signatures, bytes.substr(0, 4))) throw Error("not a TrueType or OpenType font");
  if (bytes.size() > max_size) throw_error("has {} bytes, and the limit is {}", bytes.size(), max_size);
  const auto require_size = [&](std::size_t size) {
    if (size > bytes.size())
      throw_error("truncated: has {} bytes, and needs at least {}", bytes.size(), size);
  };
  const auto load_uint32 = [&](std::size_t offset) -> std::size_t {
    require_size(offset + 4);
    return load_number<std::uint32_t>(&bytes[offset], std::endian::big);
  };
  const std::size_t directory = bytes.starts_with("ttcf") ? load_uint32(12) : 0;
  const std::size_t table_count = load_uint32(directory + 4) >> 16;
  for (std::size_t table = 0; table < table_count; ++table) {
    const std::size_t record = directory + 12 + 16 * table;
    require_size(load_uint32(record + 8) + load_uint32(record + 12));
  }
  return static_cast<int>(directory);
}

std::atomic<std::uint64_t> font_face_count = 0;

}  // namespace

FontFace::FontFace(std::string_view bytes)
    : id(font_face_count++), info_(std::make_unique<stbtt_fontinfo>()) {
  const int directory = validate_font_tables(bytes);
  bytes_ = bytes;
  if (stbtt_InitFont(info_.get(), reinterpret_cast<const unsigned char*>(bytes_.data()), directory) == 0)
    throw Error("the font has no outlines or no Unicode character map");
  ems_per_unit = stbtt_ScaleForMappingEmToPixels(info_.get(), 1);
  if (!std::isfinite(ems_per_unit)) throw Error("the font's unitsPerEm is 0");
  int ascender = 0;
  int descender = 0;
  int line_gap = 0;
  stbtt_GetFontVMetrics(info_.get(), &ascender, &descender, &line_gap);
  ascent = ems_per_unit * ascender;
  line_height = ems_per_unit * (ascender - descender);
  line_spacing = line_height + ems_per_unit * line_gap;

  const hb::unique_ptr<hb_blob_t> blob(
      hb_blob_create(bytes_.data(), bytes_.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr));
  const hb::unique_ptr<hb_face_t> face(hb_face_create(blob, 0));
  shaping_font_ = hb::unique_ptr<hb_font_t>(hb_font_create(face));
  hb_font_make_immutable(shaping_font_);
}

FontFace::~FontFace() = default;

const std::shared_ptr<const FontFace>& FontFace::get_built_in() {
  static const auto face = std::make_shared<const FontFace>(
      std::string_view(reinterpret_cast<const char*>(built_in_font_bytes), sizeof(built_in_font_bytes)));
  return face;
}

bool FontFace::has_glyph(hb_codepoint_t code_point) const {
  hb_codepoint_t glyph = 0;
  return hb_font_get_nominal_glyph(shaping_font_, code_point, &glyph) != 0;
}

GlyphBitmap FontFace::rasterize(int glyph, int pixel_size, float shift) const {
  constexpr int max_glyph_side = 4096;
  const auto scale = static_cast<float>(ems_per_unit * pixel_size);
  glm::ivec2 min;
  glm::ivec2 max;
  stbtt_GetGlyphBitmapBoxSubpixel(info_.get(), glyph, scale, scale, shift, 0, &min.x, &min.y, &max.x, &max.y);
  const glm::ivec2 size = max - min;
  if (std::min(size.x, size.y) <= 0 || std::max(size.x, size.y) > max_glyph_side) return {};
  std::vector<unsigned char> coverage(static_cast<std::size_t>(size.x) * size.y);
  stbtt_MakeGlyphBitmapSubpixel(info_.get(), coverage.data(), size.x, size.y, size.x, scale, scale, shift, 0,
                                glyph);
  GlyphBitmap bitmap{{size.x, size.y}, min};
  bitmap.image.pixels.reserve(coverage.size());
  for (const unsigned char alpha : coverage) bitmap.image.pixels.emplace_back(255, 255, 255, alpha);
  return bitmap;
}

}  // namespace detail::window

Font::Font() : face_(detail::window::FontFace::get_built_in()) {}

Font::Font(const std::filesystem::path& file)
    : face_(detail::with_file_context(file, [&] {
        return std::make_shared<const detail::window::FontFace>(detail::MappedFile(file).bytes());
      })) {}

}  // namespace orrery
