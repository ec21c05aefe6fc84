#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/collision/shape.hpp>

namespace orrery {

/// The type of collision proxy for a model. Every type contains all of the model's triangles, so a coarser
/// proxy never misses an intersection of surfaces.
enum class Precision : std::uint8_t {
  sphere,     ///< The minimal enclosing sphere.
  parts,      ///< The minimal enclosing sphere of each named part.
  spheres,    ///< A cover of 32 spheres, which takes a few tenths of a second to fit.
  hull,       ///< The convex hull.
  triangles,  ///< The exact triangle mesh.
  hulls,      ///< The default convex decomposition, as one mesh with `Interior::winding`.
};

/// Returns one collision shape of type `precision` for all instances of `model`, in the model's world space.
/// Queries report indices into `Model::parts` for `Precision::parts`, and into the triangles of
/// `flatten(model)` for `Precision::triangles`.
///
/// `interior` selects the solid region for `Precision::triangles`. Every other proxy is solid.
///
/// With `Precision::hulls`, intersection, containment and distance are those of the hulls' union. The faces
/// inside the union remain in the mesh, so a contact that penetrates as far as one can have its normal.
///
/// Throws Error if `precision` is `spheres`, `triangles` or `hulls` and `model` has no triangles.
[[nodiscard]] Shape collision_shape(const Model& model, Precision precision = Precision::triangles,
                                    Interior interior = Interior::closed_parts);

}  // namespace orrery
