#pragma once

#include "core/format.hpp"

#include <string_view>

namespace orrery::detail {

/// Throws Error if the arrays and objects in the JSON `text` nest deeper than `max_depth`. nlohmann::json
/// copies and prints recursively, so deep nesting would overflow the stack. Its parser callback also reports
/// the depth, but makes parsing quadratic in the length of an array.
inline void validate_json_depth(std::string_view text, std::size_t max_depth) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      // Skip the string literal, and the character after each backslash in it.
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_depth) {
      throw_error("the JSON nests deeper than the limit of {} levels", max_depth);
    }
  }
}

}  // namespace orrery::detail
