#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"
#include "support/hull_check.hpp"
#include "support/meshes.hpp"

#include <orrery/cover.hpp>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <numbers>

namespace orrery::test {
namespace {

/// Returns how far a vertex of `hull` is outside the plane of a triangle, relative to their distance.
double measure_concavity(const ConvexHull& hull) {
  double concavity = 0;
  for (const glm::uvec3& indices : hull.triangles) {
    const Triangle triangle{hull.vertices[indices.x], hull.vertices[indices.y], hull.vertices[indices.z]};
    const glm::dvec3 normal = glm::normalize(compute_area_vector(triangle));
    for (const glm::dvec3 vertex : hull.vertices) {
      if (vertex != triangle[0])
        concavity = std::max(concavity, glm::dot(glm::normalize(vertex - triangle[0]), normal));
    }
  }
  return concavity;
}

/// Checks that each hull of `result` is a closed, convex surface with at most `max_vertex_count` vertices,
/// and that together they contain the triangles of `mesh`.
void expect_surface_covered(const TriangleSoup& mesh, const Decomposition& result,
                            std::size_t max_vertex_count = 64) {
  for (const ConvexHull& hull : result.hulls) {
    EXPECT_LE(hull.vertices.size(), max_vertex_count);
    EXPECT_EQ(hull.triangles.size(), 2 * hull.vertices.size() - 4);
    EXPECT_LE(measure_concavity(hull), 1e-12);
  }
  EXPECT_EQ(HullUnion(result.hulls).count_uncovered_surface_points(mesh.triangles(), 5000), 0);
}

/// Also checks the interior of the closed `mesh`, and that the overshoot is an upper bound.
void expect_solid_covered(const TriangleSoup& mesh, const Decomposition& result,
                          std::size_t max_vertex_count = 64) {
  expect_surface_covered(mesh, result, max_vertex_count);
  EXPECT_EQ(HullUnion(result.hulls).count_uncovered_interior_points(mesh.triangles(), 500), 0);
  EXPECT_GE(result.overshoot, sample_overshoot(mesh.triangles(), result.hulls, 40));
}

/// Returns how far `hulls` extend beyond `mesh` along the unit vector `direction`.
double measure_protrusion(const TriangleSoup& mesh, std::span<const ConvexHull> hulls,
                          const glm::dvec3& direction) {
  const auto find_extent = [&](std::span<const glm::vec3> points) {
    double extent = -std::numeric_limits<double>::infinity();
    for (const glm::vec3& point : points) extent = std::max(extent, glm::dot(glm::dvec3(point), direction));
    return extent;
  };
  double extent = find_extent(hulls[0].vertices);
  for (const ConvexHull& hull : hulls) extent = std::max(extent, find_extent(hull.vertices));
  return extent - find_extent(mesh.vertices);
}

/// Returns a table 1.2 wide. Its legs extend `overlap` into its top.
TriangleSoup make_table(double overlap, int subdivisions = 1) {
  TriangleSoup table = TriangleSoup().append(make_box_mesh({1.2, 0.05, 0.8}, subdivisions), {{0, 0.725, 0}});
  for (const double x : {-0.5, 0.5}) {
    for (const double z : {-0.3, 0.3})
      table.append(make_box_mesh({0.06, 0.7 + overlap, 0.06}, subdivisions), {{x, (0.7 + overlap) / 2, z}});
  }
  return table;
}

ON_EACH_INSTRUCTION_SET(DecomposeSimd);

TEST_P(DecomposeSimd, ContainsSurfaceAndInterior) {
  const TriangleSoup mesh = make_sphere_mesh(5, 0.35);
  const Decomposition result = decompose_convex(mesh.view(), {.count = 4});
  EXPECT_EQ(result.hulls.size(), 4);
  expect_solid_covered(mesh, result);
}

TEST_P(DecomposeSimd, OvershootBoundIsTight) {
  // The hull of two cubes spans the gap between them, whose middle is 0.3 from both.
  const glm::dquat rotation = Random(1).rotation();
  TriangleSoup cubes;
  for (const double x : {-0.8, 0.8})
    cubes.append(make_box_mesh({1, 1, 1}), {rotation * glm::dvec3(x, 0, 0), rotation});
  const double overshoot = decompose_convex(cubes.view(), {.count = 1}).overshoot;
  EXPECT_GE(overshoot, 0.3);
  EXPECT_LE(overshoot, 1.05 * 0.3);
}

TEST(Decompose, ContainsRandomSolidsAtAnyScale) {
  Random random(3);
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(testing::Message() << "trial " << trial);
    TriangleSoup parts = make_sphere_mesh(3, random.uniform(0, 0.5));
    for (std::size_t part = random.index(4); part > 0; --part) {
      const glm::dvec3 size{random.log_uniform(0.01, 3), random.log_uniform(0.01, 3), random.uniform(0.5, 3)};
      parts.append(make_box_mesh(size), {1.5 * random.in_cube(), random.rotation()});
    }
    const double scale = random.log_uniform(1e-9, 1e9);
    const glm::dvec3 position = (trial % 3 == 0 ? 1000 : 0) * scale * random.direction();
    const TriangleSoup mesh = TriangleSoup().append(parts, {position, random.rotation(), scale});
    const CoverGoal goal =
        trial % 2 == 0 ? CoverGoal{.count = 1 + random.index(8)} : CoverGoal{.overshoot = 0.2 * scale};
    const DecompositionOptions options{.max_vertex_count = 8 + random.index(40), .seed = random.index(1000)};
    const Decomposition result = decompose_convex(mesh.view(), goal, options);
    expect_solid_covered(mesh, result, options.max_vertex_count);
    EXPECT_TRUE(result.hulls.size() <= goal.count || result.overshoot <= goal.overshoot);
  }
}

TEST(Decompose, ContainsSlabsOfAnyThickness) {
  // Rounding makes the vertices of a thin polytope coincide, and its edges parallel.
  Random random(22);
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(testing::Message() << "trial " << trial);
    TriangleSoup slabs;
    for (int slab = 0; slab < 3; ++slab) {
      const glm::dvec3 size{random.log_uniform(1e-8, 2), random.log_uniform(1e-8, 2), 1};
      slabs.append(make_box_mesh(size), {random.in_cube(), random.rotation()});
    }
    const DecompositionOptions options{.max_vertex_count = 8 + random.index(20)};
    const Decomposition result = decompose_convex(slabs.view(), {.count = 1 + random.index(4)}, options);
    expect_surface_covered(slabs, result, options.max_vertex_count);
  }
}

