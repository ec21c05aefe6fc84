// One call from a model to a lit image.
#pragma once

#include <orrery/assets/hdr_image.hpp>
#include <orrery/assets/model.hpp>
#include <orrery/core/cancelled.hpp>
#include <orrery/geometry/sphere.hpp>

#include <functional>

namespace orrery {

/// Settings for `render_preview`. Positions are in the model's world space.
struct PreviewOptions {
  /// The width and the height in pixels, each in [1, `Image::max_side`].
  glm::ivec2 size{1280, 720};
  /// The model's up axis: 0 for X, 1 for Y or 2 for Z.
  int up_axis = 1;
  /// The camera's position. By default, the model and `spheres` fill the image.
  std::optional<glm::dvec3> eye{};
  /// The point that the camera looks at. The default is the centre of the bounding sphere.
  std::optional<glm::dvec3> target{};
  /// Spheres to draw translucently over the model, such as its cover.
  std::vector<DSphere> spheres{};
  /// An equirectangular image that lights the model and is the background. The default is a studio.
  std::shared_ptr<const HdrImage> environment{};
  /// A linear RGB colour that replaces the background.
  std::optional<glm::vec3> background{};
  /// Multiplies the automatic exposure; finite and at least 0.
  float exposure = 1;
  /// An optional callback that receives the completed fraction of the work, from 0 to 1, and returns false to
  /// cancel. It runs on the calling thread, before and after preparing the scene, creating the renderer and
  /// drawing.
  std::function<bool(double)> progress{};
};

/// The result of `render_preview`.
struct Preview {
  /// The sRGB image.
  Image image;
  /// The fallbacks of the renderer, as in `Renderer::take_reductions`.
  std::vector<std::string> warnings;
};

/// Draws `model`, lit by `light_subject`, in a HeadlessContext that exists only during the call. For many
/// frames, keep a context and a Renderer instead. Throws Error if `make_prefab` rejects `model`, if an option
/// is out of range, or if there is no usable OpenGL device. Throws Cancelled if `options.progress`
/// returns false.
[[nodiscard]] Preview render_preview(Model model, const PreviewOptions& options = {});

}  // namespace orrery
