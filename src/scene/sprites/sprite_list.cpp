// Sprites and particles are culled, and then a counting sort on quantised depth assigns each its output
// index. Every instance is written once, directly to that index.
#include <orrery/bounds/cull.hpp>
#include <orrery/scene/sprite_list.hpp>

#include "core/assert.hpp"
#include "core/grow_only.hpp"
#include "core/prefetch.hpp"
#include "geometry/numeric.hpp"
#include "scene/sprites/sprite_state.hpp"

#include <numeric>

namespace orrery {

using namespace detail;
using namespace detail::scene;

namespace {

/// The prefetch distance, in loop iterations. Instances are written in sorted order, so their memory accesses
/// are scattered.
constexpr std::size_t instance_prefetch_distance = 16;

/// Returns the fractional frame index of `animation` after `seconds` of playback.
float compute_frame(const Animation& animation, double seconds) {
  const auto frame_count = static_cast<double>(animation.flipbook.frames()->size());
  const double frame = seconds * animation.frames_per_second;
  return static_cast<float>(animation.loop ? frame - frame_count * std::floor(frame / frame_count)
                                           : std::min(frame, frame_count - 1));
}

/// Returns the world-space `frustum` in coordinates relative to `origin`, padded for rounding.
Frustum to_local_frustum(Frustum frustum, const glm::dvec3& origin) {
  constexpr double relative_padding = 0x1p-21;
  for (glm::vec4& plane : frustum.planes)
    plane.w += static_cast<float>(glm::dot(glm::dvec3(plane), origin) + relative_padding * std::abs(plane.w));
  return frustum;
}

}  // namespace

void SpriteList::collect(const Sprites& sprites, const View& view) {
  const Sprites::State& state = *sprites.state_;
  animations_ = state.animations;
  // `cull` needs output capacity for every entry, including emitters and free slots.
  const std::size_t capacity = sprites.size() + state.entries.size();
  grow_to_size(visible_indices_, capacity);
  grow_to_size(depths_, capacity);
  grow_to_size(sorted_indices_, capacity);
  grow_to_size(instances_, capacity);

  // Cull the sprites and then each particle pool, and compute the depths of the visible elements.
  count_ = cull(view.frustum, state.bounding_spheres, visible_indices_).size();
  for (std::size_t i = 0; i < count_; ++i)
    depths_[i] = view.sort_key(state.entries[visible_indices_[i]].position - view.eye);
  range_ends_.assign(1, count_);
  for (const ParticlePool& pool : state.pools) {
    const Frustum frustum = to_local_frustum(view.frustum, pool.origin);
    const std::span<const float> x = pool.attributes[ParticlePool::position_x];
    const std::span<const float> y = pool.attributes[ParticlePool::position_y];
    const std::span<const float> z = pool.attributes[ParticlePool::position_z];
    const std::span<const float> radii = pool.attributes[ParticlePool::bounding_radius];
    const glm::vec3 eye_to_origin = pool.origin - view.eye;
    // Stores to `depths_` cannot alias a local copy, so its fields can stay in registers.
    const View view_copy = view;
    std::size_t visible_count = count_;
    for (const std::uint32_t i : cull(frustum, {x, y, z, radii}, std::span(visible_indices_).subspan(count_)))
      depths_[visible_count++] = view_copy.sort_key(eye_to_origin + glm::vec3(x[i], y[i], z[i]));
    count_ = visible_count;
    range_ends_.push_back(count_);
  }
  if (count_ == 0) return;
  sort_by_depth();

  // Write the sprites' instances, and then each pool's.
  std::size_t element = 0;
  for (; element < range_ends_[0]; ++element) {
    const Sprites::State::Entry& entry = state.entries[visible_indices_[element]];
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the entry holds a reference to the animation
    const Animation& animation = *state.animations[entry.animation_index];
    const float frame = compute_frame(animation, state.time - entry.spawn_time);
    instances_[sorted_indices_[element]] = {.position = entry.position - view.eye,
                                            .rotation = entry.rotation,
                                            .size = entry.size,
                                            .frame = frame,
                                            .animation = static_cast<float>(entry.animation_index),
                                            .color = entry.color};
  }
  for (std::size_t range_index = 1; const ParticlePool& pool : state.pools) {
    const float* x = pool.attributes[ParticlePool::position_x].data();
    const float* y = pool.attributes[ParticlePool::position_y].data();
    const float* z = pool.attributes[ParticlePool::position_z].data();
    const float* ages = pool.attributes[ParticlePool::age].data();
    const float* age_rates = pool.attributes[ParticlePool::age_rate].data();
    const float* initial_angles = pool.attributes[ParticlePool::initial_angle].data();
    const float* total_rotations = pool.attributes[ParticlePool::total_rotation].data();
    const Animation& animation = pool.emitter.animation;
    const glm::vec3 eye_to_origin = pool.origin - view.eye;
    const glm::vec2 size_range = pool.emitter.size;
    const auto last_frame = static_cast<float>(animation.flipbook.frames()->size() - 1);
    const auto animation_index = static_cast<float>(state.entries[pool.slot].animation_index);
    const bool has_frame_rate = animation.frames_per_second > 0;
    for (const std::size_t end = range_ends_[range_index++]; element < end; ++element) {
      // An instance can straddle two cache lines, so both of its ends are prefetched.
      const Instance* prefetch_target =
          &instances_[sorted_indices_[std::min(element + instance_prefetch_distance, count_ - 1)]];
      prefetch(prefetch_target);
      prefetch(&prefetch_target->color);

      const std::uint32_t i = visible_indices_[element];
      const float age = ages[i];
      Instance& instance = instances_[sorted_indices_[element]];
      instance.position = eye_to_origin + glm::vec3(x[i], y[i], z[i]);
      instance.rotation = initial_angles[i] + total_rotations[i] * age;
      instance.size = glm::vec2(glm::mix(size_range.x, size_range.y, age));
      instance.frame = has_frame_rate ? compute_frame(animation, age / age_rates[i]) : age * last_frame;
      instance.animation = animation_index;
      instance.color = pool.color_ramp[static_cast<int>(ParticlePool::max_ramp_index * age)];
    }
  }
  ORRERY_ASSERT(element == count_);
}

void SpriteList::sort_by_depth() {
  constexpr std::uint32_t bin_count = 1U << 15U;
  const std::span<const float> depths = std::span(depths_).first(count_);
  // Each element holds a bin index first, and then its output index.
  const std::span<std::uint32_t> indices = std::span(sorted_indices_).first(count_);

  // Reducing two elements per iteration halves the length of the dependency chains.
  float min_depth = infinity<float>;
  float max_depth = -infinity<float>;
  for (std::size_t i = 0; i < (count_ + 1) / 2; ++i) {
    const float first = depths[i];
    const float second = depths[count_ - 1 - i];
    min_depth = std::min(min_depth, std::min(first, second));
    max_depth = std::max(max_depth, std::max(first, second));
  }

  // Bin 0 is the farthest. The square root makes the bins finest near the eye.
  const float inverse_range = 1 / std::max(max_depth - min_depth, 1e-30F);
  std::ranges::transform(depths, indices.begin(), [=](float depth) {
    const float fraction = std::min(1.0F, std::sqrt((depth - min_depth) * inverse_range));
    return bin_count - 1 - static_cast<int>(fraction * (bin_count - 1));
  });
  bin_offsets_.assign(bin_count, 0);
  for (const std::uint32_t bin : indices) ++bin_offsets_[bin];
  std::exclusive_scan(bin_offsets_.begin(), bin_offsets_.end(), bin_offsets_.begin(), 0U);
  for (std::uint32_t& index : indices) index = bin_offsets_[index]++;
}

}  // namespace orrery
