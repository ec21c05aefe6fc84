// Integrates the lobes of shaders/brdf.glsl over the hemisphere, whose normal is +Z.
#include "render/lighting/lobe_integrals.hpp"

#include <glm/glm.hpp>

#include <numbers>

namespace orrery::detail::render {
namespace {

constexpr int lobe_sample_count = 128;

/// The points of a Fibonacci lattice: the cosine and sine of an azimuth, and a uniform number in (0, 1).
using LobeSamples = std::array<glm::vec3, lobe_sample_count>;

/// Returns the weights of the reflectances at normal and at grazing incidence. The visible normals are
/// sampled as in Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023.
glm::vec2 integrate_ggx(const glm::vec3& view, float alpha, const LobeSamples& samples) {
  const auto compute_masking = [&](float cosine) {
    return std::sqrt(glm::mix(cosine * cosine, 1.0F, alpha * alpha));
  };
  const glm::vec3 stretch(alpha, alpha, 1);
  const glm::vec3 stretched_view = glm::normalize(view * stretch);
  const float view_masking = compute_masking(view.z);
  glm::vec2 sum(0);
  for (const glm::vec3& sample : samples) {
    const float z = sample.z * (1 + stretched_view.z) - stretched_view.z;
    const glm::vec3 half =
        glm::normalize(stretch * (glm::vec3(std::sqrt(1 - z * z) * glm::vec2(sample), z) + stretched_view));
    const float v_h = glm::dot(view, half);
    const float n_l = 2 * v_h * half.z - view.z;
    if (n_l <= 0) continue;
    const float square = (1 - v_h) * (1 - v_h);
    const float fresnel = square * square * (1 - v_h);
    sum += glm::vec2(1 - fresnel, fresnel) *
           (n_l * (view.z + view_masking) / (n_l * view_masking + view.z * compute_masking(n_l)));
  }
  return sum / float{lobe_sample_count};
}

/// Returns the albedo of a white sheen. The half vectors are sampled in proportion to the distribution times
/// their z.
float integrate_sheen(const glm::vec3& view, const LobeSamples& half_vectors) {
  float sum = 0;
  for (const glm::vec3& half : half_vectors) {
    const float v_h = glm::dot(view, half);
    const float n_l = 2 * v_h * half.z - view.z;
    if (n_l > 0) sum += n_l * v_h / (half.z * (n_l + view.z - n_l * view.z));
  }
  return std::min(sum / lobe_sample_count, 1.0F);
}

LobeTable compute_lobe_integrals() {
  // This is `min_shading_roughness` in shaders/material_layers.glsl.
  constexpr float min_roughness = 0.06F;
  LobeSamples samples{};
  for (int i = 0; i < lobe_sample_count; ++i) {
    const double azimuth = 2 * std::numbers::pi * std::numbers::phi * i;
    samples[i] = {std::cos(azimuth), std::sin(azimuth), (i + 0.5) / lobe_sample_count};
  }
  LobeTable table{};
  for (int row = 0; row < lobe_table_size; ++row) {
    const float roughness = std::max(static_cast<float>(row) / (lobe_table_size - 1), min_roughness);
    const float alpha = roughness * roughness;
    LobeSamples sheen_normals = samples;
    for (glm::vec3& normal : sheen_normals) {
      const float sine = std::pow(normal.z, alpha / (2 * alpha + 1));
      normal = {sine * glm::vec2(normal), std::sqrt(1 - sine * sine)};
    }
    for (int column = 0; column < lobe_table_size; ++column) {
      const float root = static_cast<float>(column) / (lobe_table_size - 1);
      const float n_v = std::max(root * root, 1e-4F);
      const glm::vec3 view(std::sqrt(1 - n_v * n_v), 0, n_v);
      table[row][column] = {integrate_ggx(view, alpha, samples), integrate_sheen(view, sheen_normals)};
    }
  }
  return table;
}

}  // namespace

const LobeTable& get_lobe_integrals() {
  static const LobeTable table = compute_lobe_integrals();
  return table;
}

}  // namespace orrery::detail::render
