// Sphere covers of a whole model.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/cover/check.hpp>
#include <orrery/cover/fit.hpp>
#include <orrery/proxies/sphere_model.hpp>

namespace orrery {

/// Settings for covering a model.
struct ModelCoverOptions {
  /// Gives each named part its own group of spheres, so that parts can move or collide separately.
  bool separate_parts = false;
  /// A plane to keep the spheres above, in the model's world space. A point `p` is above it if
  /// `dot(vec3(floor), p) + floor.w > 0`. See `CoverPart::floor` for its weight.
  std::optional<glm::dvec4> floor{};
  /// The settings of the sphere optimiser.
  CoverOptions fit{};
};

/// Returns spheres that meet `goal` and cover the triangles of all instances of `model`, in the model's world
/// space. They contain the exact coordinates in the file as well as their float values.
///
/// Throws Error if `model` has no triangles, if `goal` or `options` is out of range, or if `goal` cannot be
/// met. Throws Cancelled if `options.fit.progress` returns false.
[[nodiscard]] SphereModel cover(const Model& model, const CoverGoal& goal,
                                const ModelCoverOptions& options = {});

/// Measures how well `spheres`, in the model's world space, cover the triangles of all instances of `model`.
/// Throws Error if `model` has no triangles, or if a sphere is not finite or extends beyond about 1e9 times
/// the model's size.
///
/// `progress` is an optional callback, as `CoverOptions::progress` is. Throws Cancelled if it returns false.
[[nodiscard]] CoverCheck check_cover(const Model& model, std::span<const DSphere> spheres,
                                     const std::function<bool(double)>& progress = {});

}  // namespace orrery
