// The partition of a mesh into the closed surfaces that it was assembled from.
#pragma once

#include "cover/cover_mesh.hpp"
#include "cover/decomposition/segment.hpp"

namespace orrery::detail::cover {

/// Returns one segment for each part of `mesh`, or none unless there are 2 to `max_count` parts. `whole` has
/// the triangles of `mesh` and then its caps, in one cell. Each segment has a copy of that cell, which
/// contains only its own part.
std::vector<MeshSegment> split_into_parts(const CoverMesh& mesh, const MeshSegment& whole,
                                          std::size_t max_count);

}  // namespace orrery::detail::cover
