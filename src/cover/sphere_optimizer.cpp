#include "cover/sphere_optimizer.hpp"

#include "core/assert.hpp"

#include <tbb/parallel_for.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cover/sphere_optimizer.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::cover::HWY_NAMESPACE {

using namespace collision::HWY_NAMESPACE;

namespace {

using SphereState = SphereOptimizer::SphereState;
using RequiredOvershoots = SphereOptimizer::RequiredOvershoots;

/// A finite value that exceeds every distance in normalised coordinates.
constexpr float large_distance = 1e9F;

HWY_INLINE SimdFloat length(const SimdVec3& vector) { return hn::Sqrt(dot(vector, vector)); }
HWY_INLINE float min_of_lanes(SimdFloat values) { return hn::GetLane(hn::MinOfLanes(FloatTag(), values)); }
HWY_INLINE float sum_of_lanes(SimdFloat values) { return hn::GetLane(hn::SumOfLanes(FloatTag(), values)); }

/// Returns `base` to the power 2^`log2_exponent`, or 0 where `base` is at most `cutoff`.
HWY_INLINE SimdFloat raise_to_power(SimdFloat base, int log2_exponent, SimdFloat cutoff) {
  SimdFloat power = hn::IfThenElseZero(hn::Gt(base, cutoff), base);
  for (int i = 0; i < log2_exponent; ++i) power = power * power;
  return power;
}

/// Returns the base at which `raise_to_power` gives `power`.
inline float compute_root(float power, int log2_exponent) {
  return std::pow(power, std::ldexp(1.0F, -log2_exponent));
}

/// The kernel of `SphereOptimizer::update_depth`.
void update_depth(const SphereOptimizer& optimizer, SphereState& sphere, float smoothing_distance) {
  const std::vector<SampleSet::ObstacleBlock>& obstacles = optimizer.samples->obstacle_blocks;
  const SimdVec3 center = broadcast(sphere.center);
  const SimdFloat target_overshoot = broadcast(optimizer.target_overshoot);
  const SimdFloat max_depth = broadcast(large_distance);
  // Returns the depth relative to each obstacle of `block` from lane `i` on, given the distance to its
  // centre. The core of an obstacle is the part that the sphere must not enter, so a tolerance scale below 1
  // is equivalent to a larger obstacle.
  const auto compute_depths = [&](const SampleSet::ObstacleBlock& block, unsigned i,
                                  SimdFloat distance) HWY_ATTR {
    const SimdFloat core_radius =
        hn::NegMulAdd(load(block.tolerance_scales, i), target_overshoot, load(block.radii, i));
    return hn::IfThenElse(hn::Gt(core_radius, broadcast(0)), distance - core_radius - target_overshoot,
                          max_depth);
  };

  // Rebuild the Verlet list if it is stale. Moving the centre by the margin changes the difference between
  // two depths by at most twice the margin.
  if (!(glm::distance(sphere.center, sphere.list_center) <= sphere.list_margin)) {
    thread_local std::vector<Float8> block_depths;
    block_depths.resize(obstacles.size());
    SimdFloat min_depth = max_depth;
    for (std::uint32_t block = 0; block < obstacles.size(); ++block) {
      SimdFloat block_depth = max_depth;
      for (unsigned i = 0; i < bvh_width; i += simd_width) {
        const SimdFloat distance = length(center - load(obstacles[block].centers, i));
        block_depth = hn::Min(block_depth, compute_depths(obstacles[block], i, distance));
      }
      store(block_depth, block_depths[block], 0);
      min_depth = hn::Min(min_depth, block_depth);
    }
    sphere.list_center = sphere.center;
    sphere.list_margin = 0.12F * optimizer.target_overshoot;
    const SimdFloat depth_limit = broadcast(min_of_lanes(min_depth) + 2 * sphere.list_margin);
    sphere.nearby_obstacle_blocks.clear();
    for (std::uint32_t block = 0; block < obstacles.size(); ++block) {
      if (!hn::AllFalse(FloatTag(), hn::Le(load(block_depths[block], 0), depth_limit)))
        sphere.nearby_obstacle_blocks.push_back(block);
    }
  }

  SimdFloat min_depth = max_depth;
  SimdFloat tolerance_scale = broadcast(1);
  for (const std::uint32_t block : sphere.nearby_obstacle_blocks) {
    ORRERY_ASSERT(block < obstacles.size());
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      const SimdFloat depth =
          compute_depths(obstacles[block], i, length(center - load(obstacles[block].centers, i)));
      tolerance_scale = hn::IfThenElse(hn::Lt(depth, min_depth), load(obstacles[block].tolerance_scales, i),
                                       tolerance_scale);
      min_depth = hn::Min(min_depth, depth);
    }
  }
  sphere.depth = min_of_lanes(min_depth);
  sphere.weight = 1 / min_of_lanes(hn::IfThenElse(hn::Eq(min_depth, broadcast(sphere.depth)), tolerance_scale,
                                                  broadcast(1)));
  if (smoothing_distance == 0) return;

