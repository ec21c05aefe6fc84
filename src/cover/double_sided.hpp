#pragma once

#include "cover/cover_mesh.hpp"

namespace orrery::detail::cover {

/// Returns the triangles of `mesh` without the inner sides of its double-sided solids, which cancel the
/// winding number of the outer sides, or nothing if it has none. Every triangle of `mesh` must bound a solid,
/// as with `Interior::winding`.
std::optional<IndexedTriangles> remove_inner_sides(const CoverMesh& mesh);

}  // namespace orrery::detail::cover
