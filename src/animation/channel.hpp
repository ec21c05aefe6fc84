// Double-precision evaluation of a channel, as appendix C of the glTF 2.0 specification defines it.
#pragma once

#include <orrery/assets/structure.hpp>

namespace orrery::detail::animation {

using Property = AnimationChannel::Property;
using Interpolation = AnimationChannel::Interpolation;

/// Returns the index of the last of `times` that is at most `time`, or 0 if there is none.
inline std::size_t find_keyframe(std::span<const float> times, double time) {
  std::size_t first = 0;
  for (std::size_t count = times.size(); count > 1; count -= count / 2)
    first += times[first + count / 2] <= time ? count / 2 : 0;
  return first;
}

/// One animated value: a translation or a scale in xyz, a quaternion, or one morph weight in x.
class Curve {
 public:
  /// `morph_target` selects the weight of a `Property::morph_weights` channel.
  explicit Curve(const AnimationChannel& channel, std::size_t morph_target = 0)
      : channel_(&channel), morph_target_(morph_target) {}

  /// Returns the number of curves in `channel`.
  static std::size_t count_curves(const AnimationChannel& channel);

  [[nodiscard]] const AnimationChannel& channel() const { return *channel_; }
  [[nodiscard]] std::size_t morph_target() const { return morph_target_; }
  /// Returns element `index` of the channel's values; a cubic keyframe has three. A rotation is normalised
  /// unless the channel is cubic.
  [[nodiscard]] glm::dvec4 get_element(std::size_t index) const;
  /// Returns the value at `time`. A rotation is normalised.
  [[nodiscard]] glm::dvec4 sample(double time) const { return sample_segment(time, time); }
  /// Returns an upper bound on the distance from the value at the middle of the open interval (`start`,
  /// `end`) to any other value in it. For a rotation, it bounds the spectral norm of the difference of the
  /// matrices. No keyframe may be inside the interval.
  [[nodiscard]] double bound_deviation(double start, double end) const;
  /// Stores the value at `time` in `node`.
  void apply(double time, ModelNode& node) const;

 private:
  /// Evaluates, at `time`, the piece of the curve that contains `segment_time`.
  [[nodiscard]] glm::dvec4 sample_segment(double segment_time, double time) const;
  /// Returns the Bezier control points of the part [`start`, `end`] of the cubic segment after `keyframe`.
  [[nodiscard]] std::array<glm::dvec4, 4> get_control_points(std::size_t keyframe, double start,
                                                             double end) const;
  /// Whether the value changes continuously after `keyframe`, at `time`.
  [[nodiscard]] bool is_interpolated(std::size_t keyframe, double time) const;

  const AnimationChannel* channel_;
  std::size_t morph_target_;
};

/// Returns the curves of `clip` that affect `nodes`. Of several for one value, only the last is returned.
std::vector<Curve> list_curves(const AnimationClip& clip, std::span<const ModelNode> nodes);

/// Returns the angle between the unit vectors `a` and `b`, accurately even if it is small.
inline double compute_angle(const glm::dvec4& a, const glm::dvec4& b) {
  return 2 * std::atan2(glm::length(a - b), glm::length(a + b));
}

inline glm::dquat to_quaternion(const glm::dvec4& value) { return {value.w, value.x, value.y, value.z}; }

}  // namespace orrery::detail::animation
