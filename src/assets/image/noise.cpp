#include <orrery/assets/noise.hpp>

#include "geometry/validate.hpp"

#include <glm/glm.hpp>

#include <algorithm>
#include <cstdint>

namespace orrery {

float fractal_noise(glm::vec3 point, int octaves, int period) {
  // The limit keeps the last octave's coordinates finite.
  detail::validate_components("point", point, detail::Interval::closed(-1e30, 1e30));
  float sum = 0;
  float amplitude_sum = 0;
  float amplitude = 1;
  period = std::clamp(period, 1, 1 << 16);
  for (int octave = 0; octave < std::clamp(octaves, 1, 12); ++octave) {
    const glm::vec3 wrapped = glm::mod(point, static_cast<float>(period));
    const glm::vec3 blend = glm::smoothstep(0.0F, 1.0F, glm::fract(wrapped));
    // Interpolate the hashed values at the eight vertices of the lattice cell. The top 24 bits of a hash give
    // a value in [0, 1).
    for (unsigned vertex = 0; vertex < 8; ++vertex) {
      const glm::uvec3 offset(vertex & 1U, vertex >> 1U & 1U, vertex >> 2U);
      const glm::uvec3 lattice_point = (glm::uvec3(wrapped) + offset) % static_cast<unsigned>(period);
      std::uint32_t hash = lattice_point.x * 0x8DA6B343U ^ lattice_point.y * 0xD8163841U ^
                           (lattice_point.z + octave) * 0xCB1AB31FU;
      hash = (hash ^ hash >> 15U) * 0x9E3779B1U;
      const glm::vec3 weights = glm::mix(1.0F - blend, blend, glm::vec3(offset));
      sum += amplitude * weights.x * weights.y * weights.z * static_cast<float>(hash >> 8U) * 0x1p-24F;
    }
    amplitude_sum += amplitude;
    point *= 2;
    period *= 2;
    amplitude /= 2;
  }
  return sum / amplitude_sum;
}

}  // namespace orrery
