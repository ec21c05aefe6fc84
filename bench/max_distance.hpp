#pragma once

#include <glm/vec3.hpp>

#include <span>

namespace orrery::bench {

/// Returns the maximum squared distance of `points` from the first point, ignoring a final partial block.
/// This single SIMD pass is the reference cost of reading every point, which any sphere fit must do.
float compute_max_distance_squared(std::span<const glm::vec3> points);

}  // namespace orrery::bench
