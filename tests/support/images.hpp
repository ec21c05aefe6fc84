#pragma once

#include <orrery/assets/image.hpp>

#include <glm/glm.hpp>

#include <cmath>

namespace orrery::test {

/// Returns the peak signal-to-noise ratio of `a` and `b` in dB, over RGB. It is infinite for identical
/// images.
inline double compute_psnr(const Image& a, const Image& b) {
  double squared_error = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) {
    const glm::dvec3 difference = glm::dvec3(a.pixels[i]) - glm::dvec3(b.pixels.at(i));
    squared_error += glm::dot(difference, difference);
  }
  return 10 * std::log10(3 * 255.0 * 255 * static_cast<double>(a.pixels.size()) / squared_error);
}

}  // namespace orrery::test
