// Bodies that are compounds of convex hulls: their mass, and their seams.
#include "physics/physics_fixture.hpp"
#include "support/meshes.hpp"

namespace orrery::test {
namespace {

TriangleSoup make_box_at(const glm::dvec3& size, const glm::dvec3& center) {
  return TriangleSoup().append(make_box_mesh(size), {center});
}

/// Returns the hull of the vertices of each of `meshes`.
std::vector<ConvexHull> make_hulls_of(std::initializer_list<TriangleSoup> meshes) {
  std::vector<ConvexHull> hulls;
  for (const TriangleSoup& mesh : meshes) hulls.push_back({mesh.vertices, {}});
  return hulls;
}

void expect_mass_near(const MassProperties& mass, const MassProperties& expected, double tolerance) {
  EXPECT_NEAR(mass.volume / expected.volume, 1, tolerance);
  EXPECT_LT(glm::distance(mass.center, expected.center), tolerance * std::cbrt(expected.volume));
  for (int column = 0; column < 3; ++column) {
    EXPECT_LT(glm::distance(mass.inertia[column], expected.inertia[column]),
              2 * tolerance * glm::length(expected.inertia[column]));
  }
}

TEST(HullMass, OverlappingPartsCountOnce) {
  const TriangleSoup left = make_box_at({2, 1, 1}, {-0.5, 0, 0});
  const TriangleSoup right = make_box_at({2, 1, 1}, {0.5, 0, 0});
  const std::vector<ConvexHull> hulls = make_hulls_of({left, right});
  const MassProperties expected = Collider(Shape::box({3, 1, 1})).mass();
  expect_mass_near(Collider::from_hulls(hulls).mass(), expected, 0.02);
  expect_mass_near(Collider::from_hulls(hulls, TriangleSoup(left).append(right).view()).mass(), expected,
                   0.02);
}

TEST(HullMass, DeeplyOverlappingPartsCountOnce) {
  std::vector<ConvexHull> hulls;
  for (int i = 0; i <= 100; ++i)
    hulls.push_back({make_box_at({2, 1, 1}, {0.01 * i - 0.5, 0, 0}).vertices, {}});
  expect_mass_near(Collider::from_hulls(hulls).mass(), Collider(Shape::box({3, 1, 1})).mass(), 0.03);
}

TEST(HullMass, MeshMassIsExactInsideLooseHulls) {
  TriangleSoup box = make_box_at({1, 2, 3}, {5, 0, 0});
  const std::vector<ConvexHull> hulls = make_hulls_of({make_box_at({4, 4, 4}, {5.5, 0, 0})});
  const MassProperties expected = Collider(Shape::box({1, 2, 3}).translated({5, 0, 0})).mass();
  for (std::size_t triangle = 0; triangle < box.size(); ++triangle) {
    box.flip(triangle);
    expect_mass_near(Collider::from_hulls(hulls, box.view()).mass(), expected, 1e-6);
  }
}

TEST(HullMass, HollowHullsKeepTheMassOfTheInterior) {
  const TriangleSoup box = make_box_at({3, 1, 1}, {0, 0, 0});
  const TriangleSoup overlapping =
      make_box_at({2, 1, 1}, {-0.5, 0, 0}).append(make_box_at({2, 1, 1}, {0.5, 0, 0}));
  const MassProperties expected = Collider(Shape::box({3, 1, 1})).mass();
  for (const std::size_t count : {1, 4, 6}) {
    const std::vector<ConvexHull> hulls =
        decompose_convex(box.view(), {.count = count}, {.interior = Interior::hollow}).hulls;
    expect_mass_near(Collider::from_hulls(hulls, box.view()).mass(), expected, 1e-6);
    expect_mass_near(Collider::from_hulls(hulls, overlapping.view()).mass(), expected, 0.02);
  }
}

TEST(HullMass, InvertedComponentAddsMass) {
  const TriangleSoup large = make_box_at({2, 1, 1}, {0, 0, 0});
  TriangleSoup small = make_box_at({1, 1, 1}, {3, 0, 0});
  for (std::size_t triangle = 0; triangle < small.size(); ++triangle) small.flip(triangle);
  const std::array parts{Collider::Part{Shape::box({2, 1, 1})},
                         Collider::Part{Shape::box({1, 1, 1}), {{3, 0, 0}}}};
  expect_mass_near(
      Collider::from_hulls(make_hulls_of({large, small}), TriangleSoup(large).append(small).view()).mass(),
      Collider(parts).mass(), 0.01);
}

TEST(HullMass, PartWithHiddenFaceDeletedHasMass) {
  // A square leg with a diagonal of 2, whose open end is flush against a board.
  const std::array<glm::dvec2, 3> leg_profile{{{0, -1}, {1, -1}, {1, 0}}};
  const TriangleSoup mesh = make_revolved_mesh(leg_profile, 4).append(make_box_at({3, 1, 3}, {0, 0.5, 0}));
  EXPECT_NEAR(Collider::from_hulls(make_hulls_of({mesh}), mesh.view()).mass().volume, 2 + 9, 1e-5);
}

TEST(HullMass, SealedCavityHasNoMass) {
  const TriangleSoup mesh = invert_mesh(make_box_mesh({1, 1, 1})).append(make_box_mesh({2, 2, 2}));
  EXPECT_NEAR(Collider::decomposing(mesh.view()).mass().volume, 8 - 1, 1e-5);
}

/// Returns a 2 x 1 x 2 m box without a lid, which stands on y = 0. Its bounding sphere is 3 m wide.
TriangleSoup make_open_box() {
  const std::array<glm::dvec2, 3> profile{{{0, 0}, {std::numbers::sqrt2, 0}, {std::numbers::sqrt2, 1}}};
  return TriangleSoup().append(make_revolved_mesh(profile, 4), {.rotation = glm::angleAxis(pi / 4, y_axis)});
}

/// Returns the faces of `make_open_box` as plates that are 1% of 3 m thick.
std::vector<Collider::Part> make_open_box_plates() {
  std::vector<Collider::Part> plates{{Shape::box({2, 0.03, 2})}};
  for (const double offset : {-1, 1}) {
    plates.push_back({Shape::box({0.03, 1, 2}), {{offset, 0.5, 0}}});
    plates.push_back({Shape::box({2, 1, 0.03}), {{0, 0.5, offset}}});
  }
  return plates;
}

TEST(ShellMass, IsIndependentOfProxyAndBackFaces) {
  const MassProperties expected = Collider(make_open_box_plates()).mass();
  for (const TriangleSoup& mesh : {make_open_box(), make_open_box().append(invert_mesh(make_open_box()))}) {
    expect_mass_near(Collider::decomposing(mesh.view()).mass(), expected, 1e-5);
    expect_mass_near(Collider::from_hulls(make_hulls_of({mesh}), mesh.view()).mass(), expected, 1e-5);
    expect_mass_near(Collider::covering(mesh.view(), 4).mass(), expected, 1e-5);
  }
}

TEST(ShellMass, IncludesSolidParts) {
  const TriangleSoup mesh = make_open_box().append(make_box_at({0.4, 0.4, 0.4}, {0.3, 0.5, 0}));
  std::vector<Collider::Part> parts = make_open_box_plates();
  parts.push_back({Shape::box({0.4, 0.4, 0.4}), {{0.3, 0.5, 0}}});
  const MassProperties expected = Collider(parts).mass();
  expect_mass_near(Collider::from_hulls(make_hulls_of({mesh}), mesh.view()).mass(), expected, 1e-5);
  expect_mass_near(Collider::covering(mesh.view(), 4).mass(), expected, 1e-5);
}

TEST(ShellMass, FlatSheetIsPlate) {
  const TriangleSoup sheet{{{0, 0, 0}, {3, 0, 0}, {3, 0, 4}, {0, 0, 0}, {3, 0, 4}, {0, 0, 4}}};
  const MassProperties expected = Collider(Shape::box({3, 0.05, 4}).translated({1.5, 0, 2})).mass();
  expect_mass_near(Collider::decomposing(sheet.view()).mass(), expected, 1e-5);
}

TEST(ShellMass, DenseSheetsDoNotExceedTheirSpace) {
  // At the full thickness, these would have twice the volume of the unit cube that contains them.
  Random random(1);
  TriangleSoup foliage;
  for (int i = 0; i < 3 * 1000; ++i) foliage.vertices.emplace_back(0.5 * random.in_cube());
  EXPECT_LT(Collider::from_hulls(make_hulls_of({foliage}), foliage.view()).mass().volume, 1);
}

TEST(HullMass, DecomposingUsesMeshMass) {
  TriangleSoup mesh = make_box_at({2, 1, 1}, {0, 0, 0});
  mesh.append(make_box_at({1, 2, 1}, {3, 1, 0}));
  const std::array parts{Collider::Part{Shape::box({2, 1, 1})},
                         Collider::Part{Shape::box({1, 2, 1}), {{3, 1, 0}}}};
  for (const std::size_t hull_count : {1, 2}) {
    const Collider collider = Collider::decomposing(mesh.view(), {.count = hull_count});
    EXPECT_EQ(collider.parts().size(), hull_count);
    expect_mass_near(collider.mass(), Collider(parts).mass(), 1e-6);
  }
}

TEST(HullMass, TransformedMatchesTransformedParts) {
  const Transform transform{{1, 2, 3}, {1, 2, 3, 4}, 2.5};
  const Shape hull = make_sample_hull();
  const Collider collider = Collider(hull).transformed(transform);
  expect_mass_near(collider.mass(), Collider(std::array{Collider::Part{hull, transform}}).mass(), 1e-9);
  EXPECT_LT(glm::distance(collider.bounds().center, hull.bounds(transform).center), 1e-9);
  EXPECT_NEAR(collider.bounds().radius, hull.bounds(transform).radius, 1e-9);
  EXPECT_ERROR(collider.transformed({.scale = -1}), "scale");
  EXPECT_ERROR(Collider::from_hulls({}), "hulls.size()");
}

/// Returns a 6 x 0.2 x 2 m slab below y = 0, split along x into `hull_count` hulls by random oblique planes.
/// Each hull extends `overlap` into the next.
Collider make_split_slab(int hull_count, double overlap) {
  Random random(3);
  std::vector<ConvexHull> hulls(hull_count);
  for (int cut = 0; cut <= hull_count; ++cut) {
    const bool is_interior = cut > 0 && cut < hull_count;
    const glm::dvec3 slope = is_interior ? 0.5 / hull_count * random.in_cube() : glm::dvec3(0);
    for (const glm::dvec2 corner : {glm::dvec2(0, -1), {0, 1}, {-0.2, -1}, {-0.2, 1}}) {
      const double x = 6.0 * cut / hull_count - 3 + 5 * slope.y * corner.x + slope.z * corner.y;
      if (cut > 0) hulls[cut - 1].vertices.emplace_back(x + (is_interior ? overlap : 0), corner);
      if (cut < hull_count) hulls[cut].vertices.emplace_back(x, corner);
    }
  }
  return Collider::from_hulls(hulls);
}

/// Returns the decomposition of a slab like that of `make_split_slab`, whose long sides are wavy.
Collider make_decomposed_slab() {
  const TriangleSoup mesh = make_deformed_cube(12, [](const glm::dvec3& point) {
    return glm::dvec3(3 * point.x, 0.1 * (point.y - 1), point.z * (1 + 0.3 * std::sin(9 * point.x)));
  });
  Collider slab = Collider::decomposing(mesh.view());
  EXPECT_GT(slab.parts().size(), 3);
  return slab;
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to parameterise an existing fixture
class HullSeams : public PhysicsFixture, public testing::WithParamInterface<Collider (*)()> {
 protected:
  /// Steps for `seconds`, and expects `body` to keep its height and to move straight along x at about
  /// `speed`, less `deceleration`.
  void expect_straight_motion(Body body, double seconds, double speed, double deceleration = 0) {
    const double height = get_position(body).y;
    const double step = world.settings().step;
    for (int i = 1; i * step <= seconds; ++i) {
      world.step();
      const glm::dvec3 expected_velocity = (speed - deceleration * i * step) * x_axis;
      ASSERT_LT(glm::distance(world.velocity(body), expected_velocity), 0.01 * speed) << "step " << i;
      ASSERT_NEAR(get_position(body).y, height, 5e-4) << "step " << i;
    }
  }

  /// Adds `slab` as a dynamic body that rests on a floor.
  void add_resting_slab() {
    add_floor();
    world.add(slab, {.position = {0, 0.2, 0}});
    simulate_for(world, 0.1);
  }

  const Collider slab = GetParam()();
};

TEST_P(HullSeams, SphereRollsOverSplitTop) {
  add_resting_slab();
  const Body body =
      world.add(Shape::sphere(0.1),
                {.position = {-2.5, 0.3, 0.3}, .velocity = {4, 0, 0}, .angular_velocity = {0, 0, -40}});
  expect_straight_motion(body, 1.2, 4);
}

TEST_P(HullSeams, BoxSlidesOverSplitTop) {
  add_resting_slab();
  const Body body = world.add(Shape::box({0.3, 0.1, 0.3}),
                              {.position = {-2.5, 0.25, 0.3}, .velocity = {6, 0, 0}, .friction = 0.5});
  expect_straight_motion(body, 1, 6, 0.5 * gravity);
}

TEST_P(HullSeams, SplitBodySlidesOverTilesAndTriangles) {
  for (int tile = -2; tile < 2; ++tile)
    world.add(Shape::box({2, 1, 4}), {.type = BodyType::fixed, .position = {2 * tile + 1, -0.5, 0}});
  world.add(make_flat_mesh(20), {.type = BodyType::fixed, .position = {24, 0, 0}});
  const Body body = world.add(slab, {.position = {0, 0.2, 0}, .velocity = {8, 0, 0}, .friction = 0});
  expect_straight_motion(body, 1, 8);
}

// The counts are below and above the threshold for a BVH over the parts.
INSTANTIATE_TEST_SUITE_P(Slabs, HullSeams,
                         testing::Values([] { return make_split_slab(5, 0); },
                                         [] { return make_split_slab(5, 0.05); },
                                         [] { return make_split_slab(24, 0); },
                                         [] { return make_split_slab(24, 0.05); }, make_decomposed_slab));

}  // namespace
}  // namespace orrery::test
