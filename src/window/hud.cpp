#include <orrery/window/hud.hpp>

#include "assets/image/validate.hpp"
#include "geometry/validate.hpp"
#include "render/overlay/overlay_renderer.hpp"
#include "window/glyph_atlas.hpp"
#include "window/text_layout.hpp"

namespace orrery {

using namespace detail;
using namespace detail::window;
using render::OverlayRenderer;

namespace {

/// Limits coordinates and lengths, so that their products fit in a float.
constexpr Interval hud_coordinate_range = Interval::closed(-1e9, 1e9);
constexpr Interval hud_length_range = Interval::closed(0, 1e9);
constexpr glm::vec4 whole_image(0, 0, 1, 1);

int get_font_pixel_size(const TextStyle& style, double pixels_per_unit) {
  validate_range("TextStyle::size", style.size, Interval::positive());
  return static_cast<int>(std::clamp(std::round(style.size * pixels_per_unit), 1.0, 1024.0));
}

/// Returns the rectangle at `position` of `size` pixels, as fractions of `image`.
glm::vec4 to_uv_rectangle(const Image& image, const glm::dvec2& position, const glm::dvec2& size) {
  return glm::dvec4(position, size) / glm::dvec4(image.width, image.height, image.width, image.height);
}

}  // namespace

class Hud::State {
 public:
  /// Adds the glyphs of `layout` with its top left corner at `origin`. `alignment` is the fraction of a
  /// line's free space that lies to its left.
  void add_glyphs(const glm::dvec2& origin, int pixel_size, double alignment, const glm::vec4& color) {
    for (const TextLayout::Glyph& glyph : layout.glyphs) {
      const glm::dvec2 indent(alignment * (layout.size.x - glyph.line_width), 0);
      const glm::dvec2 pen = origin + static_cast<double>(pixel_size) * (glyph.position + indent);
      // Rounding the baseline separately keeps a mark's distance from its base equal on every line.
      const glm::dvec2 pixel(std::floor(pen.x), std::round(pen.y) + std::round(pixel_size * glyph.y_offset));
      const auto phase = static_cast<int>((pen.x - pixel.x) * GlyphAtlas::phase_count);
      bool is_new = false;
      const GlyphAtlas::Entry& entry = atlas.get_glyph(*glyph.face, glyph.index, pixel_size, phase, is_new);
      if (!entry.page) continue;
      if (is_new) renderer.invalidate_image(*entry.page);
      renderer.add_quad({{pixel + glm::dvec2(entry.offset), entry.size},
                         to_uv_rectangle(*entry.page, entry.position, entry.size),
                         color},
                        entry.page, OverlayRenderer::Filter::nearest);
    }
  }

  glm::ivec2 framebuffer_size{0};
  OverlayRenderer renderer;
  GlyphAtlas atlas;
  /// The layout of the text that was measured last.
  TextLayout layout;
  std::shared_ptr<const Image> white_image = std::make_shared<const Image>(Image{1, 1, {glm::u8vec4(255)}});
};

Hud::Hud() : state_(std::make_unique<State>()) {}
Hud::~Hud() = default;

void Hud::begin_frame(const glm::ivec2& framebuffer_size) {
  state_->framebuffer_size = framebuffer_size;
  state_->renderer.clear();
}

void Hud::submit(const glm::ivec2& framebuffer_size, bool restores_gl_state) {
  state_->renderer.draw(framebuffer_size, restores_gl_state);
}

double Hud::get_pixels_per_unit() const {
  if (reference_height == 0) return 1;
  validate_range("Hud::reference_height", reference_height, Interval::closed(1e-6, 1e9));
  return std::max(state_->framebuffer_size.y, 1) / reference_height;
}

PixelRectangle Hud::get_bounds(const Placement& placement, const glm::dvec2& pixel_size) const {
  const glm::dvec2 pivot = placement.pivot.value_or(placement.anchor);
  validate_components("Placement::anchor", placement.anchor, hud_coordinate_range);
  validate_components("Placement::offset", placement.offset, hud_coordinate_range);
  validate_components("Placement::pivot", pivot, hud_coordinate_range);
  const glm::dvec2 position = placement.anchor * glm::dvec2(state_->framebuffer_size) +
                              get_pixels_per_unit() * placement.offset - pivot * pixel_size;
  // Rounding the edges rather than the size leaves no gap between adjacent items.
  const glm::dvec2 min = glm::floor(position + 0.5);
  return {min, glm::floor(position + pixel_size + 0.5) - min};
}

glm::dvec2 Hud::measure_text(std::string_view text, const TextStyle& style) {
  const double pixels_per_unit = get_pixels_per_unit();
  const int pixel_size = get_font_pixel_size(style, pixels_per_unit);
  state_->layout.assign(text, FontFace::get(style.font));
  return pixel_size / pixels_per_unit * state_->layout.size;
}

PixelRectangle Hud::draw_text(std::string_view text, const Placement& placement, const TextStyle& style) {
  validate_components("TextStyle::color", style.color, Interval::unit());
  const double pixels_per_unit = get_pixels_per_unit();
  const PixelRectangle bounds = get_bounds(placement, pixels_per_unit * measure_text(text, style));
  const int pixel_size = get_font_pixel_size(style, pixels_per_unit);
  const double alignment = std::clamp(placement.pivot.value_or(placement.anchor).x, 0.0, 1.0);
  if (style.shadow) {
    const double shadow_offset = std::ceil(pixel_size / 20.0);
    state_->add_glyphs(bounds.position + shadow_offset, pixel_size, alignment,
                       {0, 0, 0, 0.7F * style.color.a});
  }
  state_->add_glyphs(bounds.position, pixel_size, alignment, style.color);
  return bounds;
}

PixelRectangle Hud::draw_rectangle(const Placement& placement, const glm::dvec2& size, const glm::vec4& color,
                                   double corner_radius) {
  validate_components("size", size, hud_length_range);
  validate_components("color", color, Interval::unit());
  validate_range("corner_radius", corner_radius, Interval::non_negative());
  const double pixels_per_unit = get_pixels_per_unit();
  const PixelRectangle bounds = get_bounds(placement, pixels_per_unit * size);
  const double radius = std::min({pixels_per_unit * corner_radius, bounds.size.x / 2, bounds.size.y / 2});
  state_->renderer.add_quad({{bounds.position, bounds.size}, whole_image, color, static_cast<float>(radius)},
                            state_->white_image, OverlayRenderer::Filter::nearest);
  return bounds;
}

PixelRectangle Hud::draw_image(const std::shared_ptr<const Image>& image, const Placement& placement,
                               const glm::dvec2& size, const ImageStyle& style) {
  if (!image) throw_invalid_argument("image", "an image", "null");
  assets::validate_image("image", *image);
  validate_components("the size of image", glm::ivec2(image->width, image->height),
                      Interval::closed(1, Image::max_side));
  validate_components("size", size, hud_length_range);
  validate_components("ImageStyle::tint", style.tint, Interval::unit());
  glm::vec4 uv_rectangle = whole_image;
  if (const std::optional<PixelRectangle>& region = style.region) {
    validate_components("ImageStyle::region", glm::dvec4(region->position, region->size),
                        hud_coordinate_range);
    uv_rectangle = to_uv_rectangle(*image, region->position, region->size);
  }
  const PixelRectangle bounds = get_bounds(placement, get_pixels_per_unit() * size);
  state_->renderer.add_quad(
      {{bounds.position, bounds.size}, uv_rectangle, style.tint}, image,
      style.pixelated ? OverlayRenderer::Filter::nearest : OverlayRenderer::Filter::linear);
  return bounds;
}

}  // namespace orrery
