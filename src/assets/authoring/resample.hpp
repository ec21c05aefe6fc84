// Converts animation curves to linear keyframes. The formats animate Euler angles, pivots and transform
// stacks, whose effect on a node's translation, rotation and scale is not a spline of the same keys.
#pragma once

#include "assets/authoring/read_context.hpp"

#include <functional>

namespace orrery::detail::assets {

/// The interval of a file's timeline that a clip plays, in seconds. `start` becomes the clip's time 0.
struct TimeRange {
  double start = 0;
  double end = 0;
};

/// Adds channels to one clip. In each function, `key_times` has the times at which `evaluate` may jump or
/// bend, in any order. Keyframes are added between them until the error is about 0.01% of the property's
/// range, or 1 mrad. The error of a translation is also at most 0.1% of the model's size, unless that is less
/// than 1e-6 of its range. `evaluation_cost` is the number of curves and transforms that one call evaluates.
class ClipResampler {
 public:
  /// `context.desc` must have all its nodes and attachments. Throws Error if `range` is not finite.
  ClipResampler(std::string name, const TimeRange& range, ReadContext& context);

  /// Animates the translation, rotation and scale of `node`, which are all that `evaluate` must set.
  void add_transform(std::uint32_t node, std::span<const double> key_times, std::size_t evaluation_cost,
                     const std::function<ModelNode(double)>& evaluate);

  /// Animates the morph weights of `node`. `evaluate` must return the same number of weights at every time.
  void add_morph_weights(std::uint32_t node, std::span<const double> key_times, std::size_t evaluation_cost,
                         const std::function<std::vector<double>(double)>& evaluate);

  /// Adds the clip to the model, unless it has no channels.
  void finish() &&;

 private:
  void add_channel(std::uint32_t node, AnimationChannel::Property property, std::span<const double> key_times,
                   std::size_t evaluation_cost, const std::function<std::vector<double>(double)>& evaluate);

  AnimationClip clip_;
  TimeRange range_;
  ReadContext& context_;
};

/// Returns the value at `time` of the cubic Bezier curve whose control points are (time, value) pairs. Their
/// times must be between those of the end points.
double evaluate_bezier(const std::array<glm::dvec2, 4>& control_points, double time);

}  // namespace orrery::detail::assets
