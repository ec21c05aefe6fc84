// Point distributions that are degenerate or adversarial for enclosing-sphere solvers.
#pragma once

#include "support/random.hpp"

#include <functional>
#include <string>
#include <vector>

namespace orrery::test {

struct PointDistribution {
  std::string name;
  /// Generates one point. The second argument is its index divided by the point count, in [0, 1).
  std::function<glm::dvec3(Random&, double)> generate_point;
};

inline std::vector<PointDistribution> get_distributions() {
  // `revolutions` is the angle divided by 2 pi.
  const auto sample_circle = [](double revolutions) {
    return glm::dvec3(std::cos(2 * std::numbers::pi * revolutions),
                      std::sin(2 * std::numbers::pi * revolutions), 0);
  };
  const auto sample_noise = [](Random& random) { return random.log_uniform(1e-9, 1e-3) * random.in_cube(); };
  return {
      {"gaussian", [](Random& random, double) { return random.gaussian(); }},
      {"uniform in sphere", [](Random& random, double) { return random.in_sphere(); }},
      {"cospherical", [](Random& random, double) { return random.direction(); }},
      {"nearly cospherical",
       [=](Random& random, double) { return random.direction() + sample_noise(random); }},
      {"hemisphere",
       [](Random& random, double) {
         const auto direction = random.direction();
         return direction.z < 0 ? -direction : direction;
       }},
      {"shallow cap", [](Random& random,
                         double) { return glm::normalize(0.01 * random.in_sphere() + glm::dvec3(0, 0, 1)); }},
      {"cocircular", [=](Random&, double t) { return sample_circle(t); }},
      {"nearly cocircular",
       [=](Random& random, double t) { return sample_circle(t) + sample_noise(random); }},
      {"cylinder",
       [=](Random& random, double t) { return sample_circle(t) + glm::dvec3(0, 0, random.index(2)); }},
      {"collinear", [](Random& random, double) { return glm::dvec3(random.uniform(), 0, 0); }},
      {"coplanar", [](Random& random, double) { return random.in_cube() * glm::dvec3(1, 1, 0); }},
      {"lattice", [](Random& random, double) { return glm::round(random.in_cube()); }},
      {"nearly duplicate vertices",
       [=](Random& random, double) { return glm::sign(random.in_cube()) + sample_noise(random); }},
      {"outward spiral",
       [=](Random&, double t) { return (1 + t) * (sample_circle(37 * t) + glm::dvec3(0, 0, t)); }},
      {"growing shell", [](Random& random, double t) { return (1 + 1e-4 * t) * random.direction(); }},
      {"exponential", [](Random& random, double t) { return std::pow(1e-20, 1 - t) * random.direction(); }},
  };
}

/// Returns `count` points from `distribution`, multiplied by `scale` and translated by `offset`. Half of the
/// sets are rotated randomly. The others stay axis-aligned, so that their degeneracies are exact.
template <class T>
std::vector<glm::vec<3, T>> make_points(const PointDistribution& distribution, Random& random,
                                        std::size_t count, double scale = 1,
                                        const glm::dvec3& offset = glm::dvec3(0)) {
  const glm::dquat rotation = random.index(2) == 0 ? random.rotation() : glm::dquat(1, 0, 0, 0);
  std::vector<glm::vec<3, T>> points;
  for (std::size_t i = 0; i < count; ++i) {
    const double t = static_cast<double>(i) / static_cast<double>(count);
    points.emplace_back(offset + scale * (rotation * distribution.generate_point(random, t)));
  }
  return points;
}

}  // namespace orrery::test
