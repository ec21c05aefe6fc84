// Argument validation. Every message has the form "<name> must be <requirement>, got <value>", where the name
// is spelled as in the public API: `radius` for a parameter, `WorldSettings::step` for a field.
#pragma once

#include "core/format.hpp"

#include <limits>
#include <type_traits>

namespace orrery::detail {

/// Throws Error with the message "<name> must be <requirement>, got <value>".
template <class Value>
[[noreturn]] void throw_invalid_argument(const char* name, std::string_view requirement, const Value& value) {
  throw_error("{} must be {}, got {}", name, requirement, value);
}

/// An interval of real numbers. No interval contains NaN.
struct Interval {
  double min;
  double max;
  bool includes_min;
  bool includes_max;

  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  static constexpr Interval closed(double min, double max) { return {min, max, true, true}; }
  static constexpr Interval open(double min, double max) { return {min, max, false, false}; }
  static constexpr Interval left_open(double min, double max) { return {min, max, false, true}; }
  static constexpr Interval right_open(double min, double max) { return {min, max, true, false}; }

  static constexpr Interval finite() { return open(-unbounded, unbounded); }
  static constexpr Interval positive() { return open(0, unbounded); }
  static constexpr Interval non_negative() { return right_open(0, unbounded); }
  static constexpr Interval unit() { return closed(0, 1); }

  [[nodiscard]] constexpr bool contains(double value) const {
    return (includes_min ? value >= min : value > min) && (includes_max ? value <= max : value < max);
  }
};

/// Returns "in [min, max) unit", with a bracket for each end that `range` includes.
[[gnu::cold]] std::string describe_range(Interval range, std::string_view unit);

/// The error path of `validate_range`.
template <class Number>
[[noreturn, gnu::cold, gnu::noinline]] void throw_out_of_range(const char* name, Number value, Interval range,
                                                               const char* unit) {
  throw_invalid_argument(name, describe_range(range, unit), value);
}

/// Throws Error unless `range` contains `value`: "WorldSettings::step must be in (0, 1] s, got 2.5".
template <class Number>
  requires std::is_arithmetic_v<Number>
[[gnu::always_inline]] inline void validate_range(const char* name, Number value, Interval range,
                                                  const char* unit = "") {
  if (!range.contains(static_cast<double>(value))) throw_out_of_range(name, value, range, unit);
}

}  // namespace orrery::detail