  // Average the directions away from the obstacles, with a cubic falloff in their depth beyond the nearest.
  SimdVec3 gradient_sum = broadcast(glm::vec3(0));
  SimdFloat weight_sum = broadcast(0);
  for (const std::uint32_t block : sphere.nearby_obstacle_blocks) {
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      const SimdVec3 from_obstacle = center - load(obstacles[block].centers, i);
      const SimdFloat distance = length(from_obstacle) + broadcast(1e-20F);
      const SimdFloat excess_depth = compute_depths(obstacles[block], i, distance) - broadcast(sphere.depth);
      const SimdFloat falloff =
          hn::ZeroIfNegative(broadcast(1) - excess_depth * broadcast(sphere.weight / smoothing_distance));
      const SimdFloat weight = falloff * falloff * falloff;
      gradient_sum = gradient_sum + from_obstacle * (weight / distance);
      weight_sum = weight_sum + weight;
    }
  }
  sphere.depth_gradient = reduce_sum(gradient_sum) / (sum_of_lanes(weight_sum) + 1e-20F);
}

/// Updates `optimizer.required_overshoots` for the points of `clusters`. `sphere_blocks` has all the spheres.
void update_required_overshoots(SphereOptimizer& optimizer, std::span<const SphereBlock> sphere_blocks,
                                std::span<const SampleSet::Cluster> clusters) {
  // Culling with a cluster's full radius would be exact. A sphere that this fraction wrongly culls only makes
  // a required overshoot slightly too high.
  constexpr float culling_radius_fraction = 0.7F;
  thread_local std::vector<Float8> lower_bounds;
  thread_local std::vector<std::uint32_t> candidates;
  lower_bounds.resize(sphere_blocks.size());
  for (const SampleSet::Cluster& cluster : clusters) {
    // A sphere is a candidate if its lower bound over the cluster is at most every sphere's upper bound.
    SimdFloat min_upper_bound = broadcast(infinity<float>);
    for (std::size_t block = 0; block < sphere_blocks.size(); ++block) {
      for (unsigned i = 0; i < bvh_width; i += simd_width) {
        const SimdFloat weight = load(sphere_blocks[block].weights, i);
        const SimdFloat margin = weight * broadcast(culling_radius_fraction * cluster.radius);
        const SimdFloat center_overshoot =
            hn::MulSub(length(load(sphere_blocks[block].centers, i) - broadcast(cluster.center)), weight,
                       load(sphere_blocks[block].offsets, i));
        store(center_overshoot - margin, lower_bounds[block], i);
        min_upper_bound = hn::Min(min_upper_bound, center_overshoot + margin);
      }
    }
    const SimdFloat limit = broadcast(min_of_lanes(min_upper_bound));
    candidates.clear();
    for (std::uint32_t block = 0; block < sphere_blocks.size(); ++block) {
      const unsigned candidate_lanes =
          collect_lane_mask([&](unsigned i) HWY_ATTR { return hn::Le(load(lower_bounds[block], i), limit); });
      for_each_bit(candidate_lanes,
                   [&](unsigned lane) HWY_ATTR { candidates.push_back(block * bvh_width + lane); });
    }

    for (std::uint32_t block = cluster.begin_block; block < cluster.end_block; ++block) {
      for (unsigned i = 0; i < bvh_width; i += simd_width) {
        const SimdVec3 points = load(optimizer.samples->point_blocks[block], i);
        SimdFloat best = broadcast(large_distance);
        SimdFloat second_best = best;
        SimdFloat best_index = broadcast(0);
        for (const std::uint32_t index : candidates) {
          const SphereBlock& spheres = sphere_blocks[index / bvh_width];
          const unsigned lane = index % bvh_width;
          const SimdFloat overshoot =
              hn::MulSub(length(points - broadcast(spheres.centers.get(lane))),
                         broadcast(spheres.weights[lane]), broadcast(spheres.offsets[lane]));
          best_index =
              hn::IfThenElse(hn::Lt(overshoot, best), broadcast(static_cast<float>(index)), best_index);
          second_best = hn::Min(second_best, hn::Max(overshoot, best));
          best = hn::Min(best, overshoot);
        }
        store(best, optimizer.required_overshoots[block].best, i);
        store(second_best, optimizer.required_overshoots[block].second_best, i);
        store(best_index, optimizer.required_overshoots[block].best_sphere_indices, i);
      }
    }
  }
}

