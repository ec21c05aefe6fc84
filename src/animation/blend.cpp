// Samples tracks and accumulates them in one pass. Keyframes of a rotation are interpolated spherically, and
// clips are blended by a normalised weighted sum.
#include "animation/blend.hpp"

#include "core/grow_only.hpp"
#include "core/index.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "animation/blend.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "animation/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::animation::HWY_NAMESPACE {
namespace {

struct WeightedSum {
  PoseBlock values;
  Lanes weights;
};

/// A time within a timeline.
struct Cursor {
  std::size_t keyframe = 0;
  /// The fraction of the way to the next keyframe. It is 0 at the last one.
  float fraction = 0;
  /// The seconds to the next keyframe.
  float duration = 0;
};

HWY_INLINE Cursor locate_time(std::span<const float> times, double time) {
  const std::size_t keyframe = find_keyframe(times, time);
  if (keyframe + 1 == times.size() || time <= times[keyframe]) return {keyframe};
  const double duration = double{times[keyframe + 1]} - times[keyframe];
  return {keyframe, static_cast<float>((time - times[keyframe]) / duration), static_cast<float>(duration)};
}

template <std::size_t N>
using Value = std::array<Floats, N>;

template <std::size_t N>
HWY_INLINE Value<N> load_value(const Lanes* rows, std::size_t lane) {
  Value<N> value;
  for (std::size_t i = 0; i < N; ++i) value[i] = load(rows[i], lane);
  return value;
}

template <std::size_t N>
HWY_INLINE Value<N> scale_value(Value<N> value, Floats factor) {
  for (std::size_t i = 0; i < N; ++i) value[i] = hn::Mul(value[i], factor);
  return value;
}

/// Returns `sum + factor * value`.
template <std::size_t N>
HWY_INLINE Value<N> add_scaled(Value<N> sum, Floats factor, const Value<N>& value) {
  for (std::size_t i = 0; i < N; ++i) sum[i] = hn::MulAdd(factor, value[i], sum[i]);
  return sum;
}

HWY_INLINE Floats compute_dot(const Value<4>& a, const Value<4>& b) {
  return hn::Add(hn::MulAdd(a[0], b[0], hn::Mul(a[1], b[1])), hn::MulAdd(a[2], b[2], hn::Mul(a[3], b[3])));
}

/// Returns `quaternion` normalised, or the identity if it is zero.
HWY_INLINE Value<4> normalize_quaternion(Value<4> quaternion) {
  const Floats length_squared = compute_dot(quaternion, quaternion);
  const auto is_zero = hn::Lt(length_squared, broadcast(1e-36F));
  quaternion =
      scale_value(quaternion, hn::IfThenZeroElse(is_zero, hn::Div(broadcast(1), hn::Sqrt(length_squared))));
  quaternion[3] = hn::IfThenElse(is_zero, broadcast(1), quaternion[3]);
  return quaternion;
}

/// Returns sin(x) / x for x in [0, pi / 2], to within 1e-7, by its Taylor series.
HWY_INLINE Floats compute_sinc(Floats x) {
  const Floats square = hn::Mul(x, x);
  Floats sum = broadcast(-1.0F / 39916800);
  for (const float coefficient : {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F})
    sum = hn::MulAdd(sum, square, broadcast(coefficient));
  return sum;
}

template <std::size_t N>
HWY_INLINE Value<N> sample_cubic(const Lanes* rows, Cursor cursor, std::size_t lane) {
  Value<N> value = load_value<N>(rows + N, lane);
  if (const float t = cursor.fraction; t > 0) {
    const float u = 1 - t;
    value = scale_value(value, broadcast(u * u * (1 + 2 * t)));
    value = add_scaled(value, broadcast(cursor.duration * t * u * u), load_value<N>(rows + 2 * N, lane));
    value = add_scaled(value, broadcast(-cursor.duration * t * t * u), load_value<N>(rows + 3 * N, lane));
    value = add_scaled(value, broadcast(t * t * (1 + 2 * u)), load_value<N>(rows + 4 * N, lane));
  }
  if constexpr (N == 4) return normalize_quaternion(value);
  return value;
}

template <std::size_t N>
HWY_INLINE Value<N> sample_track(Interpolation interpolation, const Lanes* rows, Cursor cursor,
                                 std::size_t lane) {
  if (interpolation == Interpolation::step) return load_value<N>(rows + cursor.keyframe * N, lane);
  if (interpolation == Interpolation::cubic)
    return sample_cubic<N>(rows + cursor.keyframe * 3 * N, cursor, lane);
  constexpr std::size_t stride = N == 4 ? 5 : N;
  rows += cursor.keyframe * stride;
  const Value<N> first = load_value<N>(rows, lane);
  if (cursor.fraction == 0) return first;
  const auto get_weight = [&](float fraction) HWY_ATTR {
    if constexpr (N == 4) {
      // sin(t a) / sin(a) is t sinc(t a) / sinc(a), which needs no special case for a small angle.
      const Floats angle = load(rows[4], lane);
      return hn::Mul(hn::Mul(broadcast(fraction), compute_sinc(hn::Mul(broadcast(fraction), angle))),
                     hn::Div(broadcast(1), compute_sinc(angle)));
    } else {
      return broadcast(fraction);
    }
  };
  return add_scaled(scale_value(first, get_weight(1 - cursor.fraction)), get_weight(cursor.fraction),
                    load_value<N>(rows + stride, lane));
}

/// Returns `sum + weight * value`. A quaternion is first given the hemisphere of `sum`.
template <std::size_t N>
HWY_INLINE Value<N> accumulate_value(const Value<N>& sum, Floats weight, const Value<N>& value) {
  if constexpr (N == 4) weight = hn::CopySignToAbs(weight, compute_dot(sum, value));
  return add_scaled(sum, weight, value);
}

template <std::size_t N>
HWY_INLINE void store_value(const Value<N>& value, PoseBlock& block, std::size_t lane) {
  for (std::size_t i = 0; i < N; ++i) store(value[i], block.components[i], lane);
}

template <std::size_t N>
HWY_INLINE void accumulate_track(const Track& track, const Lanes* rows, Cursor cursor, float clip_weight,
                                 std::span<const Lanes> mask, WeightedSum& sum) {
  for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
    Floats weight = hn::Mul(load(rows[0], lane), broadcast(clip_weight));
    if (!mask.empty()) weight = hn::Mul(weight, load(mask[track.block], lane));
    const Value<N> value = sample_track<N>(track.interpolation, rows + 1, cursor, lane);
    store_value(accumulate_value(load_value<N>(sum.values.components.data(), lane), weight, value),
                sum.values, lane);
    store(hn::Add(load(sum.weights, lane), weight), sum.weights, lane);
  }
}

