#include "proxies/centered_mesh.hpp"

#include <orrery/proxies/model_bounds.hpp>

#include "geometry/numeric.hpp"

namespace orrery::detail::proxies {

CenteredMesh::CenteredMesh(const Model& model) : origin(0) {
  // Untransformed positions are already floats, so copying them loses nothing.
  const auto is_transformed = [](const Instance& instance) { return instance.transform != glm::dmat4(1); };
  if (std::ranges::any_of(model.instances, is_transformed)) {
    const DSphere sphere = enclosing_sphere(model);
    if (max_abs(sphere.center) > 4 * sphere.radius) origin = sphere.center;
  }
  mesh = flatten(model, origin);
}

double CenteredMesh::get_world_rounding() const { return mesh.rounding + 0x1p-51 * max_abs(origin); }

void CenteredMesh::validate_has_triangles() const {
  if (mesh.triangles.empty()) throw Error("the model must have triangles, but has only points or lines");
}

}  // namespace orrery::detail::proxies