/// Returns the largest required overshoot, and at least `float_error_bound`, so that it is a valid divisor.
float find_max_required_overshoot(const SphereOptimizer& optimizer) {
  SimdFloat max_overshoot = broadcast(float_error_bound);
  for (const RequiredOvershoots& required : optimizer.required_overshoots) {
    for (unsigned i = 0; i < bvh_width; i += simd_width)
      max_overshoot = hn::Max(max_overshoot, load(required.best, i));
  }
  return hn::GetLane(hn::MaxOfLanes(FloatTag(), max_overshoot));
}

/// The kernel of `SphereOptimizer::compute_power_mean`. It drops terms below 1e-6 of the largest.
float compute_power_mean(const SphereOptimizer& optimizer, int log2_exponent) {
  const SimdFloat cutoff = broadcast(compute_root(1e-6F, log2_exponent));
  SimdFloat sum = broadcast(0);
  for (const RequiredOvershoots& required : optimizer.required_overshoots) {
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      const SimdFloat normalized = load(required.best, i) * broadcast(1 / optimizer.max_required_overshoot);
      sum = sum + raise_to_power(normalized, log2_exponent, cutoff);
    }
  }
  const auto point_count = static_cast<float>(bvh_width * optimizer.required_overshoots.size());
  return optimizer.max_required_overshoot * compute_root(sum_of_lanes(sum) / point_count, log2_exponent);
}

/// Adds each sample point to the element of `direction_sums` for its best sphere: the weighted unit direction
/// from the centre to the point in xyz, and the weight in w. The weight is the point's term of the p-norm,
/// relative to the largest; points with a weight of at most 0.02 are skipped.
void accumulate_directions(const SphereOptimizer& optimizer, int log2_exponent,
                           std::span<glm::vec4> direction_sums) {
  const SimdFloat cutoff = broadcast(compute_root(0.02F, log2_exponent));
  for (std::size_t block = 0; block < optimizer.required_overshoots.size(); ++block) {
    const RequiredOvershoots& required = optimizer.required_overshoots[block];
    Float8 weights;
    const unsigned active_lanes = collect_lane_mask([&](unsigned i) HWY_ATTR {
      const SimdFloat normalized = load(required.best, i) * broadcast(1 / optimizer.max_required_overshoot);
      store(raise_to_power(normalized, log2_exponent, cutoff), weights, i);
      return hn::Gt(load(weights, i), broadcast(0));
    });
    for_each_bit(active_lanes, [&](unsigned lane) HWY_ATTR {
      const auto sphere_index = static_cast<std::uint32_t>(required.best_sphere_indices[lane]);
      ORRERY_ASSERT(sphere_index < direction_sums.size());
      const SphereState& sphere = optimizer.spheres[sphere_index];
      const float distance =
          std::max(optimizer.compute_radius(sphere, required.best[lane]), float_error_bound);
      const glm::vec3 to_point = optimizer.samples->point_blocks[block].get(lane) - sphere.center;
      direction_sums[sphere_index] += glm::vec4(to_point * (weights[lane] / distance), weights[lane]);
    });
  }
}