/// Replaces `block` with `sum`, plus its own share of the weight that remains.
template <std::size_t N>
HWY_INLINE void resolve_block(const WeightedSum& sum, PoseBlock& block) {
  for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
    const Floats remainder = hn::Max(hn::Sub(broadcast(1), load(sum.weights, lane)), broadcast(0));
    const Value<N> value = accumulate_value(load_value<N>(sum.values.components.data(), lane), remainder,
                                            load_value<N>(block.components.data(), lane));
    if constexpr (N == 4) {
      store_value(normalize_quaternion(value), block, lane);
    } else {
      store_value(value, block, lane);
    }
  }
}

void blend_clips(std::span<const WeightedClip> clips, std::span<const Lanes> mask,
                 std::size_t morph_block_count, std::span<PoseBlock> pose) {
  thread_local std::vector<WeightedSum> sum_buffer;
  grow_to_size(sum_buffer, pose.size());
  WeightedSum* const sums = sum_buffer.data();
  std::memset(sums, 0, pose.size() * sizeof(WeightedSum));
  for (const auto [clip, time, weight] : clips) {
    std::uint32_t timeline = no_index;
    Cursor cursor;
    for (const Track track : clip->tracks) {
      if (track.block >= pose.size()) continue;
      if (track.timeline != timeline) cursor = locate_time(clip->timelines[track.timeline], time);
      timeline = track.timeline;
      const Lanes* rows = &clip->rows[track.first_row];
      switch (track.component_count) {
        case 1: accumulate_track<1>(track, rows, cursor, weight, mask, sums[track.block]); break;
        case 3: accumulate_track<3>(track, rows, cursor, weight, mask, sums[track.block]); break;
        default: accumulate_track<4>(track, rows, cursor, weight, mask, sums[track.block]); break;
      }
    }
  }
  for (std::size_t i = morph_block_count; i < pose.size(); i += 3) {
    resolve_block<3>(sums[i], pose[i]);
    resolve_block<4>(sums[i + 1], pose[i + 1]);
    resolve_block<3>(sums[i + 2], pose[i + 2]);
  }
  for (std::size_t i = 0; i < morph_block_count; ++i) resolve_block<1>(sums[i], pose[i]);
}

}  // namespace
}  // namespace orrery::detail::animation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::animation {

HWY_EXPORT(blend_clips);

void blend_layer(std::span<const WeightedClip> clips, std::span<const Lanes> mask,
                 std::size_t morph_block_count, std::span<PoseBlock> pose) {
  if (!pose.empty()) HWY_DYNAMIC_DISPATCH(blend_clips)(clips, mask, morph_block_count, pose);
}

}  // namespace orrery::detail::animation
#endif
