// The conservative first stage of a collision check, in floats, with one configuration in each SIMD lane.
#pragma once

#include "robot/checker/collision_model.hpp"

#include <array>

namespace orrery::detail::robot {

/// The maximum number of configurations in one call of `filter_pairs`.
inline constexpr std::size_t filter_block_size = 8;

/// A pair of parts whose bounding volumes overlap.
struct Candidate {
  /// Lower for a deeper overlap, which is more likely to be a collision.
  float priority;
  PartPair pair;
  /// Whether both parts are sphere models, so that the overlap is a collision.
  bool is_certain;
};

/// The candidates of each configuration of a block.
using CandidateLists = std::array<std::vector<Candidate>, filter_block_size>;

/// Validates the `count` consecutive `configurations`, and replaces `candidates[i]` with a superset of the
/// pairs that collide in configuration i. Unless `finds_all` is set, a configuration with a certain collision
/// gets no such list, and its bit is set in the result.
unsigned filter_pairs(const CollisionModel& model, const double* configurations, std::size_t count,
                      bool finds_all, CandidateLists& candidates);

}  // namespace orrery::detail::robot
