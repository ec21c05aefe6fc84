#include "cover/overlap/intruders.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cover/overlap/intruders.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::cover::HWY_NAMESPACE {

using namespace collision::HWY_NAMESPACE;

namespace {

/// Returns the penetration of `sphere` into the points `centers`.
HWY_INLINE SimdFloat compute_penetration(const Sphere& sphere, const SimdVec3& centers) {
  const SimdVec3 offset = centers - broadcast(sphere.center);
  return broadcast(sphere.radius) - hn::Sqrt(dot(offset, offset));
}

/// The kernel of `NearestIntruders::add_intruders`.
float insert_intruders(NearestIntruders& nearest, std::span<const Sphere> part_spheres,
                       std::span<const SphereLanes> other_spheres, const glm::mat4x3& to_part, float margin) {
  const std::array<SimdVec3, 3> rows = broadcast(glm::transpose(glm::mat3(to_part)));
  SimdFloat max_penetration = broadcast(-infinity<float>);
  for (const SphereLanes& block : other_spheres) {
    Vec3x8 centers;
    Float8 penetrations;
    const unsigned candidate_lanes = collect_lane_mask([&](unsigned i) HWY_ATTR {
      const SimdVec3 center = project(load(block.centers, i), rows) + broadcast(to_part[3]);
      SimdFloat penetration = broadcast(-infinity<float>);
      for (const Sphere& sphere : part_spheres)
        penetration = hn::Max(penetration, compute_penetration(sphere, center));
      penetration = penetration + load(block.radii, i) + broadcast(margin);
      max_penetration = hn::Max(max_penetration, penetration);
      store(center, centers, i);
      store(penetration, penetrations, i);
      return hn::Gt(penetration, broadcast(nearest.penetrations.back()));
    });
    for_each_bit(candidate_lanes, [&](unsigned lane) HWY_ATTR {
      if (penetrations[lane] <= nearest.penetrations.back()) return;
      unsigned index = std::min(nearest.count, NearestIntruders::capacity - 1);
      nearest.count = index + 1;
      for (; index > 0 && nearest.penetrations[index - 1] < penetrations[lane]; --index) {
        nearest.penetrations[index] = nearest.penetrations[index - 1];
        nearest.spheres[index] = nearest.spheres[index - 1];
      }
      nearest.penetrations[index] = penetrations[lane];
      nearest.spheres[index] = {centers.get(lane), block.radii[lane] + margin};
    });
  }
  return hn::GetLane(hn::MaxOfLanes(FloatTag(), max_penetration));
}

/// Writes each scenario's deepest penetration to `penetrations`, and its sphere's index times
/// `NearestIntruders::capacity` plus its intruder's index to `pair_indices`. Returns the lanes in which it
/// exceeds `min_penetration`.
unsigned find_deepest_pairs(const IntruderSet::Block& block, std::span<const Sphere> spheres,
                            float min_penetration, Float8& penetrations, Float8& pair_indices) {
  return collect_lane_mask([&](unsigned i) HWY_ATTR {
    SimdFloat deepest = broadcast(min_penetration);
    SimdFloat deepest_index = broadcast(0);
    for (unsigned intruder = 0; intruder < NearestIntruders::capacity; ++intruder) {
      const SimdVec3 centers = load(block.intruders[intruder].centers, i);
      const SimdFloat radii = load(block.intruders[intruder].radii, i);
      if (hn::AllTrue(FloatTag(), hn::Lt(radii, broadcast(0)))) break;
      SimdFloat index = broadcast(static_cast<float>(intruder));
      for (const Sphere& sphere : spheres) {
        const SimdFloat penetration = compute_penetration(sphere, centers) + radii;
        deepest_index = hn::IfThenElse(hn::Gt(penetration, deepest), index, deepest_index);
        deepest = hn::Max(deepest, penetration);
        index = index + broadcast(static_cast<float>(NearestIntruders::capacity));
      }
    }
    store(deepest, penetrations, i);
    store(deepest_index, pair_indices, i);
    return hn::Gt(deepest, broadcast(min_penetration));
  });
}

}  // namespace
}  // namespace orrery::detail::cover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::cover {
namespace {

HWY_EXPORT(insert_intruders);
HWY_EXPORT(find_deepest_pairs);

/// Calls `visit(lane, z + 1, pair_index)` for each scenario of `block` in which z + 1 is positive.
template <class Function>
void for_each_overlap(const IntruderSet::Block& block, std::span<const Sphere> spheres,
                      float smoothing_distance, const Function& visit) {
  Float8 penetrations;
  Float8 pair_indices;
  const unsigned lanes = HWY_DYNAMIC_DISPATCH(find_deepest_pairs)(block, spheres, -smoothing_distance,
                                                                  penetrations, pair_indices);
  for_each_bit(lanes, [&](unsigned lane) {
    visit(lane, penetrations[lane] / smoothing_distance + 1, static_cast<unsigned>(pair_indices[lane]));
  });
}

}  // namespace

