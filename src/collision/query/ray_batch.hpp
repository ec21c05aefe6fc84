// Casts of many rays against one mesh.
#pragma once

#include "collision/query/ray_columns.hpp"
#include "collision/shape/transformed_shape.hpp"

#include <variant>

namespace orrery::detail::collision {

/// World-space rays in any of the supported layouts.
using RayInput = std::variant<std::span<const Ray>, std::span<const DRay>, RayColumns>;
/// The first hit of each ray or, for an occlusion query, whether it hits.
using RayOutput = std::variant<std::span<std::optional<Hit>>, HitColumns, std::span<bool>>;

/// Stores the result of each of `rays` in `output`, and returns true. Returns false, and casts nothing, if
/// single rays are faster for this `target`, this number of rays or this instruction set.
bool try_ray_batch(const TransformedShape& target, const RayInput& rays, const RayOutput& output);

}  // namespace orrery::detail::collision
