#include <orrery/bounds.hpp>

#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::test {
namespace {

Frustum make_random_frustum(Random& random, double scale) {
  const glm::dmat4 projection = random.index(4) == 0
                                    ? glm::ortho(-9 * scale, 9 * scale, -scale, scale, 0.0, 70 * scale)
                                    : glm::perspective(random.uniform(0.1, 2.5), 1.5, scale, 60 * scale);
  return make_frustum(glm::mat4(
      glm::translate(projection * glm::mat4_cast(random.rotation()), 20 * scale * random.in_cube())));
}

Sphere make_random_sphere(Random& random, double scale) {
  if (random.index(50) == 0) return {glm::vec3(0), random.index(2) == 0 ? -1e-9F : Sphere().radius};
  return {50 * scale * random.in_cube(), static_cast<float>(scale * random.log_uniform(0.01, 8))};
}

/// Expects `visible` to list once each of `spheres` that intersects both frusta, and no other sphere unless
/// it is within `2e-4 * scale` of doing so.
void expect_visible(std::span<const std::uint32_t> visible, const Frustum& frustum,
                    std::span<const Sphere> spheres, double scale, const Frustum& second_frustum = {}) {
  const auto intersects_both = [&](const Sphere& sphere) {
    return intersects(frustum, sphere) && intersects(second_frustum, sphere);
  };
  std::vector<int> occurrences(spheres.size());
  for (const std::uint32_t index : visible) ++occurrences.at(index);
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    const Sphere inflated{spheres[i].center, spheres[i].radius + static_cast<float>(2e-4 * scale)};
    ASSERT_GE(occurrences[i], intersects_both(spheres[i]) ? 1 : 0) << i;
    ASSERT_LE(occurrences[i], !spheres[i].empty() && intersects_both(inflated) ? 1 : 0) << i;
  }
}

ON_EACH_INSTRUCTION_SET(Cull);

TEST_P(Cull, MatchesScalarIntersects) {
  Random random(1);
  for (const std::size_t count : {0, 1, 7, 8, 9, 31, 2000}) {
    for (const double scale : {1e-6, 1.0, 1e9}) {
      const Frustum frustum = make_random_frustum(random, scale);
      std::vector<Sphere> spheres(count);
      std::vector<float> x(count);
      std::vector<float> y(count);
      std::vector<float> z(count);
      std::vector<float> radius(count);
      for (std::size_t i = 0; i < count; ++i) {
        spheres[i] = make_random_sphere(random, scale);
        x[i] = spheres[i].center.x;
        y[i] = spheres[i].center.y;
        z[i] = spheres[i].center.z;
        radius[i] = spheres[i].radius;
      }
      std::vector<std::uint32_t> output(count);
      std::vector<std::uint32_t> soa_output(count);
      const std::span<std::uint32_t> visible = cull(frustum, spheres, output);
      expect_visible(visible, frustum, spheres, scale);
      EXPECT_TRUE(std::ranges::is_sorted(visible));
      EXPECT_TRUE(std::ranges::equal(visible, cull(frustum, {x, y, z, radius}, soa_output)));
    }
  }
}

TEST_P(Cull, KeepsTangentSpheresFarFromOrigin) {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const glm::vec3 normal = random.direction();
    const glm::vec3 center = 6e6 * random.in_cube();
    const Frustum frustum{{glm::vec4(normal, -glm::dot(normal, center) - 3)}};
    const double separation = -glm::dot(glm::dvec4(frustum.planes[0]), glm::dvec4(center, 1));
    const std::array spheres{Sphere{center, static_cast<float>(std::max(separation, 0.0) * 1.000001)}};
    std::array<std::uint32_t, 1> output{};
    ASSERT_EQ(cull(frustum, spheres, output).size(), 1);
  }
}

TEST_P(Cull, CullerMatchesBruteForceUnderUpdates) {
  Random random(3);
  Culler culler;
  std::vector<Sphere> spheres(9000);
  std::vector<std::uint32_t> output;
  for (int frame = 0; frame < 200; ++frame) {
    // Frame 0 is a bulk insertion, frame 40 moves many spheres, and frame 150 removes most. Other frames
    // change a few.
    const std::size_t change_count = frame == 0 || frame == 40 || frame == 150 ? 15'000 : 30;
    for (std::size_t change = 0; change < change_count; ++change) {
      const auto id = static_cast<std::uint32_t>(random.index(frame == 40 ? 3000 : spheres.size()));
      spheres[id] = frame == 150 ? Sphere() : make_random_sphere(random, 1);
      culler.set(id, spheres[id]);
    }
    culler.settle();
    if (frame % 7 != 0) continue;
    const Frustum frustum = make_random_frustum(random, 1);
    expect_visible(culler.cull(frustum, output), frustum, spheres, 1);
    const Frustum second_frustum = make_random_frustum(random, 1);
    expect_visible(culler.cull(frustum, output, second_frustum), frustum, spheres, 1, second_frustum);
    EXPECT_EQ(culler.size(), spheres.size() - std::ranges::count_if(spheres, &Sphere::empty));
    const DSphere extent = culler.extent();
    for (std::uint32_t id = 0; id < spheres.size(); ++id) {
      ASSERT_EQ(culler.sphere(id), spheres[id].empty() ? Sphere() : spheres[id]);
      ASSERT_TRUE(contains(extent, DSphere(spheres[id])));
    }
  }
}

TEST(CullValidation, RejectsInvalidArguments) {
  const std::vector<float> two_floats(2);
  const std::vector<float> three_floats(3);
  std::vector<std::uint32_t> output(2);
  EXPECT_ERROR(cull({}, {two_floats, two_floats, two_floats, three_floats}, output),
               "spheres.x, y, z and radius must have equal sizes, got 2, 2, 2 and 3");
  EXPECT_ERROR(cull({}, {three_floats, three_floats, three_floats, three_floats}, output),
               "output.size() must be at least the number of spheres, 3, got 2");
  Culler culler;
  EXPECT_ERROR(culler.set(0, {{NAN, 0, 0}, 1}), "sphere.center must be finite, got (nan, 0, 0)");
  EXPECT_ERROR(culler.set(Culler::max_ids, {{}, 1}), "id must be in [0, 100000000), got 100000000");
  EXPECT_EQ(culler.size(), 0);
}

}  // namespace
}  // namespace orrery::test
