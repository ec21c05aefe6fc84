#include <orrery/scene.hpp>

#include <gtest/gtest.h>

#include <numbers>

namespace orrery::test {
namespace {

TEST(LightSubject, ExposureLimitsIlluminanceOfEnvironment) {
  constexpr double pi = std::numbers::pi;
  const auto compute_exposure = [](const HdrImage& image) {
    Scene scene;
    scene.sky.environment = std::make_shared<const HdrImage>(image);
    return light_subject(scene, {{}, 1}, {});
  };
  // A uniform radiance L gives an illuminance of pi L.
  HdrImage image{128, 64, std::vector(128UZ * 64, glm::vec3(1))};
  EXPECT_EQ(compute_exposure(image), 1);
  std::ranges::fill(image.pixels, glm::vec3(10));
  EXPECT_NEAR(compute_exposure(image), 6 / (10 * pi), 1e-3);
  EXPECT_NEAR(compute_exposure({1, 1, {glm::vec3(10)}}), 6 / (10 * pi), 1e-3);
  // A sun of one pixel, whose centre is 16.5 rows from the zenith, gives its radiance times its solid angle.
  std::ranges::fill(image.pixels, glm::vec3(0));
  image.pixels[16 * 128 + 37] = glm::vec3(20'000);
  EXPECT_NEAR(compute_exposure(image), 6 / (20'000 * std::pow(pi / 64, 2) * std::sin(16.5 * pi / 64)), 1e-3);
}

}  // namespace
}  // namespace orrery::test
