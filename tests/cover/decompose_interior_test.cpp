// Which parts of an imperfect mesh a convex decomposition fills.
#include "support/hull_check.hpp"
#include "support/meshes.hpp"

#include <orrery/cover.hpp>

#include <gtest/gtest.h>

namespace orrery::test {
namespace {

TriangleSoup revolve_profile(std::initializer_list<glm::dvec2> profile, int side_count = 8) {
  return make_revolved_mesh(profile, side_count);
}

/// Returns a rotation that leaves no face of an upright mesh near an axis.
glm::dquat make_oblique_rotation() { return glm::angleAxis(1.0, glm::normalize(glm::dvec3(1, 0.2, -1))); }

/// Decomposes `mesh` after `rotation`, checks that its triangles are covered, and returns whether `point` is.
/// It must be more than `overshoot` from them.
bool is_filled(const TriangleSoup& mesh, const glm::dvec3& point, double overshoot,
               const glm::dquat& rotation = {1, 0, 0, 0}, Interior interior = Interior::closed_parts) {
  const TriangleSoup rotated = TriangleSoup().append(mesh, {{}, rotation});
  HullUnion hulls(decompose_convex(rotated.view(), {.overshoot = overshoot}, {.interior = interior}).hulls);
  EXPECT_EQ(hulls.count_uncovered_surface_points(rotated.triangles(), 200), 0);
  return hulls.contains(rotation * point);
}

TEST(DecomposeInterior, FillsPartsThatOthersClose) {
  // A leg under a top, and an uncapped beam between the top and a second board.
  for (const double overlap : {-0.005, 0.0, 0.1}) {
    for (const bool is_inverted : {false, true}) {
      SCOPED_TRACE(testing::Message() << "overlap " << overlap << ", inverted " << is_inverted);
      const TriangleSoup leg = revolve_profile({{0, -1}, {0.5, -1}, {0.5, overlap}}, 4);
      TriangleSoup mesh = is_inverted ? invert_mesh(leg) : leg;
      mesh.append(revolve_profile({{0.5, 0.4 - overlap}, {0.5, 1.4 + overlap}}, 4));
      for (const double y : {0.2, 1.6}) mesh.append(make_box_mesh({3, 0.4, 3}), {{0, y, 0}});
      const glm::dquat rotation = make_oblique_rotation();
      const Decomposition result = decompose_convex(TriangleSoup().append(mesh, {{}, rotation}).view());
      // One hull contains both the leg and the beam.
      EXPECT_EQ(result.hulls.size(), 3);
      HullUnion hulls(result.hulls);
      for (const double y : {-0.9, -0.5, -0.02, 0.42, 0.9, 1.38})
        EXPECT_TRUE(hulls.contains(rotation * glm::dvec3(0, y, 0))) << y;
    }
  }
}

TEST(DecomposeInterior, FillsPartsThatCloseEachOther) {
  // The halves are unwelded, and the distant cup keeps them from being the whole mesh.
  TriangleSoup mesh = revolve_profile({{0, -1}, {1, -1}, {1, 0}}, 8);
  mesh.append(revolve_profile({{1, 0.01}, {1, 1}, {0, 1}}, 7));
  mesh.append(revolve_profile({{0, -1}, {1, -1}, {1, 1}}), {{4, 0, 0}});
  EXPECT_TRUE(is_filled(mesh, {0, 0.3, 0}, 0.2));
  EXPECT_FALSE(is_filled(mesh, {4, 0.3, 0}, 0.2));
}

TEST(DecomposeInterior, NestedCupsDoNotCloseEachOther) {
  TriangleSoup cups;
  for (const double y : {0.0, 0.5, 1.0})
    cups.append(revolve_profile({{0, 0}, {1, 0}, {1.4, 2}}), {{0, y, 0}});
  EXPECT_FALSE(is_filled(cups, {0, 1.7, 0}, 0.3));
}

TEST(DecomposeInterior, NarrowContainersStayOpen) {
  const TriangleSoup glass = revolve_profile({{0, 0}, {1, 0}, {1, 7}});
  const TriangleSoup jar = revolve_profile({{0, 0}, {1.4, 0}, {1.4, 4}, {1, 4.5}, {1, 5}});
  const TriangleSoup pipe = revolve_profile({{1, 0}, {1, 16}});
  for (const TriangleSoup& mesh :
       {glass, invert_mesh(glass), TriangleSoup(glass).append(invert_mesh(glass)), jar, pipe}) {
    EXPECT_FALSE(is_filled(mesh, {0, 2, 0}, 0.5)) << mesh.size();
    EXPECT_FALSE(is_filled(mesh, {0, 2, 0}, 0.5, make_oblique_rotation())) << mesh.size();
  }
  const TriangleSoup bottle = revolve_profile({{0, 0}, {1, 0}, {1, 4}, {0.3, 5}, {0.3, 6}});
  EXPECT_FALSE(is_filled(bottle, {0, 2, 0}, 0.5));
}

TEST(DecomposeInterior, UnweldedInnerWallKeepsCupOpen) {
  TriangleSoup cup = revolve_profile({{0, 0}, {1.5, 0}, {1.5, 8}, {1, 8}});
  cup.append(revolve_profile({{0.999, 8}, {0.999, 0.5}, {0, 0.5}}));
  // The sweep faces inward, so this orients the outer wall outward.
  EXPECT_FALSE(is_filled(invert_mesh(cup), {0, 4, 0}, 0.5));
}

TEST(DecomposeInterior, PropWithoutBottomIsSolid) {
  const TriangleSoup pillar = revolve_profile({{1, 0}, {1, 7}, {0, 7}});
  const glm::dquat y_to_z = glm::angleAxis(glm::half_pi<double>(), glm::dvec3(1, 0, 0));
  EXPECT_TRUE(is_filled(pillar, {0, 2, 0}, 0.5));
  EXPECT_TRUE(is_filled(pillar, {0, 2, 0}, 0.5, y_to_z));
  // The floor closes even a large base.
  EXPECT_TRUE(is_filled(revolve_profile({{1, 0}, {1, 2}, {0, 2}}), {0, 1, 0}, 0.3));
}

TEST(DecomposeInterior, SmoothSurfaceWithMissingPatchIsSolid) {
  const TriangleSoup scan = revolve_profile({{0, -1}, {0.7, -0.7}, {1, 0}, {0.7, 0.7}, {0.35, 0.93}});
  EXPECT_TRUE(is_filled(scan, {0, 0, 0}, 0.3));
}

TEST(DecomposeInterior, FillsSealedCavity) {
  const TriangleSoup mesh = make_box_mesh({2, 2, 2}).append(invert_mesh(make_box_mesh({1, 1, 1})));
  EXPECT_TRUE(is_filled(mesh, {0, 0, 0}, 0.1));
  EXPECT_EQ(decompose_convex(invert_mesh(mesh).view()).hulls.size(), 1);
}

TEST(DecomposeInterior, OptionOverridesTheDefault) {
  const TriangleSoup glass = revolve_profile({{0, 0}, {1, 0}, {1, 7}});
  EXPECT_TRUE(is_filled(glass, {0, 2, 0}, 0.5, make_oblique_rotation(), Interior::winding));
  EXPECT_FALSE(
      is_filled(make_box_mesh({2, 2, 2}), {0, 0, 0}, 0.3, make_oblique_rotation(), Interior::hollow));
}

}  // namespace
}  // namespace orrery::test