TEST(Decompose, ContainsEveryVertexOfDenseSolidsAndSheets) {
  // These have enough vertices for the support queries to use a grid.
  Random random(23);
  for (const TriangleSoup& source : {make_sphere_mesh(24, 0.1), make_box_mesh({2, 1, 1e-7}, 12)}) {
    const TriangleSoup mesh = TriangleSoup().append(source, {random.in_cube(), random.rotation()});
    expect_surface_covered(mesh, decompose_convex(mesh.view(), {.count = 1}));
  }
}

TEST(Decompose, MergesATangleOfRods) {
  // Every pair of rods is a candidate for a merge.
  Random random(24);
  TriangleSoup rods;
  for (int i = 0; i < 40; ++i)
    rods.append(make_box_mesh({0.01, 0.01, 2}), {0.1 * random.in_cube(), random.rotation()});
  const Decomposition result = decompose_convex(rods.view(), {.overshoot = 0.4}, {.max_vertex_count = 16});
  EXPECT_LE(result.hulls.size(), 10);
  EXPECT_LE(result.overshoot, 0.4);
  expect_solid_covered(rods, result, 16);
}

TEST(Decompose, BoxIsItsOwnHull) {
  const TriangleSoup box = TriangleSoup().append(make_box_mesh({1, 2, 3}, 5), {{}, Random(1).rotation()});
  for (const CoverGoal& goal : {CoverGoal{}, {.count = 10}, {.overshoot = 1e-3}}) {
    const Decomposition result = decompose_convex(box.view(), goal);
    ASSERT_EQ(result.hulls.size(), 1);
    EXPECT_EQ(result.hulls[0].vertices.size(), 8);
    EXPECT_LT(result.overshoot, 2e-4);
    expect_solid_covered(box, result);
  }
}

TEST(Decompose, ConvexMeshGivesOneHullWhoseFacesTouchIt) {
  for (const TriangleSoup& mesh : {make_sphere_mesh(10), make_pipe_mesh(200, 0.8)}) {
    const Decomposition result = decompose_convex(mesh.view());
    ASSERT_EQ(result.hulls.size(), 1);
    expect_solid_covered(mesh, result);
    EXPECT_LT(result.overshoot, 0.12);
    const ConvexHull& hull = result.hulls[0];
    for (const glm::uvec3& indices : hull.triangles) {
      const glm::dvec3 area =
          compute_area_vector({hull.vertices[indices.x], hull.vertices[indices.y], hull.vertices[indices.z]});
      if (glm::length(area) < 1e-3) continue;
      EXPECT_LT(measure_protrusion(mesh, result.hulls, glm::normalize(area)), 1e-3);
    }
  }
}

