#include "core/validate.hpp"

namespace orrery::detail {

std::string describe_range(Interval range, std::string_view unit) {
  // Ten significant digits print every 32-bit limit as an integer, and hide the binary rounding of 0.1.
  return format_text("in {}{:.10g}, {:.10g}{}{}{}", range.includes_min ? '[' : '(', range.min, range.max,
                     range.includes_max ? ']' : ')', unit.empty() ? "" : " ", unit);
}

}  // namespace orrery::detail
