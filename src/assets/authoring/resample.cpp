#include "assets/authoring/resample.hpp"

#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"

#include <array>
#include <numeric>

namespace orrery::detail::assets {
namespace {

/// The property's value at one time.
struct CurveSample {
  double time;
  std::vector<double> values;
};

/// Finds the linear keyframes of one property.
class ChannelFitter {
 public:
  /// The error is small relative to `model_size`, which may be infinite, and to the range of the values.
  ChannelFitter(bool is_rotation, double model_size,
                const std::function<std::vector<double>(double)>& evaluate, std::size_t evaluation_cost,
                MemoryBudget& budget)
      : is_rotation_(is_rotation),
        model_size_(model_size),
        evaluate_(evaluate),
        evaluation_cost_(evaluation_cost),
        budget_(budget) {}

  /// `times` must be increasing, and not empty.
  std::vector<CurveSample> fit(std::span<const double> times) && {
    std::vector<CurveSample> keys;
    for (const double time : times) keys.push_back(sample(time));
    if (!is_rotation_) set_tolerance(keys);
    append(keys[0]);
    for (std::size_t i = 1; i < keys.size(); ++i) {
      // A step becomes two keyframes with one time: the key's value, and the limit from one side.
      const double offset = 1e-7 * (times[i] - times[i - 1]);
      const auto get_limit = [&](const CurveSample& key, double signed_offset) {
        const CurveSample limit{key.time, sample(key.time + signed_offset).values};
        return is_near(key, key, limit) ? key : limit;
      };
      const CurveSample start = get_limit(keys[i - 1], offset);
      const CurveSample end = get_limit(keys[i], -offset);
      append(start);
      subdivide(start, end, 0);
      append(keys[i]);
    }
    return std::move(keyframes_);
  }

 private:
  static constexpr double relative_tolerance = 1e-4;
  static constexpr double min_relative_tolerance = 1e-6;
  static constexpr double angle_tolerance = 1e-3;

  CurveSample sample(double time) {
    budget_.consume(evaluation_cost_, 1);
    return {time, evaluate_(time)};
  }

  void set_tolerance(std::span<const CurveSample> keys) {
    double range = 0;
    double magnitude = 0;
    const auto include = [&](const std::vector<double>& values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        range = std::max(range, std::abs(values[i] - keys[0].values[i]));
        magnitude = std::max(magnitude, std::abs(values[i]));
      }
    };
    for (std::size_t i = 0; i < keys.size(); ++i) {
      include(keys[i].values);
      if (i > 0) include(sample(std::lerp(keys[i - 1].time, keys[i].time, probe_fractions[0])).values);
    }
    // A path may be far longer than the model. Its error is then limited to that of a rotation of the model.
    const double tolerance =
        std::clamp(angle_tolerance * model_size_, min_relative_tolerance * range, relative_tolerance * range);
    tolerance_ = std::max(tolerance, std::numeric_limits<float>::epsilon() * magnitude);
  }

  /// Whether interpolating from `start` to `end` gives `actual` within the tolerance.
  [[nodiscard]] bool is_near(const CurveSample& start, const CurveSample& end,
                             const CurveSample& actual) const {
    const double fraction = end.time > start.time ? (actual.time - start.time) / (end.time - start.time) : 0;
    if (is_rotation_) {
      const auto to_quaternion = [](const CurveSample& key) {
        return glm::dquat(key.values[3], key.values[0], key.values[1], key.values[2]);
      };
      const double cosine =
          glm::dot(glm::normalize(glm::slerp(to_quaternion(start), to_quaternion(end), fraction)),
                   to_quaternion(actual));
      // cos(angle / 2) is about 1 - angle^2 / 8.
      return !(std::abs(cosine) < 1 - angle_tolerance * angle_tolerance / 8);
    }
    for (std::size_t i = 0; i < actual.values.size(); ++i) {
      if (std::abs(std::lerp(start.values[i], end.values[i], fraction) - actual.values[i]) > tolerance_)
        return false;
    }
    return true;
  }

  /// Appends the keyframes after `start`, up to and including `end`.
  void subdivide(const CurveSample& start, const CurveSample& end, int depth) {
    constexpr int max_depth = 12;
    const bool is_linear = depth == max_depth || std::ranges::all_of(probe_fractions, [&](double fraction) {
                             return is_near(start, end, sample(std::lerp(start.time, end.time, fraction)));
                           });
    if (is_linear) return append(end);
    const CurveSample middle = sample(std::midpoint(start.time, end.time));
    subdivide(start, middle, depth + 1);
    subdivide(middle, end, depth + 1);
  }

  /// Appends `key`. Of a run of equal values, only the first and the last are kept.
  void append(const CurveSample& key) {
    const std::size_t count = keyframes_.size();
    if (count >= 1 && keyframes_.back().values == key.values) {
      if (keyframes_.back().time == key.time) return;
      if (count >= 2 && keyframes_[count - 2].values == key.values) keyframes_.pop_back();
    }
    budget_.consume(key.values.size() + 1, sizeof(double));
    keyframes_.push_back(key);
  }

  /// They are not in a simple ratio, so that whole turns between two keys cannot look like no rotation.
  static constexpr std::array probe_fractions{0.4771, 0.2071, 0.7854};

