#pragma once

#include <orrery/assets/generate.hpp>

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::test {

/// Returns two overlapping 3 cm boxes, 6,400 km from the origin, where floats cannot resolve them. Each box
/// is a part, and the second part's name needs escaping in text formats.
inline Model make_distant_boxes() {
  const auto make_transform = [](double x) { return glm::translate(glm::dmat4(1), {6.4e6 + x, 0, 0}); };
  return {{make_box({0.03, 0.01, 0.01})},
          {{0, 0, make_transform(0)}, {0, 1, make_transform(0.02)}},
          {"left", "ri\"ght\n"},
          {}};
}

}  // namespace orrery::test
