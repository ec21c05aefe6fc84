// Checks a straight motion in joint space by adaptive bisection (Schwarzer, Saha and Latombe, 2004). A pair
// is free on an interval if its distance at the midpoint exceeds its motion bound.
#include <orrery/robot/collision_checker.hpp>

#include "robot/checker/motion_bound.hpp"
#include "robot/checker/sphere_filter.hpp"

namespace orrery::detail::robot {
namespace {

/// The clearance below which an edge may be rejected, relative to the smaller bounding radius.
constexpr double relative_edge_tolerance = 1e-3;
/// Ends the bisection for a shape with no extent, whose tolerance is 0.
constexpr int max_edge_depth = 40;

struct EdgeBuffers {
  std::vector<double> configurations;
  std::vector<double> half_widths;
  /// The undecided pairs of each level of the recursion, consecutively.
  std::vector<PartPair> pairs;
};

class EdgeCheck {
 public:
  EdgeCheck(const CollisionModel& model, std::span<const double> start, std::span<const double> end,
            EdgeBuffers& buffers)
      : model_(model), start_(start), end_(end), buffers_(buffers) {}

  /// Whether one of a few evenly spaced configurations collides, which decides most edges that do.
  bool has_colliding_sample(const CollisionChecker& checker) {
    buffers_.configurations.clear();
    for (std::size_t i = 0; i < filter_block_size; ++i)
      append_configuration(static_cast<double>(i) / (filter_block_size - 1));
    std::array<bool, filter_block_size> results{};
    checker.collides_batch(buffers_.configurations, results);
    return std::ranges::contains(results, true);
  }

  bool is_proven_free() {
    buffers_.half_widths.clear();
    for (std::size_t i = 0; i < start_.size(); ++i)
      buffers_.half_widths.push_back(std::abs(end_[i] - start_[i]) / 2);
    buffers_.pairs = model_.pairs;
    return is_interval_free(0.5, 0, 0);
  }

 private:
  void append_configuration(double t) {
    for (std::size_t i = 0; i < start_.size(); ++i)
      buffers_.configurations.push_back(std::lerp(start_[i], end_[i], t));
  }

  /// Tests the pairs from index `first_pair` on, over the interval of width `2^-depth` around `t`.
  bool is_interval_free(double t, int depth, std::size_t first_pair) {
    std::vector<PartPair>& pairs = buffers_.pairs;
    const std::size_t pair_count = pairs.size();
    const double width = std::ldexp(1.0, -depth);
    buffers_.configurations.clear();
    append_configuration(t);
    const Transform* frames = model_.compute_frames(buffers_.configurations.data());
    for (std::size_t i = first_pair; i < pair_count; ++i) {
      const PartPair pair = pairs[i];
      const Part& a = model_.parts[pair.source];
      const Part& b = model_.parts[pair.target];
      const double motion =
          width * compute_motion_bound(model_.get_tree(), frames, a, b, buffers_.half_widths.data());
      if (compute_bounds_separation(a, b, frames) > motion) continue;
      const double min_radius = std::min(a.bounds.radius, b.bounds.radius);
      // For a motion that is large relative to both parts, bisection is cheaper than the exact test.
      const bool is_large = motion > std::max(a.bounds.radius, b.bounds.radius) && depth < 4;
      if (!is_large && !are_parts_within(a, b, frames, motion)) continue;
      if (motion <= relative_edge_tolerance * min_radius || depth == max_edge_depth) return false;
      pairs.push_back(pair);
    }
    const bool is_free =
        pairs.size() == pair_count || (is_interval_free(t - width / 4, depth + 1, pair_count) &&
                                       is_interval_free(t + width / 4, depth + 1, pair_count));
    pairs.resize(pair_count);
    return is_free;
  }

  const CollisionModel& model_;
  std::span<const double> start_;
  std::span<const double> end_;
  EdgeBuffers& buffers_;
};

}  // namespace
}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail::robot;

bool CollisionChecker::edge_collides(std::span<const double> start, std::span<const double> end) const {
  kinematics().validate_configuration(start);
  kinematics().validate_configuration(end);
  thread_local EdgeBuffers buffers;
  EdgeCheck check(*model_, start, end, buffers);
  return check.has_colliding_sample(*this) || !check.is_proven_free();
}

}  // namespace orrery
