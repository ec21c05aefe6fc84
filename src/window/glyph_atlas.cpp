#include "window/glyph_atlas.hpp"

#include <algorithm>

namespace orrery::detail::window {

GlyphAtlas::Entry GlyphAtlas::insert(const GlyphBitmap& bitmap) {
  constexpr int min_page_side = 512;
  const Image& image = bitmap.image;
  if (image.pixels.empty()) return {};
  if (page_ && cursor_.x + image.width > page_->width) cursor_ = {0, row_bottom_};
  if (!page_ || image.width > page_->width || cursor_.y + image.height > page_->height) {
    const int side = std::max({min_page_side, image.width, image.height});
    page_ = std::make_shared<Image>(side, side);
    page_->pixels.resize(static_cast<std::size_t>(side) * side, glm::u8vec4(0));
    total_pixel_count_ += page_->pixels.size();
    cursor_ = {0, 0};
    row_bottom_ = 0;
  }
  // Glyphs are drawn texel for pixel, without filtering, so they need no padding.
  for (int y = 0; y < image.height; ++y)
    std::copy_n(&image.at(0, y), image.width, &page_->at(cursor_.x, cursor_.y + y));
  Entry entry{page_, cursor_, {image.width, image.height}, bitmap.offset};
  cursor_.x += image.width;
  row_bottom_ = std::max(row_bottom_, cursor_.y + image.height);
  return entry;
}

const GlyphAtlas::Entry& GlyphAtlas::get_glyph(const FontFace& face, int glyph, int pixel_size, int phase,
                                               bool& is_new) {
  // 64 MiB of pixels. Text whose size is animated would otherwise grow the cache without a limit.
  constexpr std::size_t max_pixel_count = std::size_t{1} << 24;
  constexpr std::size_t max_entry_count = 100'000;
  const std::tuple key(face.id, glyph, pixel_size, phase);
  const auto iterator = entries_.find(key);
  is_new = iterator == entries_.end();
  if (!is_new) return iterator->second;
  if (total_pixel_count_ > max_pixel_count || entries_.size() > max_entry_count) *this = {};
  return entries_[key] = insert(face.rasterize(glyph, pixel_size, static_cast<float>(phase) / phase_count));
}

}  // namespace orrery::detail::window
