// Reads three-component vectors from the text formats. A braced list evaluates its elements in order.
#pragma once

#include "io/text_scanner.hpp"

#include <glm/vec3.hpp>

namespace orrery::detail::assets {

/// Reads three tokens on the current line. Throws Error unless each is a finite number.
inline glm::dvec3 read_point(TextScanner& scanner) {
  return {scanner.read_number(), scanner.read_number(), scanner.read_number()};
}

/// Reads three tokens on the current line. A token that is missing or is not a number gives NaN.
inline glm::vec3 read_vec3_or_nan(TextScanner& scanner) {
  return {parse_number_or_nan(scanner.read_token()), parse_number_or_nan(scanner.read_token()),
          parse_number_or_nan(scanner.read_token())};
}

}  // namespace orrery::detail::assets
