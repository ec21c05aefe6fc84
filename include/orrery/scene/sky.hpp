// The surroundings of a scene: its environment light, background and fog.
#pragma once

#include <orrery/assets/hdr_image.hpp>

#include <memory>
#include <optional>

namespace orrery {

/// Fog whose density is uniform, or falls exponentially with height. It covers meshes, sprites and the sky,
/// but not `Sky::background`, backdrops or debug lines.
struct Fog {
  /// The extinction coefficient at `height`, per world unit: a ray of length d keeps `exp(-density * d)` of
  /// its light. 0 disables the fog.
  float density = 0;
  /// The linear RGB radiance of opaque fog.
  glm::vec3 color{0.72F, 0.74F, 0.78F};
  /// The distance from the camera, in world units, within which there is no fog.
  float start = 0;
  /// The world-space y at which the fog has `density`.
  double height = 0;
  /// The decay rate per world unit: at y, the density is multiplied by `exp(-falloff * (y - height))`. With
  /// 0, the fog is uniform, and hides the sky.
  float falloff = 0;
};

/// The environment light: a gradient of three linear RGB colours, or an image. It supplies ambient light,
/// reflections and the background.
struct Sky {
  /// The gradient's colour in the +Y direction.
  glm::vec3 zenith{0.28F, 0.38F, 0.58F};
  /// The gradient's colour in horizontal directions.
  glm::vec3 horizon{0.72F, 0.74F, 0.78F};
  /// The gradient's colour in the -Y direction.
  glm::vec3 ground{0.16F, 0.15F, 0.14F};
  /// A solid colour that replaces the gradient or the image as the background. It does not affect lighting.
  std::optional<glm::vec3> background{};

  /// An equirectangular image of radiance that replaces the gradient. Its top row is the +Y direction, its
  /// centre is +X, and +Z is a quarter of its width to the right of that. Its pixels must be finite and not
  /// negative. A renderer prefilters each image once, when it first draws with it.
  std::shared_ptr<const HdrImage> environment{};
  /// The factor on the radiance of `environment`.
  float environment_intensity = 1;
  /// The rotation of `environment` about +Y, in radians, by the right-hand rule.
  double environment_rotation = 0;
  /// Whether `environment` is also the background. If false, the background is the gradient.
  bool shows_environment = true;

  /// The fog, which is off by default.
  Fog fog{};

  /// Returns a copy whose gradient, `environment_intensity` and fog colour are multiplied by `factor`.
  [[nodiscard]] Sky dimmed(float factor) const {
    Sky result = *this;
    result.zenith *= factor;
    result.horizon *= factor;
    result.ground *= factor;
    result.environment_intensity *= factor;
    result.fog.color *= factor;
    return result;
  }
};

}  // namespace orrery