/// Returns the insertion gain of `sphere`. Unless `output` is empty, it also writes there the best overshoots
/// that `sphere` can change.
float evaluate_insertion(const SphereOptimizer& optimizer, const SphereState& sphere,
                         std::span<RequiredOvershoots> output) {
  constexpr int log2_exponent = 2;
  const SimdFloat cutoff = broadcast(0.01F);
  const SimdFloat scale = broadcast(1 / optimizer.max_required_overshoot);
  SimdFloat gain = broadcast(0);
  for (const SampleSet::Cluster& cluster : optimizer.samples->clusters) {
    const float max_distance =
        optimizer.compute_radius(sphere, optimizer.max_required_overshoot) + cluster.radius;
    if (length2(cluster.center - sphere.center) > max_distance * max_distance) continue;
    for (std::uint32_t block = cluster.begin_block; block < cluster.end_block; ++block) {
      for (unsigned i = 0; i < bvh_width; i += simd_width) {
        const SimdFloat distance =
            length(load(optimizer.samples->point_blocks[block], i) - broadcast(sphere.center));
        const SimdFloat old_best = load(optimizer.required_overshoots[block].best, i);
        const SimdFloat new_best = hn::Min(
            old_best, distance * broadcast(sphere.weight) - broadcast(optimizer.compute_offset(sphere)));
        gain = gain + raise_to_power(old_best * scale, log2_exponent, cutoff) -
               raise_to_power(new_best * scale, log2_exponent, cutoff);
        if (!output.empty()) store(new_best, output[block].best, i);
      }
    }
  }
  return sum_of_lanes(gain);
}

}  // namespace
}  // namespace orrery::detail::cover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::cover {
namespace {

HWY_EXPORT(update_depth);
HWY_EXPORT(update_required_overshoots);
HWY_EXPORT(find_max_required_overshoot);
HWY_EXPORT(compute_power_mean);
HWY_EXPORT(accumulate_directions);
HWY_EXPORT(evaluate_insertion);

/// Calls `process(begin, end)` on chunks of [0, `count`), in parallel if `count` exceeds `grain_size`.
template <class Function>
void for_each_chunk(std::size_t count, std::size_t grain_size, const Function& process) {
  if (count <= grain_size) return process(0, count);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, grain_size),
                    [&](const auto& range) { process(range.begin(), range.end()); });
}

}  // namespace

void SphereOptimizer::update_depth(SphereState& sphere, float smoothing_distance) const {
  HWY_DYNAMIC_DISPATCH(update_depth)(*this, sphere, smoothing_distance);
}

float SphereOptimizer::compute_power_mean(int log2_exponent) const {
  return HWY_DYNAMIC_DISPATCH(compute_power_mean)(*this, log2_exponent);
}

float SphereOptimizer::compute_insertion_gain(const SphereState& sphere) const {
  ORRERY_ASSERT(required_overshoots.size() == samples->point_blocks.size());
  return HWY_DYNAMIC_DISPATCH(evaluate_insertion)(*this, sphere, {});
}

void SphereOptimizer::add_sphere(SphereState sphere) {
  ORRERY_ASSERT(required_overshoots.size() == samples->point_blocks.size());
  HWY_DYNAMIC_DISPATCH(evaluate_insertion)(*this, sphere, required_overshoots);
  spheres.push_back(std::move(sphere));
}

