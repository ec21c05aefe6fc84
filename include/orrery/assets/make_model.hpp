// Models from the caller's arrays.
#pragma once

#include <orrery/assets/model.hpp>

namespace orrery {

/// Returns a model with one instance of the mesh (`positions`, `triangles`). Without triangles, it is a point
/// cloud. Throws Error if there are no positions, a position is not finite, an index is out of range, or a
/// count exceeds `model_limits`.
[[nodiscard]] Model make_model(std::vector<glm::vec3> positions, std::vector<glm::uvec3> triangles);

/// Returns a model with one instance of a double-precision mesh, which is stored as `read_model` would store
/// it: rounded to floats, with the error in `Mesh::rounding`, and relative to its centre if it is far from
/// the origin. Bounds and covers of the model therefore contain the exact `positions`.
///
/// Throws Error if there are no positions, a position is outside the range of a float, an index is out of
/// range, or a count exceeds `model_limits`.
[[nodiscard]] Model make_model(std::vector<glm::dvec3> positions, std::vector<glm::uvec3> triangles);

}  // namespace orrery
