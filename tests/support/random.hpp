#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cmath>
#include <numbers>
#include <random>

namespace orrery::test {

/// A seeded random number generator. The distributions are implemented here, because the standard library's
/// give different sequences with different vendors.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double min = 0, double max = 1) {
    return min + (max - min) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  double log_uniform(double min, double max) { return std::exp(uniform(std::log(min), std::log(max))); }
  /// Returns an integer in [0, count).
  std::size_t index(std::size_t count) { return engine_() % count; }

  /// Samples the standard normal distribution, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  glm::dvec3 gaussian() { return {normal(), normal(), normal()}; }
  glm::dvec3 in_cube() { return {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)}; }
  glm::dvec3 direction() { return glm::normalize(gaussian()); }
  glm::dvec3 in_sphere() {
    const double radius = std::cbrt(uniform());
    return radius * direction();
  }
  glm::dquat rotation() { return glm::normalize(glm::dquat{normal(), normal(), normal(), normal()}); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace orrery::test