void SphereOptimizer::set_target_overshoot(float overshoot) {
  target_overshoot = overshoot;
  for (SphereState& sphere : spheres) sphere.list_margin = -1;
  evaluate();
}

void SphereOptimizer::evaluate(float smoothing_distance) {
  ORRERY_ASSERT(!spheres.empty());
  std::vector<SphereBlock> blocks((spheres.size() + bvh_width - 1) / bvh_width);
  // Padding lanes require an infinite overshoot, so they are never the best.
  blocks.back().offsets.fill(-infinity<float>);
  constexpr std::size_t sphere_grain_size = 96;
  for_each_chunk(spheres.size(), sphere_grain_size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      update_depth(spheres[i], smoothing_distance);
      blocks[i / bvh_width].centers.set(i % bvh_width, spheres[i].center);
      blocks[i / bvh_width].weights[i % bvh_width] = spheres[i].weight;
      blocks[i / bvh_width].offsets[i % bvh_width] = compute_offset(spheres[i]);
    }
  });
  evaluate_points(blocks);
}

void SphereOptimizer::evaluate_points(std::span<const SphereBlock> blocks) {
  required_overshoots.resize(samples->point_blocks.size());
  // The cost of a cluster is linear in the sphere count.
  const std::size_t cluster_grain_size = 32'000 / (bvh_width * blocks.size() + 16);
  for_each_chunk(samples->clusters.size(), cluster_grain_size, [&](std::size_t begin, std::size_t end) {
    const std::span clusters = std::span(samples->clusters).subspan(begin, end - begin);
    HWY_DYNAMIC_DISPATCH(update_required_overshoots)(*this, blocks, clusters);
  });
  max_required_overshoot = HWY_DYNAMIC_DISPATCH(find_max_required_overshoot)(*this);
}

// Gradient descent with momentum. Each sphere's gradient is divided by the total weight of its own points, so
// that a sphere with few active points moves as fast as the others. Its step scale grows while the gradient
// agrees with its velocity, and shrinks when the gradient reverses.
void SphereOptimizer::run_descent(int step_count, int first_log2_exponent, int last_log2_exponent) {
  constexpr float step_growth = 1.2F;
  constexpr float step_decay = 0.6F;
  constexpr float max_step_scale = 4;
  constexpr float momentum = 0.7F;
  constexpr float reversal_momentum = 0.3F;
  struct Motion {
    glm::vec3 velocity{0};
    float step_scale = 1;
  };

  std::vector<Motion> motions(spheres.size());
  std::vector<glm::vec4> direction_sums(spheres.size());
  for (int step = 0; step < step_count; ++step) {
    const int log2_exponent =
        first_log2_exponent + step * (last_log2_exponent - first_log2_exponent + 1) / step_count;
    // A term of the p-norm changes by a factor of about e over a distance of overshoot / p.
    const float step_length =
        std::ldexp(std::min(max_required_overshoot, 2 * target_overshoot), -log2_exponent);
    evaluate(2.0F * step_length);
    std::ranges::fill(direction_sums, glm::vec4(0));
    HWY_DYNAMIC_DISPATCH(accumulate_directions)(*this, log2_exponent, direction_sums);
    for (std::size_t i = 0; i < spheres.size(); ++i) {
      auto& [velocity, step_scale] = motions[i];
      const glm::vec4& sum = direction_sums[i];
      const glm::vec3 direction =
          sum.w > 0 ? glm::vec3(sum) / sum.w + spheres[i].depth_gradient : glm::vec3(0);
      const bool is_aligned = glm::dot(direction, velocity) >= 0;
      step_scale = is_aligned ? std::min(step_scale * step_growth, max_step_scale) : step_scale * step_decay;
      velocity = (is_aligned ? momentum : reversal_momentum) * velocity +
                 step_scale * step_length / spheres[i].weight * direction;
      spheres[i].center += velocity;
    }
  }
  evaluate();
}

}  // namespace orrery::detail::cover
#endif
