// Limits the penetration in slender stacks, which would otherwise buckle on their soft contacts. A tolerance
// is the largest such penetration, divided by the squared radius of a body.
#pragma once

#include "physics/island_set.hpp"

namespace orrery::detail::physics {

/// The size of a set of bodies that rest on each other.
struct Column {
  /// Whether a set of `count` bodies is checked for buckling.
  [[nodiscard]] static bool can_buckle(std::uint32_t count) { return count >= 3 && count <= 256; }
  /// Returns the tolerance if the lowest centre is at `bottom`, or infinity if the column cannot buckle.
  [[nodiscard]] float compute_tolerance(double bottom) const;

  std::uint32_t body_count = 0;
  double thickness_sum = 0;
  /// The height of the highest centre.
  double top = 0;
};

/// Finds the columns within a larger island, such as a tower that stands on a pile. They are the components
/// that loaded contacts connect above each height. It keeps its buffers between calls.
class ColumnFinder {
 public:
  /// Returns for each body of `island`, in order, the smallest tolerance of the columns that contain it. `up`
  /// is the unit vector against gravity.
  std::span<const float> compute_tolerances(const IslandSet& islands, const Island& island,
                                            const BodyStore& bodies, const glm::dvec3& up);

 private:
  /// A body, and the column of which it is the lowest.
  struct Node {
    double height;
    std::uint32_t index_in_island;
    Column column;
    /// The rank of the body whose column absorbs this one.
    std::uint32_t parent;
  };

  /// In ascending order of height. An index into this is a rank.
  std::vector<Node> nodes_;
  /// Indexed by `index_in_island`.
  std::vector<std::uint32_t> ranks_;
  std::vector<float> tolerances_;
  /// The lower and the higher rank of each loaded contact.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges_;
  DisjointSets components_;
};

}  // namespace orrery::detail::physics
