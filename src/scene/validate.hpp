// Validation of the values that a scene stores. Each error names the invalid field and its value.
#pragma once

#include <orrery/assets/light.hpp>
#include <orrery/scene/sky.hpp>
#include <orrery/scene/sprites.hpp>

namespace orrery::detail::scene {

/// The requirement in the error message of `validate_float_range`.
inline constexpr const char* float_range_requirement = "finite and within the range of float";

/// Throws Error, naming the parameter `name`, unless `vector` is finite after conversion to float.
void validate_float_range(const char* name, const glm::dvec3& vector);

/// Throws Error if the UV transform of `texture` is not finite, or if it has an image and that image or the
/// UV set is invalid.
void validate_texture(const Texture& texture);

/// Throws Error if a factor of `material` is out of range, or one of its textures or its shader is invalid.
void validate_material(const Material& material);

/// Throws Error if a field of `light` is out of range.
void validate_light(const Light& light);
void validate_shader(const Shader& shader);
/// Does not check the pixels of `sky.environment`.
void validate_sky(const Sky& sky);

/// Returns an upper bound on the number of particles of `emitter` that are alive simultaneously.
inline double count_max_live_particles(const Emitter& emitter) {
  return emitter.burst + emitter.rate * std::min<double>(emitter.lifetime.y, emitter.duration);
}

}  // namespace orrery::detail::scene