  bool is_rotation_;
  double model_size_;
  const std::function<std::vector<double>(double)>& evaluate_;
  std::size_t evaluation_cost_;
  MemoryBudget& budget_;
  double tolerance_ = 0;
  std::vector<CurveSample> keyframes_;
};

/// Returns the length of the longest axis of `transform`.
double compute_max_scale(const glm::dmat3& transform) {
  return std::sqrt(std::max({length2(transform[0]), length2(transform[1]), length2(transform[2])}));
}

/// Returns `ReadContext::model_sizes`. A size that is unknown or 0 is infinite.
std::vector<double> compute_model_sizes(const ModelDesc& desc) {
  std::vector<double> mesh_sizes;
  for (const Mesh& mesh : desc.meshes) {
    double size_squared = 0;
    for (const glm::vec3& position : mesh.positions)
      size_squared = std::max(size_squared, length2(glm::dvec3(position - mesh.positions[0])));
    mesh_sizes.push_back(std::sqrt(size_squared));
  }
  const std::vector transforms = compute_world_transforms(desc.nodes);
  double world_size = 0;
  for (const Attachment& attachment : desc.attachments) {
    world_size =
        std::max(world_size, mesh_sizes[attachment.mesh] *
                                 compute_max_scale(transforms[attachment.node] * attachment.transform));
  }
  std::vector<double> sizes;
  for (const ModelNode& node : desc.nodes) {
    const double size = world_size / (node.parent ? compute_max_scale(transforms[*node.parent]) : 1);
    sizes.push_back(size > 0 ? size : infinity<double>);
  }
  return sizes;
}

}  // namespace

ClipResampler::ClipResampler(std::string name, const TimeRange& range, ReadContext& context)
    : clip_{std::move(name)}, range_(range), context_(context) {
  if (!(range.end >= range.start && range.end - range.start <= std::numeric_limits<float>::max()))
    throw_error("the clip {} has the invalid time range [{}, {}]", quote_for_message(clip_.name), range.start,
                range.end);
  if (context.model_sizes.empty()) context.model_sizes = compute_model_sizes(context.desc);
}

void ClipResampler::add_channel(std::uint32_t node, AnimationChannel::Property property,
                                std::span<const double> key_times, std::size_t evaluation_cost,
                                const std::function<std::vector<double>(double)>& evaluate) {
  context_.budget.consume(key_times.size(), 1);
  std::vector times{range_.start, range_.end};
  std::ranges::copy_if(key_times, std::back_inserter(times),
                       [&](double time) { return time > range_.start && time < range_.end; });
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());

  const bool is_rotation = property == AnimationChannel::Property::rotation;
  const double model_size =
      property == AnimationChannel::Property::translation ? context_.model_sizes[node] : infinity<double>;
  AnimationChannel& channel = clip_.channels.emplace_back(node, property);
  for (const auto& [time, values] :
       ChannelFitter(is_rotation, model_size, evaluate, evaluation_cost, context_.budget).fit(times)) {
    // q and -q are one rotation. The sign is chosen to be nearer the previous keyframe.
    const bool is_negated =
        is_rotation && !channel.values.empty() &&
        std::inner_product(values.begin(), values.end(), channel.values.end() - 4, 0.0) < 0;
    channel.times.push_back(static_cast<float>(time - range_.start));
    for (const double value : values)
      channel.values.push_back(static_cast<float>(is_negated ? -value : value));
  }
}

void ClipResampler::add_transform(std::uint32_t node, std::span<const double> key_times,
                                  std::size_t evaluation_cost,
                                  const std::function<ModelNode(double)>& evaluate) {
  using enum AnimationChannel::Property;
  for (const AnimationChannel::Property property : {translation, rotation, scale}) {
    add_channel(node, property, key_times, evaluation_cost, [&](double time) {
      const ModelNode pose = evaluate(time);
      if (property == rotation)
        return std::vector{pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w};
      const glm::dvec3& vector = property == translation ? pose.translation : pose.scale;
      return std::vector{vector.x, vector.y, vector.z};
    });
  }
}

void ClipResampler::add_morph_weights(std::uint32_t node, std::span<const double> key_times,
                                      std::size_t evaluation_cost,
                                      const std::function<std::vector<double>(double)>& evaluate) {
  add_channel(node, AnimationChannel::Property::morph_weights, key_times, evaluation_cost * sizeof(double),
              evaluate);
}

void ClipResampler::finish() && {
  if (!clip_.channels.empty()) context_.desc.clips.push_back(std::move(clip_));
}

double evaluate_bezier(const std::array<glm::dvec2, 4>& control_points, double time) {
  const auto evaluate_point = [&](double t) {
    const double s = 1 - t;
    return s * s * (s * control_points[0] + 3 * t * control_points[1]) +
           t * t * (3 * s * control_points[2] + t * control_points[3]);
  };
  // The curve's time never decreases along it, so bisection finds the parameter. The first guess is exact for
  // the usual, evenly spaced control points.
  const double duration = control_points[3].x - control_points[0].x;
  double min_parameter = 0;
  double max_parameter = 1;
  double parameter = (time - control_points[0].x) / duration;
  constexpr int max_iteration_count = 40;
  for (int i = 0; i < max_iteration_count; ++i) {
    const double error = evaluate_point(parameter).x - time;
    if (std::abs(error) <= 1e-9 * duration) break;
    (error < 0 ? min_parameter : max_parameter) = parameter;
    parameter = std::midpoint(min_parameter, max_parameter);
  }
  return evaluate_point(parameter).y;
}

}  // namespace orrery::detail::assets
