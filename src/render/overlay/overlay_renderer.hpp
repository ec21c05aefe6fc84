#pragma once

#include <orrery/assets/image.hpp>

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <memory>

namespace orrery::detail::render {

struct ProgramSource;

ProgramSource get_overlay_program_source();

/// Blends textured 2D quads over the default framebuffer. One OpenGL context must be current in `draw` and in
/// the destructor.
class OverlayRenderer {
 public:
  struct Quad {
    /// The top left corner and the size, in pixels.
    glm::vec4 rectangle;
    /// The top left corner and the size, as fractions of the image.
    glm::vec4 uv_rectangle;
    /// sRGB, with straight alpha.
    glm::vec4 color;
    /// In pixels.
    float corner_radius = 0;
  };

  enum class Filter : std::uint8_t {
    nearest,
    /// Bilinear, with mipmaps.
    linear,
  };

  OverlayRenderer();
  OverlayRenderer(const OverlayRenderer&) = delete;
  OverlayRenderer& operator=(const OverlayRenderer&) = delete;
  ~OverlayRenderer();

  void clear();
  /// Appends `quad`, which shows part of the valid `image`.
  void add_quad(const Quad& quad, const std::shared_ptr<const Image>& image, Filter filter);
  /// Makes the next `draw` that uses `image` upload it again.
  void invalidate_image(const Image& image);
  /// Draws the quads in order, with one call for each run that has the same image and filter.
  /// `restores_gl_state` is that of the Renderer.
  void draw(const glm::ivec2& framebuffer_size, bool restores_gl_state);

 private:
  struct Batch {
    std::shared_ptr<const Image> image;
    Filter filter;
    std::size_t quad_count;
  };
  class Resources;

  std::vector<Quad> quads_;
  std::vector<Batch> batches_;
  /// Created by the first `draw` that has a quad.
  std::unique_ptr<Resources> resources_;
};

}  // namespace orrery::detail::render