std::vector<SphereLanes> pack_spheres(std::span<const Sphere> spheres) {
  std::vector<SphereLanes> blocks((spheres.size() + bvh_width - 1) / bvh_width);
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    blocks[i / bvh_width].centers.set(i % bvh_width, spheres[i].center);
    blocks[i / bvh_width].radii[i % bvh_width] = spheres[i].radius;
  }
  return blocks;
}

float NearestIntruders::add_intruders(std::span<const Sphere> part_spheres,
                                      std::span<const SphereLanes> other_spheres, const glm::mat4x3& to_part,
                                      float margin) {
  return HWY_DYNAMIC_DISPATCH(insert_intruders)(*this, part_spheres, other_spheres, to_part, margin);
}

void IntruderSet::add_scenario(const NearestIntruders& intruders, float weight, float other_penetration) {
  if (intruders.count == 0) return;
  if (lane_count_ == bvh_width) {
    blocks_.emplace_back();
    lane_count_ = 0;
  }
  Block& block = blocks_.back();
  const unsigned lane = lane_count_++;
  for (unsigned i = 0; i < intruders.count; ++i) {
    block.intruders[i].centers.set(lane, to_part_.apply_inverse(intruders.spheres[i].center));
    block.intruders[i].radii[lane] = static_cast<float>(intruders.spheres[i].radius / to_part_.scale);
  }
  const float other_depth = std::max(other_penetration / part_smoothing_distance_ + 1, 0.0F);
  block.weights[lane] = weight;
  block.other_terms[lane] = other_depth * other_depth;
}

void IntruderSet::append(const IntruderSet& other) {
  blocks_.append_range(other.blocks_);
  lane_count_ = bvh_width;
}

double IntruderSet::compute_loss(std::span<const Sphere> spheres) const {
  const auto smoothing_distance = static_cast<float>(part_smoothing_distance_ / to_part_.scale);
  double loss = 0;
  for (const Block& block : blocks_) {
    for_each_overlap(block, spheres, smoothing_distance, [&](unsigned lane, float depth, unsigned /*pair*/) {
      const float base = 1 + block.other_terms[lane];
      const float total = base + depth * depth;
      loss += block.weights[lane] * std::lerp(1 / base - 1 / total, std::log(total / base), tail_weight_);
    });
  }
  return loss;
}

void IntruderSet::add_gradients(std::span<const Sphere> spheres, std::size_t batch_index,
                                std::size_t max_block_count, std::span<glm::vec4> gradients) const {
  const auto smoothing_distance = static_cast<float>(part_smoothing_distance_ / to_part_.scale);
  const std::size_t block_count = std::min(max_block_count, blocks_.size());
  for (std::size_t i = 0; i < block_count; ++i) {
    const float scale =
        2 * static_cast<float>(blocks_.size()) / (static_cast<float>(block_count) * smoothing_distance);
    const Block& block = blocks_[(batch_index * block_count + i) % blocks_.size()];
    for_each_overlap(block, spheres, smoothing_distance, [&](unsigned lane, float depth, unsigned pair) {
      const float inverse = 1 / (1 + block.other_terms[lane] + depth * depth);
      const float slope =
          scale * block.weights[lane] * depth * inverse * (inverse * (1 - tail_weight_) + tail_weight_);
      const unsigned sphere = pair / NearestIntruders::capacity;
      const glm::vec3 offset =
          block.intruders[pair % NearestIntruders::capacity].centers.get(lane) - spheres[sphere].center;
      gradients[sphere] += glm::vec4(offset * (slope / (glm::length(offset) + 1e-20F)), slope);
    });
  }
}

}  // namespace orrery::detail::cover
#endif
