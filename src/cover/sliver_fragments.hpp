#pragma once

#include "collision/bvh/primitive_bvh.hpp"

#include <optional>

namespace orrery::detail::cover {

using namespace collision;

/// The triangles of a mesh, with its slivers split into shorter fragments. They form the same surface to
/// within rounding, but are not watertight.
struct SliverFragments {
  PrimitiveBvh bvh;
  /// For each primitive index of `bvh`, the slot of the mesh's triangle that contains the fragment.
  std::vector<std::uint32_t> source_slots;
};

/// Returns the fragments of the triangles of `bvh` if slivers in unrelated directions make its boxes overlap
/// so much that a query visits a large fraction of them. Otherwise returns nothing.
std::optional<SliverFragments> split_slivers(const PrimitiveBvh& bvh);

}  // namespace orrery::detail::cover
