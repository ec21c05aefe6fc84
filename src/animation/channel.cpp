#include "animation/channel.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace orrery::detail::animation {
namespace {

/// Returns `quaternion` normalised, or the identity if it is zero.
glm::dvec4 normalize_rotation(const glm::dvec4& quaternion) {
  const double length = glm::length(quaternion);
  return length > 0 ? quaternion / length : glm::dvec4(0, 0, 0, 1);
}

/// Evaluates the blossom of a cubic Bezier curve. With equal parameters, that is a point of the curve.
glm::dvec4 evaluate_blossom(std::array<glm::dvec4, 4> points, const std::array<double, 3>& parameters) {
  for (std::size_t level = 0; level < 3; ++level) {
    for (std::size_t i = 0; i + level < 3; ++i)
      points[i] = glm::mix(points[i], points[i + 1], parameters[level]);
  }
  return points[0];
}

}  // namespace

std::size_t Curve::count_curves(const AnimationChannel& channel) {
  if (channel.property != Property::morph_weights) return 1;
  return channel.values.size() / channel.times.size() /
         (channel.interpolation == Interpolation::cubic ? 3 : 1);
}

glm::dvec4 Curve::get_element(std::size_t index) const {
  const std::vector<float>& values = channel_->values;
  if (channel_->property == Property::morph_weights)
    return {values[index * count_curves(*channel_) + morph_target_], 0, 0, 0};
  if (channel_->property != Property::rotation)
    return {values[3 * index], values[3 * index + 1], values[3 * index + 2], 0};
  const glm::dvec4 value(values[4 * index], values[4 * index + 1], values[4 * index + 2],
                         values[4 * index + 3]);
  return channel_->interpolation == Interpolation::cubic ? value : normalize_rotation(value);
}

bool Curve::is_interpolated(std::size_t keyframe, double time) const {
  return channel_->interpolation != Interpolation::step && keyframe + 1 < channel_->times.size() &&
         time >= channel_->times[keyframe];
}

std::array<glm::dvec4, 4> Curve::get_control_points(std::size_t keyframe, double start, double end) const {
  const double first_time = channel_->times[keyframe];
  const double duration = channel_->times[keyframe + 1] - first_time;
  const glm::dvec4 first = get_element(3 * keyframe + 1);
  const glm::dvec4 last = get_element(3 * keyframe + 4);
  const std::array points{first, first + duration / 3 * get_element(3 * keyframe + 2),
                          last - duration / 3 * get_element(3 * keyframe + 3), last};
  const double a = (start - first_time) / duration;
  const double b = (end - first_time) / duration;
  return {evaluate_blossom(points, {a, a, a}), evaluate_blossom(points, {a, a, b}),
          evaluate_blossom(points, {a, b, b}), evaluate_blossom(points, {b, b, b})};
}

glm::dvec4 Curve::sample_segment(double segment_time, double time) const {
  const std::vector<float>& times = channel_->times;
  const std::size_t keyframe = find_keyframe(times, segment_time);
  const bool is_rotation = channel_->property == Property::rotation;
  if (channel_->interpolation == Interpolation::cubic) {
    const glm::dvec4 value = is_interpolated(keyframe, segment_time)
                                 ? get_control_points(keyframe, time, time)[0]
                                 : get_element(3 * keyframe + 1);
    return is_rotation ? normalize_rotation(value) : value;
  }
  const glm::dvec4 first = get_element(keyframe);
  if (!is_interpolated(keyframe, segment_time)) return first;
  glm::dvec4 last = get_element(keyframe + 1);
  const double t = (time - times[keyframe]) / (double{times[keyframe + 1]} - times[keyframe]);
  if (!is_rotation) return first + t * (last - first);
  if (glm::dot(first, last) < 0) last = -last;
  const double angle = compute_angle(first, last);
  return angle == 0 ? first : glm::normalize(std::sin((1 - t) * angle) * first + std::sin(t * angle) * last);
}

// The curve lies in the convex hull of its control points, so the farthest of them bounds the distance. A
// rotation is a normalised positive combination of its control points. If each of those, normalised, is
// within d < 1 of the unit quaternion m, they lie in the convex cone of half-angle asin(d) about m, and so
// does the rotation. Quaternions at an angle a have matrices that differ by 2 sin(a).
double Curve::bound_deviation(double start, double end) const {
  const double middle = (start + end) / 2;
  const std::size_t keyframe = find_keyframe(channel_->times, middle);
  if (!is_interpolated(keyframe, middle)) return 0;
  const glm::dvec4 center = sample(middle);
  const bool is_rotation = channel_->property == Property::rotation;
  const auto get_distance = [&](const glm::dvec4& point) {
    return is_rotation ? std::min(2 * glm::distance(normalize_rotation(point), center), 2.0)
                       : glm::distance(point, center);
  };
  if (channel_->interpolation == Interpolation::linear)
    return std::max(get_distance(sample_segment(middle, start)), get_distance(sample_segment(middle, end)));
  return std::ranges::max(get_control_points(keyframe, start, end) | std::views::transform(get_distance));
}

void Curve::apply(double time, ModelNode& node) const {
  const glm::dvec4 value = sample(time);
  switch (channel_->property) {
    case Property::translation: node.translation = value; break;
    case Property::rotation: node.rotation = to_quaternion(value); break;
    case Property::scale: node.scale = value; break;
    case Property::morph_weights: node.morph_weights[morph_target_] = static_cast<float>(value.x); break;
  }
}

std::vector<Curve> list_curves(const AnimationClip& clip, std::span<const ModelNode> nodes) {
  std::vector<Curve> curves;
  std::set<std::pair<std::uint32_t, Property>> targets;
  for (const AnimationChannel& channel : clip.channels | std::views::reverse) {
    if (!targets.emplace(channel.node, channel.property).second) continue;
    std::size_t count = Curve::count_curves(channel);
    if (channel.property == Property::morph_weights)
      count = std::min(count, nodes[channel.node].morph_weights.size());
    for (std::size_t i = 0; i < count; ++i) curves.emplace_back(channel, i);
  }
  return curves;
}

}  // namespace orrery::detail::animation