TEST(Decompose, TableGivesFiveHullsWithItsFlatFaces) {
  Random random(2);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(testing::Message() << "trial " << trial);
    const glm::dquat rotation = trial < 2 ? glm::dquat(1, 0, 0, 0) : random.rotation();
    const TriangleSoup table =
        TriangleSoup().append(make_table(trial % 2 == 0 ? 0 : 0.02, 1 + trial / 3), {{}, rotation});
    const Decomposition result = decompose_convex(table.view(), {}, {.seed = random.index(1000)});
    EXPECT_EQ(result.hulls.size(), 5);
    expect_solid_covered(table, result);
    for (const double y : {-1, 1})
      EXPECT_LT(measure_protrusion(table, result.hulls, rotation * glm::dvec3(0, y, 0)), 2e-5);
  }
}

TEST(Decompose, CavityStaysOpen) {
  const std::vector<glm::dvec2> thick_wall{{0, 0}, {1, 0}, {1, 2}, {0.95, 2}, {0.95, 0.05}, {0, 0.05}};
  for (const std::size_t point_count : {6, 3}) {  // The second cup is a single sheet.
    const TriangleSoup cup = make_revolved_mesh(std::span(thick_wall).first(point_count), 24);
    const Decomposition result = decompose_convex(cup.view());
    expect_surface_covered(cup, result);
    EXPECT_LE(result.overshoot, 0.01 * std::sqrt(12));
    EXPECT_LE(result.hulls.size(), 32);
    HullUnion hulls(result.hulls);
    Random random(1);
    for (int i = 0; i < 500; ++i) {
      const glm::dvec3 direction = random.direction();
      const glm::dvec3 point(0.9 * direction.x, random.uniform(0.09, 2), 0.9 * direction.z);
      ASSERT_FALSE(hulls.contains(point)) << point_count << " profile points";
    }
  }
}

TEST(Decompose, DefaultHullsRestWhereTheMeshWould) {
  // Three overlapping spheres rest on the planes that touch all of them.
  TriangleSoup mesh;
  const glm::dquat rotation = Random(4).rotation();
  for (const glm::dvec3& center : {glm::dvec3(0, 0, 0), {1.5, 0, 0}, {0.7, 0, 1.3}})
    mesh.append(make_sphere_mesh(8), {rotation * center, rotation});
  const Decomposition result = decompose_convex(mesh.view());
  expect_surface_covered(mesh, result);
  Random random(5);
  for (int i = 0; i < 200; ++i)
    ASSERT_LT(measure_protrusion(mesh, result.hulls, random.direction()), 0.002 * 3.3);
}

TEST(Decompose, FillsImperfectSolids) {
  const TriangleSoup solid = make_sphere_mesh(6);
  TriangleSoup flipped = solid;
  TriangleSoup inverted = solid;
  for (std::size_t i = 0; i < solid.size(); ++i) {
    if (i % 3 == 0) flipped.flip(i);
    inverted.flip(i);
  }
  TriangleSoup with_hole = solid;
  with_hole.vertices.resize(solid.vertices.size() - 3 * std::size_t{12});
  const TriangleSoup double_sided = TriangleSoup(solid).append(inverted);
  for (const TriangleSoup& mesh : {flipped, inverted, with_hole, double_sided}) {
    const Decomposition result = decompose_convex(mesh.view(), {.count = 3});
    expect_surface_covered(mesh, result);
    EXPECT_LT(result.overshoot, 0.15);
    HullUnion hulls(result.hulls);
    Random random(1);
    for (int i = 0; i < 500; ++i) ASSERT_TRUE(hulls.contains(0.8 * random.in_sphere()));
  }
}

TEST(Decompose, ContainsDegenerateMeshesInSolidHulls) {
  const TriangleSoup triangle{{{0, 0, 0}, {3, 0, 0}, {0, 1, 1}}};
  const TriangleSoup segment{{{0, 0, 0}, {3, 1, 0}, {3, 1, 0}}};
  const TriangleSoup points{{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {1, 2, 3}, {1, 2, 3}, {1, 2, 3}}};
  for (const auto& [mesh, hull_count] :
       {std::pair(triangle, 1), {segment, 1}, {points, 2}, {make_box_mesh({4, 1e-7, 3}), 1}}) {
    const Decomposition result = decompose_convex(mesh.view());
    EXPECT_EQ(result.hulls.size(), hull_count);
    EXPECT_LT(result.overshoot, 0.03);
    expect_surface_covered(mesh, result);
  }
}

