#include "assets/collada/sampler.hpp"

#include "assets/authoring/resample.hpp"
#include "assets/collada/node_tree.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets::collada {
namespace {

constexpr std::size_t matrix_width = 16;

/// Interpolates the translations, rotations and scales of two row-major matrices. Interpolating their
/// elements would shrink a rotating node.
void interpolate_matrices(std::span<const double> start, std::span<const double> end, double fraction,
                          std::span<double> output) {
  ModelNode pose;
  ModelNode end_pose;
  decompose_matrix(make_row_major_matrix(start), pose);
  decompose_matrix(make_row_major_matrix(end), end_pose);
  pose.translation = glm::mix(pose.translation, end_pose.translation, fraction);
  pose.rotation = glm::slerp(pose.rotation, end_pose.rotation, fraction);
  pose.scale = glm::mix(pose.scale, end_pose.scale, fraction);
  const glm::dmat4 matrix = pose.compute_local_transform();
  for (int i = 0; i < std::ssize(start); ++i) output[i] = matrix[i % 4][i / 4];
}

}  // namespace

CurveSampler::CurveSampler(const Document& document, const Element& element, ReadContext& context)
    : times_(document.read_source(document.find_input_source(element, "INPUT")).numbers),
      values_(document.read_source(document.find_input_source(element, "OUTPUT"))),
      in_tangents_(document.read_source(document.find_input_source(element, "IN_TANGENT"))),
      out_tangents_(document.read_source(document.find_input_source(element, "OUT_TANGENT"))),
      interpolations_(document.read_names(document.find_input_source(element, "INTERPOLATION"))) {
  const std::string name = quote_for_message(get_display_name(element));
  if (values_.get_count() != times_.size())
    throw_error("the sampler {} has {} times, but {} values", name, times_.size(), values_.get_count());
  if (!std::ranges::all_of(times_, [](double time) { return std::isfinite(time); }) ||
      !std::ranges::is_sorted(times_))
    throw_error("the times of the sampler {} must be finite, and must not decrease", name);
  const auto is_complete = [&](const Source& tangents) {
    return tangents.numbers.size() == values_.numbers.size() ||
           tangents.numbers.size() == 2 * values_.numbers.size();
  };
  has_tangents_ = is_complete(in_tangents_) && is_complete(out_tangents_);
  for (const std::string_view interpolation : interpolations_) {
    if (interpolation == "CARDINAL" || interpolation == "BSPLINE")
      context.warnings.insert(format_text("{} interpolation is read as linear", interpolation));
  }
}

glm::dvec2 CurveSampler::get_control_point(std::size_t key, std::size_t component, int direction,
                                           double duration, bool is_hermite) const {
  const std::vector<double>& tangents = (direction > 0 ? out_tangents_ : in_tangents_).numbers;
  const std::size_t index = key * values_.width + component;
  // A tangent is a time and a value or, in COLLADA 1.4.0, only a value.
  const bool has_time = tangents.size() > values_.numbers.size();
  const glm::dvec2 key_point(times_[key], values_.numbers[index]);
  const double default_time = is_hermite ? duration : key_point.x + direction * duration / 3;
  glm::dvec2 point = has_time ? glm::dvec2(tangents[2 * index], tangents[2 * index + 1])
                              : glm::dvec2(default_time, tangents[index]);
  if (is_hermite) point = key_point + point * (direction / 3.0);
  point.x = key_point.x + direction * std::clamp(direction * (point.x - key_point.x), 0.0, duration);
  return point;
}

void CurveSampler::evaluate(double time, bool is_transform, std::span<double> output) const {
  const std::size_t next = std::ranges::upper_bound(times_, time) - times_.begin();
  const std::size_t key = std::max<std::size_t>(next, 1) - 1;
  const std::string_view interpolation =
      interpolations_.empty() ? "LINEAR" : interpolations_[std::min(key, interpolations_.size() - 1)];
  const std::span start = values_.get_element(key);
  if (next == 0 || next == times_.size() || time == times_[key] || interpolation == "STEP") {
    std::ranges::copy(start, output.begin());
    return;
  }
  const std::span end = values_.get_element(next);
  const double duration = times_[next] - times_[key];
  const double fraction = (time - times_[key]) / duration;
  const bool is_hermite = interpolation == "HERMITE";
  const bool is_cubic = has_tangents_ && (is_hermite || interpolation == "BEZIER");
  if (!is_cubic && values_.width == matrix_width && is_transform)
    return interpolate_matrices(start, end, fraction, output);
  for (std::size_t i = 0; i < values_.width; ++i) {
    output[i] = is_cubic ? evaluate_bezier({{{times_[key], start[i]},
                                             get_control_point(key, i, 1, duration, is_hermite),
                                             get_control_point(next, i, -1, duration, is_hermite),
                                             {times_[next], end[i]}}},
                                           time)
                         : std::lerp(start[i], end[i], fraction);
  }
}

}  // namespace orrery::detail::assets::collada
