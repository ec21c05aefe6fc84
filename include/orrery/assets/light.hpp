#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <limits>
#include <optional>

namespace orrery {

/// A punctual light, as in glTF's KHR_lights_punctual extension. Its position and direction are in the
/// space of the model or scene object that has it, which for an object at the origin is world space.
struct Light {
  /// The shape of a light's emission.
  enum class Type : std::uint8_t {
    directional,  ///< Parallel rays along `direction`, with no attenuation.
    point,        ///< Emits from `position` in every direction.
    spot,         ///< Emits from `position` in a cone around `direction`.
  };

  /// Whether this is a directional, point or spot light.
  Type type = Type::directional;
  /// The position of a point or spot light, in metres.
  glm::dvec3 position{0};
  /// The direction in which a directional or spot light shines. It may have any nonzero length.
  glm::dvec3 direction{0, -1, 0};
  /// The linear RGB colour, which multiplies `intensity`.
  glm::vec3 color{1};
  /// The illuminance in lux for a directional light, and otherwise the luminous intensity in candela. At
  /// exposure 1, a surface that receives pi lux shows its base colour.
  float intensity = 3;
  /// The distance in metres at which a point or spot light fades to zero. Infinity selects the distance at
  /// which its illuminance, after exposure, is 0.001 lux.
  float range = std::numeric_limits<float>::infinity();
  /// The angle from a spot light's axis at which its falloff starts, in radians, from 0 to `outer_angle`.
  float inner_angle = 0;
  /// The angle from a spot light's axis at which its intensity reaches zero, in radians, up to pi / 2.
  float outer_angle = 0.785398F;
  /// Whether the light casts shadows. If unset, only a directional light does.
  std::optional<bool> shadows{};
};

}  // namespace orrery
