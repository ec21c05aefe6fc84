#pragma once

#include "assets/authoring/read_context.hpp"
#include "assets/fbx/document.hpp"

namespace orrery::detail::assets::fbx {

/// An AnimationCurve object: one number as a function of time in seconds.
class Curve {
 public:
  /// Throws Error if the curve's arrays are inconsistent.
  Curve(const Object& object, double ticks_per_second, ReadContext& context);

  /// The times of the keys, which never decrease.
  [[nodiscard]] const std::vector<double>& get_times() const { return times_; }
  /// Whether all keys have one value.
  [[nodiscard]] bool is_constant() const { return is_constant_; }
  /// Returns the value at `time`. The curve must have a key.
  [[nodiscard]] double evaluate(double time) const;

 private:
  /// A key, and the segment that follows it.
  struct Key {
    double value = 0;
    std::uint32_t flags = 0;
    /// The slopes at the start and the end of a cubic segment.
    glm::dvec2 slopes{0};
    /// The lengths of those tangents, as fractions of the segment's duration.
    glm::dvec2 weights{1.0 / 3};
    /// The tension, the continuity and the bias of a TCB key.
    glm::dvec3 tcb_parameters{0};
  };

  /// The continuation of the curve before its first key, or after its last.
  struct Extrapolation {
    char mode = 'C';
    double max_cycle_count = 0;
  };

  /// Computes the slopes on both sides of key `index`, unless the file has them.
  void compute_slopes(std::size_t index);
  [[nodiscard]] double interpolate(double time) const;

  std::vector<double> times_;
  std::vector<Key> keys_;
  bool is_constant_ = true;
  Extrapolation before_;
  Extrapolation after_;
};

}  // namespace orrery::detail::assets::fbx
