#include <orrery/assets/generate.hpp>
#include <orrery/assets/read_model.hpp>

#include "core/validate.hpp"

#include <glm/geometric.hpp>

#include <cmath>
#include <numbers>

namespace orrery {

using namespace detail;

Mesh make_knot(std::uint32_t segments, std::uint32_t sides) {
  if (segments < 3) throw_invalid_argument("segments", "at least 3", segments);
  if (sides < 3) throw_invalid_argument("sides", "at least 3", sides);
  constexpr std::size_t max_quads = model_limits::triangles / 2;
  validate_range("segments * sides", std::size_t{segments} * sides, Interval::closed(9, max_quads));
  constexpr double two_pi = 2 * std::numbers::pi;
  const auto evaluate_trefoil = [](double t) {
    return glm::dvec3(std::sin(t) + 2 * std::sin(2 * t), std::cos(t) - 2 * std::cos(2 * t), -std::sin(3 * t));
  };
  const auto get_vertex_index = [&](std::uint32_t segment, std::uint32_t side) {
    return segment % segments * sides + side % sides;
  };

  Mesh mesh;
  for (std::uint32_t segment = 0; segment < segments; ++segment) {
    const double t = two_pi * segment / segments;
    const glm::dvec3 tangent = glm::normalize(evaluate_trefoil(t + 1e-4) - evaluate_trefoil(t - 1e-4));
    const glm::dvec3 normal = glm::normalize(glm::cross(tangent, glm::dvec3(0, 0, 1)));
    const glm::dvec3 binormal = glm::cross(tangent, normal);
    const double tube_radius = 0.4 + 0.15 * std::sin(t + 1);
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = two_pi * side / sides;
      mesh.positions.emplace_back(evaluate_trefoil(t) +
                                  tube_radius * (std::cos(angle) * normal + std::sin(angle) * binormal));
      mesh.triangles.emplace_back(get_vertex_index(segment, side), get_vertex_index(segment, side + 1),
                                  get_vertex_index(segment + 1, side + 1));
      mesh.triangles.emplace_back(get_vertex_index(segment, side), get_vertex_index(segment + 1, side + 1),
                                  get_vertex_index(segment + 1, side));
    }
  }
  return mesh;
}

}  // namespace orrery