TEST(Decompose, SeparatePartsGetOneHullEach) {
  Random random(6);
  TriangleSoup boxes;
  for (int i = 0; i < 27; ++i)
    boxes.append(make_box_mesh({0.5, 0.3, 0.4}),
                 {glm::dvec3(glm::ivec3(i % 3, i / 3 % 3, i / 9)), random.rotation()});
  const Decomposition result = decompose_convex(boxes.view(), {.overshoot = 0.01});
  EXPECT_EQ(result.hulls.size(), 27);
  expect_solid_covered(boxes, result);
}

TEST(Decompose, FindsConvexPartsExactly) {
  // Five shelves, two sides and a thin back, which share edges and vertices.
  TriangleSoup shelves = TriangleSoup().append(make_box_mesh({0.84, 1.62, 0.005}), {{0, 0.81, -0.1525}});
  for (int i = 0; i < 5; ++i) shelves.append(make_box_mesh({0.8, 0.02, 0.3}), {{0, 0.01 + 0.4 * i, 0}});
  for (const double x : {-0.41, 0.41}) shelves.append(make_box_mesh({0.02, 1.62, 0.3}), {{x, 0.81, 0}});
  for (const CoverGoal& goal : {CoverGoal{}, {.count = 8}, {.overshoot = 1e-3}}) {
    const Decomposition result = decompose_convex(shelves.view(), goal);
    EXPECT_EQ(result.hulls.size(), 8);
    EXPECT_LT(result.overshoot, 2e-5);
    expect_solid_covered(shelves, result);
  }
}

TEST(Decompose, IncludesRounding) {
  const TriangleSoup box = make_box_mesh({2, 2, 2});
  const Decomposition result = decompose_convex(box.view(), {.count = 1}, {.rounding = 0.1});
  expect_surface_covered(make_box_mesh({2.2, 2.2, 2.2}), result);
  // The true surface may be a box of size 1.8 with the same centre.
  EXPECT_GE(result.overshoot, 0.1 + 0.1 * std::numbers::sqrt3);
}

TEST(Decompose, DependsOnSeedButNotOnThreadCount) {
  const TriangleSoup mesh = make_sphere_mesh(6, 0.3);
  const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, 5);
  const auto decompose = [&](int thread_count, std::uint64_t seed) {
    return tbb::task_arena(thread_count).execute([&] {
      return decompose_convex(mesh.view(), {.count = 10}, {.seed = seed});
    });
  };
  const Decomposition serial = decompose(1, 7);
  const Decomposition parallel = decompose(5, 7);
  EXPECT_TRUE(serial.hulls == parallel.hulls);
  EXPECT_EQ(serial.overshoot, parallel.overshoot);
  EXPECT_FALSE(serial.hulls == decompose(5, 8).hulls);
}

TEST(Decompose, ReportsProgressAndCancels) {
  const TriangleSoup table = make_table(0);
  std::vector<double> fractions;
  const auto record = [&](double fraction) {
    fractions.push_back(fraction);
    return true;
  };
  EXPECT_EQ(decompose_convex(table.view(), {}, {.progress = record}).hulls.size(), 5);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
  for (const std::size_t last_call : {std::size_t{1}, fractions.size() / 2, fractions.size()}) {
    std::size_t call_count = 0;
    const DecompositionOptions options{.progress = [&](double) { return ++call_count < last_call; }};
    EXPECT_THROW(static_cast<void>(decompose_convex(table.view(), {}, options)), Cancelled);
    EXPECT_EQ(call_count, last_call);
  }
}

TEST(Decompose, RejectsInvalidArguments) {
  const TriangleSoup box = make_box_mesh({1, 1, 1});
  EXPECT_ERROR(decompose_convex(box.view(), {.count = 2, .overshoot = 1}), "at most one of");
  EXPECT_ERROR(decompose_convex(box.view(), {.count = 4097}),
               "CoverGoal::count must be in [1, 4096], got 4097");
  EXPECT_ERROR(decompose_convex(box.view(), {.overshoot = NAN}), "CoverGoal::overshoot");
  EXPECT_ERROR(decompose_convex(box.view(), {.overshoot = 1e-9}), "the overshoot must be at least");
  EXPECT_ERROR(decompose_convex(box.view(), {}, {.max_vertex_count = 7}), "max_vertex_count");
  EXPECT_ERROR(decompose_convex(box.view(), {}, {.rounding = -1}), "rounding");
  EXPECT_ERROR(decompose_convex(box.view(), {}, {.interior = std::bit_cast<Interior>(std::uint8_t{3})}),
               "interior");
  const TriangleSoup point{{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}};
  EXPECT_ERROR(decompose_convex(point.view()), "all their vertices coincide");
}

}  // namespace
}  // namespace orrery::test
