#include "support/data.hpp"
#include "support/meshes.hpp"
#include "support/random.hpp"

#include <orrery/proxies.hpp>

#include <gtest/gtest.h>

namespace orrery::test {
namespace {

TEST(CollisionShape, RealModelsMatchBruteForceAndFitCoarserProxies) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  Random random(1);
  int large_model_count = 0;
  for (const std::filesystem::path& file : list_data_models()) {
    SCOPED_TRACE(file);
    const Model model = read_model(file);
    const std::vector<Triangle> triangles = extract_triangles(flatten(model));
    const Shape mesh_shape = collision_shape(model);
    const auto [center, radius] = mesh_shape.bounds();
    // Fixed overhead dominates the memory of a small mesh.
    if (triangles.size() > 200) {
      ++large_model_count;
      EXPECT_LE(mesh_shape.memory(), 100 * triangles.size());
    }

    const glm::dvec3 point = center + radius * random.in_sphere();
    double expected_distance = INFINITY;
    for (const Triangle& triangle : triangles)
      expected_distance = std::min(expected_distance, compute_point_triangle_distance(point, triangle));
    EXPECT_NEAR(closest_point(mesh_shape, {}, point).distance, expected_distance, 3e-6 * radius);

    for (const Precision precision : {Precision::sphere, Precision::parts, Precision::hull}) {
      const Shape proxy = collision_shape(model, precision);
      for (std::size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / 100) {
        ASSERT_LT(closest_point(proxy, {}, triangles[i][0]).distance, 1e-6 * radius);
      }
    }
  }
  EXPECT_GT(large_model_count, 0) << "ORRERY_DATA has no model with over 200 triangles";
}

TEST(CollisionShape, RealMeshesAreSolidExceptTerrain) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const auto is_solid = [](const char* name) {
    return collision_shape(read_model(get_data_directory() / "meshes" / name, {.weld = false})).solid();
  };
  for (const char* name : {"featuretype.STL", "hand_lowres.obj", "plane_holes.obj", "cycloidal.ply",
                           "../robots/vamp/panda/meshes/collision/link6.obj"})
    EXPECT_TRUE(is_solid(name)) << name;
  EXPECT_FALSE(is_solid("mountain.obj"));
}

}  // namespace
}  // namespace orrery::test
