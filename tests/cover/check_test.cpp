#include "support/dense_check.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"

#include <orrery/cover.hpp>

#include <numbers>

namespace orrery::test {
namespace {

using std::numbers::pi;

/// Returns `mesh` reflected in the plane x = 0, so that its triangles face the other way. For a box, the
/// diagonals of four faces change too.
TriangleSoup reflect_mesh(TriangleSoup mesh) {
  for (glm::vec3& vertex : mesh.vertices) vertex.x = -vertex.x;
  return mesh;
}

TriangleSoup make_double_sided(TriangleSoup mesh) { return mesh.append(invert_mesh(mesh)); }

/// Returns the first `count` triangles of `mesh`.
TriangleSoup take_triangles(TriangleSoup mesh, std::size_t count) {
  mesh.vertices.resize(3 * count);
  return mesh;
}

/// Whether `measure_overshoot` treats `point`, which is not on a triangle, as inside `mesh`.
bool is_measured_inside(const TriangleSoup& mesh, const glm::dvec3& point) {
  return measure_overshoot(mesh.view(), std::vector<DSphere>{{point, 0.01}}) < 1e-3;
}

TEST(CoverCheck, SphereInCubeMatchesAnalyticValues) {
  const TriangleSoup cube = TriangleSoup().append(make_box_mesh({20, 20, 20}), {{100, 0, 0}});
  // The empty sphere and the nested sphere must not affect the result.
  const std::vector<DSphere> spheres{{{100, 0, 0}, 12}, {}, {{101, 0, 0}, 3}};
  const CoverCheck check = check_cover(cube.view(), spheres);
  EXPECT_NEAR(check.uncovered, 1 - pi * (144 - 100) / 400, 1e-3);
  EXPECT_NEAR(check.worst_gap, std::sqrt(300) - 12, 1e-6);
  EXPECT_NEAR(check.overshoot, 2, 0.02);
  EXPECT_NEAR(check.area, 2400, 1e-6);
  EXPECT_NEAR(check.volume_ratio(), 4 * pi / 3 * 1728 / 8000, 1e-3);
}

TEST(CoverCheck, VolumesCountOverlapOnce) {
  const TriangleSoup boxes = make_box_mesh({2, 2, 2}).append(make_box_mesh({2, 2, 2}), {{1, 1, 0}});
  const CoverCheck check = check_cover(boxes.view(), std::vector<DSphere>{{{0, 0, 0}, 1}, {{1, 0, 0}, 1}});
  EXPECT_NEAR(check.mesh_volume, 14, 0.1);
  EXPECT_NEAR(check.sphere_volume, 8 * pi / 3 - 5 * pi / 12, 0.02);
}

TEST(CoverCheck, DetectsGapBetweenSamples) {
  // Three spheres at the vertices of a triangle miss its centroid by `gap`, or overlap it if `gap` is
  // negative.
  const TriangleSoup triangle{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (const double gap : {1e-6, -1e-6}) {
    const double radius = std::sqrt(2.0 / 3) - gap;
    const std::vector<DSphere> spheres{{{1, 0, 0}, radius}, {{0, 1, 0}, radius}, {{0, 0, 1}, radius}};
    EXPECT_NEAR(check_cover(triangle.view(), spheres).worst_gap, std::max(gap, 0.0), 1e-7);
  }
}

TEST(CoverCheck, RandomSpheresMatchDenseSampling) {
  using testing::AllOf, testing::Ge, testing::Le;
  Random random(1);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    // Each trial removes two more triangles, and includes a duplicate sphere.
    TriangleSoup mesh = make_sphere_mesh(2, 0.3);
    mesh.vertices.resize(mesh.vertices.size() - std::size_t{6} * trial);
    std::vector<DSphere> spheres(2 + random.index(12));
    for (DSphere& sphere : spheres) sphere = {random.in_sphere(), random.uniform(0.1, 0.8)};
    spheres.push_back(spheres[0]);
    const CoverCheck check = check_cover(mesh.view(), spheres);
    const double sampled_gap = sample_max_gap(mesh.triangles(), spheres);
    const double sampled_overshoot = sample_overshoot(mesh.triangles(), spheres, 2000);
    EXPECT_THAT(check.worst_gap, AllOf(Ge(sampled_gap - 1e-9), Le(sampled_gap + 0.01)));
    EXPECT_THAT(check.overshoot, AllOf(Ge(sampled_overshoot), Le(1.1 * sampled_overshoot)));
  }
}

TEST(CoverCheck, OvershootAtCavityCenter) {
  const TriangleSoup hollow_box = make_box_mesh({4, 4, 4}).append(invert_mesh(make_box_mesh({2, 2, 2})));
  EXPECT_NEAR(measure_overshoot(hollow_box.view(), std::vector<DSphere>{{{0.1, 0.2, 0}, 1.7}}), 1.01, 0.0101);
}

TEST(CoverCheck, DoubleSidedCubeIsSolid) {
  const TriangleSoup cube = make_box_mesh({2, 2, 2});
  const TriangleSoup inverted = invert_mesh(cube);
  // The same triangles, other diagonals, a finer tessellation, and a reverse side for only two faces.
  for (const TriangleSoup& inner_side :
       {inverted, reflect_mesh(cube), invert_mesh(make_box_mesh({2, 2, 2}, 3)),
        take_triangles(inverted, 4)}) {
    const TriangleSoup mesh = TriangleSoup(cube).append(inner_side);
    const CoverCheck check = check_cover(mesh.view(), std::vector<DSphere>{{{0, 0, 0}, 1.2}});
    EXPECT_NEAR(check.mesh_volume, 8, 0.01);
    EXPECT_NEAR(check.overshoot, 0.2, 0.005);
  }
}

TEST(CoverCheck, DoubleSidedSolidWithNonPlanarFacesOrHole) {
  Random random(6);
  for (int subdivisions = 2; subdivisions <= 5; ++subdivisions) {
    const Transform transform{{0, 0, 0}, random.rotation()};
    const TriangleSoup sphere = make_sphere_mesh(subdivisions, 0.1);
    TriangleSoup warped = sphere;
    // The reverse side of each quadrilateral has the other diagonal.
    for (std::size_t i = 0; i < sphere.vertices.size(); i += 6) {
      for (const int offset : {0, 5, 1, 1, 5, 2}) warped.vertices.push_back(sphere.vertices[i + offset]);
    }
    EXPECT_TRUE(is_measured_inside(TriangleSoup().append(warped, transform), {0, 0, 0}));
    const TriangleSoup with_hole = make_double_sided(take_triangles(sphere, sphere.size() - 2));
    EXPECT_TRUE(is_measured_inside(TriangleSoup().append(with_hole, transform), {0, 0, 0}));
  }
}

TEST(CoverCheck, DoubleSidedSurfaceHasNoInterior) {
  const TriangleSoup cube = make_box_mesh({2, 2, 2});
  EXPECT_FALSE(is_measured_inside(make_double_sided(take_triangles(cube, 2)), {-0.9, 0, 0}));
  EXPECT_FALSE(is_measured_inside(make_double_sided(take_triangles(cube, 10)), {0, 0, 0}));
}

TEST(CoverCheck, DoubleSidedPartsMixWithSingleSidedParts) {
  const TriangleSoup cube = make_box_mesh({2, 2, 2});
  const TriangleSoup double_sided = make_double_sided(cube);
  // The second cube overlaps the first, or shares a face, an edge, a vertex or nothing with it.
  for (const glm::dvec3& offset : {glm::dvec3(1.5, 0.3, 0.2), {2, 0, 0}, {2, 2, 0}, {2, 2, 2}, {3, 0, 0}}) {
    for (const TriangleSoup& second : {cube, double_sided}) {
      SCOPED_TRACE(testing::Message() << offset.x << ", " << offset.y << ": " << second.size());
      const TriangleSoup mesh = TriangleSoup(double_sided).append(second, {offset});
      EXPECT_TRUE(is_measured_inside(mesh, {0, 0, 0}));
      EXPECT_TRUE(is_measured_inside(mesh, offset));
      EXPECT_FALSE(is_measured_inside(mesh, {1.5, -1.2, 0}));
    }
  }
  // The cavity of a single-sided solid remains outside, however thin its wall.
  const TriangleSoup hollow_box =
      make_box_mesh({2.002, 2.002, 2.002}).append(invert_mesh(cube)).append(double_sided, {{3, 0, 0}});
  EXPECT_FALSE(is_measured_inside(hollow_box, {0, 0, 0}));
  EXPECT_TRUE(is_measured_inside(hollow_box, {3, 0, 0}));
}

TEST(CoverCheck, AdjacentInvertedCubesAreSolid) {
  TriangleSoup mesh;
  for (int i = 0; i < 3; ++i) mesh.append(invert_mesh(make_box_mesh({2, 2, 2})), {{2 * i, 0, 0}});
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(is_measured_inside(mesh, {2 * i, 0, 0}));
}

TEST(CoverCheck, SliverBundleGapMatchesAnalyticValue) {
  // Spheres on the axis of a pipe are farthest from the circle halfway between them. Moving the centres off
  // the axis leaves one farthest sliver. The third sphere has an empty power cell.
  constexpr double radius = 0.2;
  const TriangleSoup pipe = make_pipe_mesh(1000, radius);
  const glm::dvec3 offset = 0.05 * glm::normalize(glm::dvec3(1, -1, 0));
  const std::vector<DSphere> spheres{{offset - 0.8, 0.5}, {offset + 0.8, 0.5}, {offset + 0.8, 0.1}};
  const double expected_gap = std::hypot(0.8 * std::numbers::sqrt3, radius + 0.05) - 0.5;
  EXPECT_NEAR(check_cover(pipe.view(), spheres).worst_gap, expected_gap, 1e-6);
}

TEST(CoverCheck, CrossingSliversMatchBruteForce) {
  Random random(7);
  TriangleSoup needles;
  while (needles.size() < 1000) {
    const glm::dvec3 end = random.in_cube();
    needles.append({{random.in_cube(), end, end + 1e-3 * random.in_cube()}});
  }
  const std::vector<Triangle> triangles = needles.triangles();
  for (int trial = 0; trial < 3; ++trial) {
    const std::vector<DSphere> spheres{{random.in_cube(), 1e-4}};
    const double sampled_overshoot = sample_overshoot(triangles, spheres, 20);
    const double overshoot = measure_overshoot(needles.view(), spheres);
    EXPECT_GE(overshoot, sampled_overshoot);
    EXPECT_LE(overshoot, sampled_overshoot + 3e-4);
  }
}

TEST(CoverCheck, InteriorOfOpenSliverPipe) {
  constexpr double radius = 0.2;
  const TriangleSoup pipe = make_pipe_mesh(1000, radius, false);
  // The winding number crosses 0.5 just inside the open end, so the sphere is outside the pipe only beyond
  // that.
  const DSphere sphere{glm::dvec3(1 - 0.05 * std::numbers::inv_sqrt3), 0.15};
  const CoverCheck check = check_cover(pipe.view(), std::span(&sphere, 1));
  EXPECT_NEAR(check.mesh_volume / (pi * radius * radius * std::sqrt(12)), 1, 0.03);
  EXPECT_GE(check.overshoot, std::hypot(radius, 0.1) - 1e-4);
  EXPECT_LE(check.overshoot, 1.1 * std::hypot(radius, 0.1));
  EXPECT_EQ(measure_overshoot(pipe.view(), std::vector<DSphere>{{glm::dvec3(0.3), 0.15}}), 0);
}

TEST(CoverCheck, SolidGapDetectsUncoveredInterior) {
  std::vector<DSphere> vertex_spheres(8);
  for (int i = 0; i < 8; ++i) vertex_spheres[i] = {2 * glm::ivec3(i & 1, i >> 1 & 1, i >> 2) - 1, 1.5};
  const CoverCheck check = check_cover(make_box_mesh({2, 2, 2}).view(), vertex_spheres);
  EXPECT_EQ(check.worst_gap, 0);
  EXPECT_NEAR(check.solid_gap, std::sqrt(3) - 1.5, 1e-4);
}

TEST(CoverCheck, SinglePointMesh) {
  EXPECT_EQ(check_cover(make_box_mesh({0, 0, 0}).view(), std::vector<DSphere>{{{3, 0, 0}, 1}}).worst_gap, 2);
}

TEST(CoverCheck, AcceptsZeroSpheres) {
  EXPECT_EQ(check_cover(make_box_mesh({1, 1, 1}).view(), {}).uncovered, 1);
}

TEST(CoverCheck, RejectsNonFiniteSphere) {
  EXPECT_ERROR(
      check_cover(make_box_mesh({1, 1, 1}).view(), std::vector<DSphere>{{{0, NAN, 0}, 1}}),
      "spheres[0] must be finite and within 1e9 times the mesh's size, got center (0, nan, 0) and radius 1");
  EXPECT_ERROR(check_cover(make_box_mesh({0, 0, 0}).view(), std::vector<DSphere>{{{0, NAN, 0}, 1}}),
               "spheres[0] must be finite, got center (0, nan, 0) and radius 1");
}

}  // namespace
}  // namespace orrery::test
