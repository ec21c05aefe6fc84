#include "proxies/distant_boxes.hpp"
#include "support/data.hpp"
#include "support/dense_check.hpp"
#include "support/errors.hpp"

#include <orrery/proxies.hpp>

namespace orrery::test {
namespace {

TEST(ModelCover, SeparatePartsFarFromOrigin) {
  const Model model = make_distant_boxes();
  const SphereModel result = cover(model, {.count = 12}, {.separate_parts = true, .fit = {.effort = 0}});
  ASSERT_EQ(result.groups.size(), 2);
  for (int part = 0; part < 2; ++part) {
    std::vector<Triangle> triangles = extract_triangles(model.meshes[0]);
    for (Triangle& triangle : triangles) {
      for (glm::dvec3& vertex : triangle) vertex.x += 6.4e6 + 0.02 * part;
    }
    EXPECT_EQ(sample_max_gap(triangles, result.groups[part].spheres), 0);
  }
  const CoverCheck check = check_cover(model, result.spheres());
  EXPECT_EQ(check.worst_gap, 0);
  EXPECT_NEAR(result.overshoot.value_or(0) / check.overshoot, 1, 0.02);
  EXPECT_LT(check.overshoot, 0.004);
}

TEST(ModelCover, RejectsPartsThatFillCavity) {
  Model shell{{make_box({2, 2, 2}), make_box({1.8, 1.8, 1.8})}, {{0, 0}, {1, 1}}, {"outer", "inner"}, {}};
  for (glm::uvec3& triangle : shell.meshes[1].triangles) std::swap(triangle.x, triangle.y);
  EXPECT_ERROR(cover(shell, {.overshoot = 0.4}, {.separate_parts = true, .fit = {.effort = 0}}),
               "into the model's cavities, more than the requested overshoot of 0.4");
}

TEST(ModelCover, RealModelsAreCovered) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  Random random(1);
  int small_model_count = 0;
  for (const std::filesystem::path& file : list_data_models()) {
    SCOPED_TRACE(file);
    const Model model = read_model(file);
    const std::vector<Triangle> triangles = extract_triangles(flatten(model));
    const SphereModel result = cover(model, {.count = 16}, {.fit = {.effort = 0}});
    const std::vector<DSphere> spheres = result.spheres();
    EXPECT_EQ(sample_max_gap(triangles, spheres, 30'000), 0);

    // The brute-force checks of the overshoot and the interior are too slow for large models.
    if (triangles.size() > 2000) continue;
    ++small_model_count;
    EXPECT_GE(result.overshoot, sample_overshoot(triangles, spheres, 30));
    const DSphere bounds = enclosing_sphere(model);
    for (int i = 0; i < 200; ++i) {
      const glm::dvec3 point = bounds.center + bounds.radius * random.in_sphere();
      ASSERT_TRUE(compute_distance_to_spheres(spheres, point) == 0 ||
                  std::abs(sum_winding_number(point, triangles)) < 0.999);
    }
  }
  EXPECT_GT(small_model_count, 0) << "ORRERY_DATA has no model with at most 2000 triangles";
}

}  // namespace
}  // namespace orrery::test
