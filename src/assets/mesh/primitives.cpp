#include <orrery/assets/generate.hpp>

#include "geometry/validate.hpp"

#include <numbers>

namespace orrery {

using namespace detail;

namespace {

using std::numbers::pi;

void validate_revolution_arguments(double radius, double length, std::uint32_t sides) {
  validate_range("radius", static_cast<float>(radius), Interval::non_negative());
  validate_range("length", static_cast<float>(length), Interval::non_negative());
  validate_range("sides", sides, Interval::closed(4, 4096));
}

/// Returns the surface of revolution about the y axis of `rings`, which are (radius, height) pairs from the
/// bottom up. It is closed by poles at y = `-half_height` and `half_height`. `tessellation_error` bounds the
/// distance from the exact surface to the faces.
Mesh revolve_profile(const std::vector<glm::dvec2>& rings, double half_height, std::uint32_t sides,
                     double tessellation_error) {
  // Vertices 0 and 1 are the poles. The 2^-23 term bounds the error of rounding the positions to floats.
  Mesh mesh{{{0, -half_height, 0}, {0, half_height, 0}},
            {},
            round_up<float>(tessellation_error + 0x1p-23 * (half_height + rings[rings.size() / 2].x))};
  for (std::uint32_t ring = 0; ring < rings.size(); ++ring) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = 2 * pi * side / sides;
      mesh.positions.emplace_back(rings[ring].x * std::sin(angle), rings[ring].y,
                                  rings[ring].x * std::cos(angle));
      const std::uint32_t current = 2 + ring * sides + side;
      const std::uint32_t next = 2 + ring * sides + (side + 1) % sides;
      if (ring == 0) {
        mesh.triangles.emplace_back(0, next, current);
      } else {
        mesh.triangles.insert(mesh.triangles.end(),
                              {{current - sides, next - sides, next}, {current - sides, next, current}});
      }
      if (ring + 1 == rings.size()) mesh.triangles.emplace_back(1, current, next);
    }
  }
  return mesh;
}

}  // namespace

Mesh make_box(const glm::dvec3& size) {
  validate_components("size", glm::vec3(size), Interval::non_negative());
  Mesh mesh{{},
            {{0, 2, 3},
             {0, 3, 1},
             {4, 5, 7},
             {4, 7, 6},
             {0, 1, 5},
             {0, 5, 4},
             {2, 6, 7},
             {2, 7, 3},
             {0, 4, 6},
             {0, 6, 2},
             {1, 3, 7},
             {1, 7, 5}}};
  for (int vertex = 0; vertex < 8; ++vertex)
    mesh.positions.emplace_back(size * (glm::dvec3(vertex & 1, vertex >> 1 & 1, vertex >> 2) - 0.5));
  mesh.rounding = round_up<float>(glm::distance(glm::dvec3(mesh.positions.back()), size / 2.0));
  return mesh;
}

Mesh make_ball(double radius, std::uint32_t sides) { return make_capsule(radius, 0, sides); }

Mesh make_cylinder(double radius, double length, std::uint32_t sides) {
  validate_revolution_arguments(radius, length, sides);
  return revolve_profile({{radius, -length / 2}, {radius, length / 2}}, length / 2, sides,
                         radius * (1 - std::cos(pi / sides)));
}

Mesh make_capsule(double radius, double length, std::uint32_t sides) {
  validate_revolution_arguments(radius, length, sides);
  const std::uint32_t hemisphere_rings = (sides + 3) / 4;
  std::vector<glm::dvec2> rings;
  for (std::uint32_t ring = 1; ring <= hemisphere_rings; ++ring) {
    const double angle = pi / 2 * ring / hemisphere_rings;
    rings.emplace_back(radius * std::sin(angle), -radius * std::cos(angle) - length / 2);
  }
  for (std::uint32_t ring = length == 0 ? hemisphere_rings - 1 : hemisphere_rings; ring-- > 0;)
    rings.push_back(rings[ring] * glm::dvec2(1, -1));
  return revolve_profile(rings, radius + length / 2, sides, radius * std::pow(std::sin(pi / sides), 2));
}

}  // namespace orrery
