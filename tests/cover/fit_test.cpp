#include "support/dense_check.hpp"
#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"

#include <orrery/cover.hpp>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

namespace orrery::test {
namespace {

const CoverOptions low_effort{.effort = 0.03};

/// Checks by dense sampling that `result` covers the surface of `mesh`, and its interior if `check_interior`
/// is set, and that the reported overshoot is an upper bound within 10%.
void expect_valid_cover(const TriangleSoup& mesh, const Cover& result, bool check_interior) {
  const std::vector<Triangle> triangles = mesh.triangles();
  EXPECT_EQ(sample_max_gap(triangles, result.spheres), 0);
  const double sampled_overshoot = sample_overshoot(triangles, result.spheres);
  EXPECT_GE(result.overshoot, sampled_overshoot);
  EXPECT_LE(result.overshoot, 1.1 * sampled_overshoot);
  if (!check_interior) return;
  Random random(1);
  const Sphere bounds = enclosing_sphere(mesh.vertices);
  for (int i = 0; i < 2000; ++i) {
    const glm::dvec3 point = glm::dvec3(bounds.center) + double{bounds.radius} * random.in_sphere();
    ASSERT_TRUE(compute_distance_to_spheres(result.spheres, point) == 0 ||
                std::abs(sum_winding_number(point, triangles)) < 0.5);
  }
}

ON_EACH_INSTRUCTION_SET(CoverSimd);

TEST_P(CoverSimd, ContainsSurfaceAndInterior) {
  const TriangleSoup mesh = make_sphere_mesh(4, 0.35);
  const Cover result = cover(mesh.view(), {.count = 20}, low_effort);
  EXPECT_EQ(result.spheres.size(), 20);
  expect_valid_cover(mesh, result, /*check_interior=*/true);
}

TEST(Cover, ContainsManyCoincidentTriangles) {
  const TriangleSoup triangle{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  TriangleSoup copies;
  while (copies.size() < 2000) copies.append(triangle);
  const Cover result = cover(copies.view(), {.count = 3}, low_effort);
  EXPECT_EQ(sample_max_gap(triangle.triangles(), result.spheres), 0);
}

TEST(Cover, ContainsLargeAndDegenerateTriangles) {
  const TriangleSoup triangle{{{0, 0, 0}, {3, 0, 0}, {0, 1, 1}}};
  const TriangleSoup segment{{{0, 0, 0}, {3, 1, 0}, {3, 1, 0}}};
  for (const TriangleSoup& mesh : {make_box_mesh({1, 1, 1}), make_box_mesh({4, 0.01, 3}),
                                   make_box_mesh({0.01, 0.01, 5}), triangle, segment}) {
    for (const std::size_t count : {3, 40}) {
      SCOPED_TRACE(testing::Message() << count << " spheres, vertices[1].z = " << mesh.vertices[1].z);
      expect_valid_cover(mesh, cover(mesh.view(), {.count = count}, low_effort),
                         /*check_interior=*/mesh.size() > 1);
    }
  }
}

TEST(Cover, ContainsSliversSpanningManySpheres) {
  Random random(5);
  TriangleSoup pipes;
  for (int i = 0; i < 6; ++i)
    pipes.append(make_pipe_mesh(12, 0.03), {0.3 * random.in_cube(), random.rotation()});
  EXPECT_EQ(sample_max_gap(pipes.triangles(), cover(pipes.view(), {.count = 150}, low_effort).spheres), 0);
}

TEST(Cover, ContainsBundlesOfSlivers) {
  for (const bool closed : {true, false}) {
    const TriangleSoup pipe = make_pipe_mesh(800, 0.2, closed);
    const Cover result = cover(pipe.view(), {.count = 12}, {.effort = 0});
    // Points along the long edges, which the power cells cut.
    for (const auto& [a, b, c] : pipe.triangles()) {
      for (int i = 0; i <= 50; ++i)
        ASSERT_EQ(compute_distance_to_spheres(result.spheres, glm::mix(b, c, i / 50.0)), 0);
    }
    const TriangleSoup coarse_pipe = make_pipe_mesh(40, 0.2, closed);
    EXPECT_LT(result.overshoot, 1.15 * cover(coarse_pipe.view(), {.count = 12}, {.effort = 0}).overshoot);
  }
}

TEST(Cover, FillsDoubleSidedSolid) {
  const TriangleSoup cube = make_box_mesh({1, 1, 1});
  TriangleSoup double_sided = TriangleSoup(cube).append(cube);
  for (std::size_t i = 0; i < cube.size(); ++i) double_sided.flip(i);
  const Cover result = cover(double_sided.view(), {.count = 32}, low_effort);
  expect_valid_cover(cube, result, /*check_interior=*/true);
  EXPECT_EQ(check_cover(double_sided.view(), result.spheres).solid_gap, 0);
  EXPECT_NEAR(measure_overshoot(double_sided.view(), result.spheres) / result.overshoot, 1, 0.03);
}

TEST(Cover, AcceptsOpenAndNonManifoldMeshes) {
  Random random(2);
  TriangleSoup with_hole = make_sphere_mesh(3, 0.3);
  with_hole.vertices.resize(with_hole.vertices.size() * 5 / 6);
  TriangleSoup with_flipped_faces = make_sphere_mesh(3, 0.3);
  for (std::size_t i = 0; i < with_flipped_faces.size(); i += 1 + random.index(12))
    with_flipped_faces.flip(i);
  TriangleSoup overlapping_boxes;
  for (int i = 0; i < 12; ++i)
    overlapping_boxes.append(make_box_mesh({1, 0.3, 0.2}), {0.5 * random.in_cube(), random.rotation()});
  TriangleSoup disconnected_triangles;
  for (int i = 0; i < 60; ++i)
    disconnected_triangles.append({{{0, 0, 0}, {0.5, 0, 0}, {0, 0.2, 0}}},
                                  {random.in_cube(), random.rotation()});
  const TriangleSoup boxes_sharing_edge =
      make_box_mesh({1, 1, 1}).append(make_box_mesh({1, 1, 1}), {{1, 1, 0}});
  for (const TriangleSoup& mesh :
       {with_hole, with_flipped_faces, overlapping_boxes, disconnected_triangles, boxes_sharing_edge}) {
    SCOPED_TRACE(testing::Message() << mesh.size() << " triangles");
    expect_valid_cover(mesh, cover(mesh.view(), {.count = 16}, low_effort),
                       /*check_interior=*/mesh.size() == overlapping_boxes.size());
  }
}

TEST(Cover, SparseFlippedFacesAddLittleOvershoot) {
  TriangleSoup mesh = make_sphere_mesh(24, 0.3);
  const double baseline_overshoot = cover(mesh.view(), {.count = 12}, low_effort).overshoot;
  for (std::size_t i = 0; i < mesh.size(); i += 23) mesh.flip(i);
  const Cover result = cover(mesh.view(), {.count = 12}, low_effort);
  EXPECT_LT(result.overshoot, 1.15 * baseline_overshoot);
  EXPECT_EQ(sample_max_gap(mesh.triangles(), result.spheres), 0);
  EXPECT_GE(result.overshoot, sample_overshoot(mesh.triangles(), result.spheres, 60));
}

TEST(Cover, RodIsNearOptimal) {
  // The optimum for a thin rod of length 10 is 10 equal spheres with an overshoot of 0.5.
  const TriangleSoup rod = make_box_mesh({10, 1e-4, 1e-4});
  EXPECT_NEAR(cover(rod.view(), {.count = 10}).overshoot, 0.51, 0.011);
  const Cover result = cover(rod.view(), {.overshoot = 0.53});
  EXPECT_EQ(result.spheres.size(), 10);
  EXPECT_LE(result.overshoot, 0.53);
}

TEST(Cover, OneSpherePerDisjointCube) {
  TriangleSoup cubes;
  for (int i = 0; i < 100; ++i)
    cubes.append(make_box_mesh({1, 1, 1}), {3 * glm::ivec3(i % 5, i / 5 % 5, i / 25)});
  const Cover result = cover(cubes.view(), {.overshoot = 0.39});
  EXPECT_EQ(result.spheres.size(), 100);
  EXPECT_NEAR(result.overshoot, (std::sqrt(3) - 1) / 2, 0.01);
  for (const glm::vec3& vertex : cubes.vertices)
    ASSERT_EQ(compute_distance_to_spheres(result.spheres, vertex), 0);
}

TEST(Cover, OneSpherePerNearbyComponent) {
  // The gaps are below twice the overshoot, but no sphere that contains two components meets the goal.
  TriangleSoup mesh;
  for (int i = 0; i < 12; ++i) mesh.append(make_sphere_mesh(3), {2.02 * glm::dvec3(i % 4, i / 4, 0)});
  EXPECT_EQ(cover(mesh.view(), {.overshoot = 0.12}, low_effort).spheres.size(), 12);
}

TEST(Cover, NearbyComponentsShareSpheres) {
  // Each block of eight cubes fits in one sphere.
  TriangleSoup mesh;
  for (int i = 0; i < 24; ++i) {
    const glm::ivec3 cell(i % 2 + i / 8 * 6, i / 2 % 2, i / 4 % 2);
    mesh.append(make_box_mesh({0.5, 0.5, 0.5}), {0.52 * glm::dvec3(cell)});
  }
  const Cover result = cover(mesh.view(), {.overshoot = 0.39}, low_effort);
  EXPECT_EQ(result.spheres.size(), 3);
  expect_valid_cover(mesh, result, /*check_interior=*/true);
}

TEST(Cover, SeparateComponentsNeedSumOfCounts) {
  // A rod of length 4 needs 4 spheres, and the cube and the triangle 1 each.
  Random random(3);
  TriangleSoup mesh = make_box_mesh({1, 1, 1});
  for (int i = 1; i <= 4; ++i)
    mesh.append(make_box_mesh({4, 1e-3, 1e-3}), {{6 * i, 0, 0}, random.rotation()});
  for (const std::size_t expected_count : {17, 18}) {
    const Cover result = cover(mesh.view(), {.overshoot = 0.6}, low_effort);
    EXPECT_EQ(result.spheres.size(), expected_count);
    EXPECT_LE(result.overshoot, 0.6);
    expect_valid_cover(mesh, result, /*check_interior=*/true);
    mesh.append({{{0, 5, 0}, {0.5, 5, 0}, {0, 5.5, 0}}});
  }
}

TEST(Cover, SingleSphereIsMinimal) {
  const TriangleSoup mesh = make_sphere_mesh(4, 0.35);
  const Cover result = cover(mesh.view(), {.count = 1});
  EXPECT_NEAR(result.spheres.at(0).radius, enclosing_sphere(mesh.vertices).radius, 1e-6);
  expect_valid_cover(mesh, result, /*check_interior=*/true);
  EXPECT_EQ(cover(mesh.view(), {.overshoot = 5}).spheres, result.spheres);
}

TEST(Cover, SinglePointMesh) {
  const TriangleSoup point{{{1, 2, 3}, {1, 2, 3}, {1, 2, 3}}};
  EXPECT_EQ(compute_distance_to_spheres(cover(point.view(), {.count = 4}, low_effort).spheres, {1, 2, 3}), 0);
}

TEST(Cover, OvershootDecreasesAtHighCounts) {
  const TriangleSoup mesh = make_box_mesh({3, 1, 0.2});
  const Cover result = cover(mesh.view(), {.count = 1000}, {.effort = 0});
  EXPECT_LT(result.overshoot, 0.85 * cover(mesh.view(), {.count = 500}, {.effort = 0}).overshoot);
  EXPECT_EQ(sample_max_gap(mesh.triangles(), result.spheres), 0);
}

TEST(Cover, InvariantToScaleTranslationAndTessellation) {
  const double baseline_overshoot =
      cover(make_box_mesh({3, 1, 0.5}).view(), {.count = 12}, {.effort = 0.3}).overshoot;
  for (const Transform& transform :
       {Transform{.scale = 1e-20}, Transform{.scale = 1e20}, Transform{{4096, 0, 0}}}) {
    const TriangleSoup mesh = TriangleSoup().append(make_box_mesh({3, 1, 0.5}, 8), transform);
    const Cover result = cover(mesh.view(), {.count = 12}, {.effort = 0.3});
    EXPECT_NEAR(result.overshoot / transform.scale / baseline_overshoot, 1, 0.06);
    EXPECT_EQ(sample_max_gap(mesh.triangles(), result.spheres), 0);
  }
}

TEST(Cover, DensityWeightingTightensFineRegions) {
  const TriangleSoup fine_box = make_box_mesh({1, 1, 1}, 16);
  const TriangleSoup mesh = TriangleSoup(fine_box).append(make_box_mesh({1, 1, 1}, 2), {{3, 0, 0}});
  const auto measure_fine_box_overshoot = [&](bool weight_by_density) {
    std::vector<DSphere> spheres =
        cover(mesh.view(), {.count = 60}, {.weight_by_density = weight_by_density}).spheres;
    EXPECT_EQ(sample_max_gap(mesh.triangles(), spheres), 0);
    std::erase_if(spheres, [](const DSphere& sphere) { return sphere.center.x > 1.5; });
    return sample_overshoot(make_box_mesh({1, 1, 1}).triangles(), spheres);
  };
  EXPECT_LT(measure_fine_box_overshoot(true), 0.9 * measure_fine_box_overshoot(false));
}

TEST(Cover, FloorReducesPenetration) {
  // The floor is the plane y = -0.5, with a normal that is not of unit length.
  const TriangleSoup mesh = make_box_mesh({1, 1, 1});
  const CoverPart part{.triangles = mesh.view(), .floor = glm::dvec4(0, 2, 0, 1)};
  const auto measure_penetration = [](const Cover& result) {
    double max_depth = 0;
    for (const auto& [center, radius] : result.spheres)
      max_depth = std::max(max_depth, radius - center.y - 0.5);
    return max_depth;
  };
  const Cover result = cover({&part, 1}, {.count = 30}, low_effort).at(0);
  expect_valid_cover(mesh, result, /*check_interior=*/true);
  EXPECT_NEAR(result.below_floor, measure_penetration(result), 1e-12);
  EXPECT_LT(result.below_floor, 0.6 * measure_penetration(cover(mesh.view(), {.count = 30}, low_effort)));
}

TEST(Cover, SharedCountMinimizesMaxOvershoot) {
  const TriangleSoup long_rod = make_box_mesh({12, 1e-3, 1e-3});
  const TriangleSoup short_rod = make_box_mesh({4, 1e-3, 1e-3});
  const std::vector<CoverPart> parts{
      {short_rod.view()}, {long_rod.view()}, {long_rod.view(), "fixed count", {.count = 2}}};
  const std::vector<Cover> covers = cover(parts, {.count = 18}, {.effort = 0.3});
  EXPECT_EQ(covers.at(0).spheres.size(), 4);
  EXPECT_EQ(covers.at(1).spheres.size(), 12);
  EXPECT_EQ(covers.at(2).spheres.size(), 2);
  EXPECT_ERROR(
      cover(parts, {.count = 3}),
      "CoverGoal::count must be at least 4 (2 of them for parts or links with their own goals), got 3");
}

TEST(Cover, IndependentOfThreadCount) {
  const TriangleSoup mesh = make_sphere_mesh(12, 0.3);
  const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, 5);
  const auto cover_with_threads = [&](int thread_count) {
    return tbb::task_arena(thread_count).execute([&] {
      return cover(mesh.view(), {.count = 120}, low_effort);
    });
  };
  const Cover serial = cover_with_threads(1);
  const Cover parallel = cover_with_threads(5);
  EXPECT_EQ(serial.spheres, parallel.spheres);
  EXPECT_EQ(serial.overshoot, parallel.overshoot);
}

TEST(Cover, ProgressAndCancellation) {
  const TriangleSoup mesh = make_box_mesh({3, 1, 1}).append(make_box_mesh({1, 1, 1}), {{4, 0, 0}});
  for (const CoverGoal& goal : {CoverGoal{.count = 12}, CoverGoal{.overshoot = 0.25}}) {
    std::vector<double> fractions;
    const auto record_progress = [&](double fraction) {
      fractions.push_back(fraction);
      return true;
    };
    static_cast<void>(cover(mesh.view(), goal, {.effort = 0.1, .progress = record_progress}));
    EXPECT_GT(fractions.size(), 10);
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_EQ(fractions.back(), 1);
    const auto cancel_early = [](double fraction) { return fraction < 0.1; };
    EXPECT_THROW(static_cast<void>(cover(mesh.view(), goal, {.progress = cancel_early})), Cancelled);
  }
}

TEST(Cover, RejectsInvalidGoals) {
  const TriangleSoup mesh = make_box_mesh({1, 1, 1});
  const std::string requirement = "exactly one of CoverGoal::count and CoverGoal::overshoot must be nonzero";
  EXPECT_ERROR(cover(mesh.view(), {}), requirement + ", got 0 and 0");
  EXPECT_ERROR(cover(mesh.view(), {3, 0.1}), requirement + ", got 3 and 0.1");
  EXPECT_ERROR(cover(mesh.view(), {.overshoot = NAN}), "CoverGoal::overshoot must be in [0, inf), got nan");
  EXPECT_ERROR(cover(mesh.view(), {.count = 5001}), "CoverGoal::count must be in [1, 5000], got 5001");
  EXPECT_ERROR(cover(mesh.view(), {.overshoot = 1e-6}),
               "an overshoot of 1e-06 needs more than the limit of 5000 spheres");
}

TEST(Cover, RejectsInvalidOptionsAndParts) {
  const TriangleSoup mesh = make_box_mesh({1, 1, 1});
  EXPECT_ERROR(cover(mesh.view(), {.count = 1}, {.effort = 1001}),
               "CoverOptions::effort must be in [0, 1000], got 1001");
  const CoverPart negative_rounding{.triangles = mesh.view(), .name = "box", .rounding = -1};
  EXPECT_ERROR(cover({&negative_rounding, 1}, {.count = 1}),
               "box: CoverPart::rounding must be in [0, inf), got -1");
  const CoverPart zero_normal{.triangles = mesh.view(), .floor = glm::dvec4(0, 0, 0, 1)};
  EXPECT_ERROR(cover({&zero_normal, 1}, {.count = 1}),
               "CoverPart::floor must be a finite plane with a nonzero normal, got (0, 0, 0, 1)");
}

}  // namespace
}  // namespace orrery::test
