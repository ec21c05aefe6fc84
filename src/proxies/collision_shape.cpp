#include <orrery/proxies/collision_shape.hpp>
#include <orrery/proxies/hull_model.hpp>
#include <orrery/proxies/model_bounds.hpp>
#include <orrery/proxies/model_cover.hpp>

#include "proxies/centered_mesh.hpp"

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Returns the union of the hulls of `model` as one mesh. The winding number of a point is the number of
/// hulls that contain it, however they overlap.
Shape make_hull_union(const Model& model) {
  const HullModel decomposition = decompose_convex(model);
  Mesh mesh;
  for (const auto& [vertices, triangles] : decomposition.groups[0].hulls) {
    const auto first_vertex = static_cast<std::uint32_t>(mesh.positions.size());
    for (const glm::uvec3& triangle : triangles) mesh.triangles.push_back(triangle + first_vertex);
    mesh.positions.append_range(vertices);
  }
  return Shape::mesh({mesh.positions, mesh.triangles}, Interior::winding).translated(decomposition.origin);
}

}  // namespace

Shape collision_shape(const Model& model, Precision precision, Interior interior) {
  if (precision == Precision::sphere) return Shape::sphere(enclosing_sphere(model));
  if (precision == Precision::parts) return Shape::spheres(part_spheres(model));
  if (precision == Precision::spheres)
    return Shape::spheres(cover(model, {.count = 32}, {.fit = {.effort = 0.25}}).spheres());
  if (precision == Precision::hulls) return make_hull_union(model);
  const CenteredMesh centered(model);
  if (precision == Precision::hull) return Shape::hull(centered.mesh.positions).translated(centered.origin);
  centered.validate_has_triangles();
  return Shape::mesh({centered.mesh.positions, centered.mesh.triangles}, interior)
      .translated(centered.origin);
}

}  // namespace orrery
