#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/bounds/enclosing_sphere.hpp>

#include <vector>

namespace orrery {

/// Returns a sphere, fitted by `method`, that encloses all instances of `model` in the model's world space.
/// It is empty if there are no vertices. The radius includes a margin of `Mesh::rounding`, so the sphere
/// contains the exact coordinates in the file as well as their float values.
///
/// Throws Error if an `Instance::mesh` is out of range, or if the fit would read more than 4 billion
/// instanced vertices. `FitMethod::exact` skips instances that cannot affect the result.
[[nodiscard]] DSphere enclosing_sphere(const Model& model, FitMethod method = FitMethod::exact);

/// Returns a sphere, fitted by `method`, for each of `model.parts` in order. Each encloses the part's
/// instances in the model's world space, with a margin of `Mesh::rounding`, and is empty for a part with no
/// vertices.
///
/// Throws Error if an `Instance::mesh` or `Instance::part` is out of range, or if the fits would read more
/// than 4 billion instanced vertices in total.
[[nodiscard]] std::vector<DSphere> part_spheres(const Model& model, FitMethod method = FitMethod::exact);

}  // namespace orrery
