#include "window/text_layout.hpp"

#include "core/format.hpp"

#include <algorithm>
#include <ranges>

namespace orrery::detail::window {
namespace {

std::span<const hb_glyph_info_t> get_glyph_infos(hb_buffer_t* buffer) {
  if (hb_buffer_allocation_successful(buffer) == 0) throw std::bad_alloc();
  unsigned count = 0;
  const hb_glyph_info_t* const infos = hb_buffer_get_glyph_infos(buffer, &count);
  return {infos, count};
}

bool has_missing_glyph(std::span<const hb_glyph_info_t> shaped) {
  return std::ranges::contains(shaped, 0U, &hb_glyph_info_t::codepoint);
}

}  // namespace

void TextLayout::decode_line(std::string_view utf8) {
  const auto length = static_cast<int>(utf8.size());
  hb_buffer_clear_contents(buffer_);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `length` is the size
  hb_buffer_add_utf8(buffer_, utf8.data(), length, 0, length);
  line_.clear();
  for (const hb_glyph_info_t& info : get_glyph_infos(buffer_)) {
    // HarfBuzz removes format characters, but shapes the C0 and C1 controls as missing glyphs.
    const bool is_control = info.codepoint < 0x20 || (info.codepoint >= 0x7F && info.codepoint < 0xA0);
    if (!is_control || info.codepoint == '\t') line_.push_back(info.codepoint);
  }
}

std::span<const hb_glyph_info_t> TextLayout::shape_run(const TextRun& run, const FontFace& face) {
  const auto length = static_cast<int>(line_.size());
  hb_buffer_clear_contents(buffer_);
  // The rest of the line is context, for joining across runs. Each cluster value is an index into `line_`.
  hb_buffer_add_codepoints(buffer_, line_.data(), length, run.begin, run.end - run.begin);
  // The language stays unset: hb_buffer_guess_segment_properties would make the result depend on the locale.
  hb_buffer_set_direction(buffer_, run.direction);
  hb_buffer_set_script(buffer_, run.script);
  hb_buffer_set_flags(buffer_, HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
  hb_shape(face.get_shaping_font(), buffer_, nullptr, 0);
  return get_glyph_infos(buffer_);
}

void TextLayout::append_shaped_glyphs(const FontFace& face) {
  const std::span<const hb_glyph_info_t> shaped = get_glyph_infos(buffer_);
  const std::span positions(hb_buffer_get_glyph_positions(buffer_, nullptr), shaped.size());
  for (const auto& [info, position] : std::views::zip(shaped, positions)) {
    // HarfBuzz's +y is up.
    glyphs.push_back({&face,
                      static_cast<int>(info.codepoint),
                      {pen_.x + face.ems_per_unit * position.x_offset, pen_.y},
                      -face.ems_per_unit * position.y_offset,
                      0});
    pen_.x += face.ems_per_unit * position.x_advance;
  }
}

void TextLayout::split_by_font(const TextRun& run, const FontFace& face,
                               std::span<const hb_glyph_info_t> shaped) {
  const FontFace& built_in = *FontFace::get_built_in();
  font_runs_.clear();
  // At HarfBuzz's default cluster level, a cluster contains a base and its marks, its glyphs are adjacent,
  // and in logical order it ends where the next one begins.
  const auto is_same_cluster = [](const auto& a, const auto& b) { return a.cluster == b.cluster; };
  const bool is_right_to_left = run.direction == HB_DIRECTION_RTL;
  int previous_begin = run.end;
  for (const auto cluster : std::views::chunk_by(shaped, is_same_cluster)) {
    const auto begin = static_cast<int>(cluster.front().cluster);
    const int next_begin = cluster.end() == shaped.end() ? run.end : static_cast<int>(cluster.end()->cluster);
    const int end = is_right_to_left ? previous_begin : next_begin;
    previous_begin = begin;
    // A missing mark does not move its base to a font that lacks the base.
    const bool uses_built_in =
        has_missing_glyph(cluster) && (built_in.has_glyph(line_[begin]) || !face.has_glyph(line_[begin]));
    const FontFace* const cluster_face = uses_built_in ? &built_in : &face;
    if (font_runs_.empty() || font_runs_.back().face != cluster_face)
      font_runs_.push_back({{begin, end, run.direction, run.script}, cluster_face});
    font_runs_.back().run.include_range(begin, end);
  }
}

void TextLayout::append_run(const TextRun& run, const FontFace& face) {
  constexpr double tab_width = 2;
  if (line_[run.begin] == '\t') {
    pen_.x = tab_width * (std::floor(pen_.x / tab_width) + 1);
    return;
  }
  const std::span<const hb_glyph_info_t> shaped = shape_run(run, face);
  if (&face == FontFace::get_built_in().get() || !has_missing_glyph(shaped)) {
    append_shaped_glyphs(face);
    return;
  }
  split_by_font(run, face, shaped);
  for (const FontRun& font_run : font_runs_) {
    shape_run(font_run.run, *font_run.face);
    append_shaped_glyphs(*font_run.face);
  }
}

void TextLayout::assign(std::string_view text, const FontFace& face) {
  constexpr std::size_t max_size = std::size_t{16} << 20;
  if (text.size() > max_size) throw_error("text has {} bytes, and the limit is {}", text.size(), max_size);
  glyphs.clear();
  size = {0, face.line_height};
  double line_top = 0;
  for (const auto line : std::views::split(text, '\n')) {
    const std::size_t first_index = glyphs.size();
    pen_ = {0, line_top + face.ascent};
    decode_line(std::string_view(line));
    for (const TextRun& run : itemizer_.split_into_runs(line_)) append_run(run, face);
    for (Glyph& glyph : std::span(glyphs).subspan(first_index)) glyph.line_width = pen_.x;
    size = {std::max(size.x, pen_.x), line_top + face.line_height};
    line_top += face.line_spacing;
  }
}

}  // namespace orrery::detail::window
