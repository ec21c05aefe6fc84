#pragma once

#include <orrery/assets/levels.hpp>

namespace orrery::detail::assets {

/// Returns LODs of `mesh` from finest to coarsest, by vertex clustering. Their errors cover only the
/// geometry. `mesh` must pass `check_mesh`, and have triangles.
std::vector<Level> cluster_vertices(const Mesh& mesh);

/// Sorts the triangles of a large `mesh` by their least vertex index if their order is incoherent, in which
/// case every pass over them would miss the cache. `mesh` must pass `check_mesh`.
void sort_incoherent_triangles(Mesh& mesh);

}  // namespace orrery::detail::assets
