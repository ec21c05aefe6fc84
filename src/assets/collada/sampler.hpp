#pragma once

#include "assets/collada/document.hpp"

namespace orrery::detail::assets::collada {

/// A <sampler>: one or more numbers as a function of time in seconds.
class CurveSampler {
 public:
  /// Throws Error if the arrays of `element` are inconsistent.
  CurveSampler(const Document& document, const Element& element, ReadContext& context);

  /// The times of the keys, which never decrease.
  [[nodiscard]] const std::vector<double>& get_times() const { return times_; }
  /// The number of components of a value.
  [[nodiscard]] std::size_t get_width() const { return values_.width; }

  /// Writes the value at `time` to the start of `output`. There must be a key. With `is_transform`, 16
  /// numbers are a matrix.
  void evaluate(double time, bool is_transform, std::span<double> output) const;

 private:
  /// Returns the Bezier control point after `key` for `direction` 1, or before it for -1. `duration` is that
  /// of the segment.
  [[nodiscard]] glm::dvec2 get_control_point(std::size_t key, std::size_t component, int direction,
                                             double duration, bool is_hermite) const;

  std::vector<double> times_;
  Source values_;
  Source in_tangents_;
  Source out_tangents_;
  std::vector<std::string_view> interpolations_;
  bool has_tangents_ = false;
};

}  // namespace orrery::detail::assets::collada
