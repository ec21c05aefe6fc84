#include "robot/urdf_fixture.hpp"
#include "support/data.hpp"
#include "support/dense_check.hpp"
#include "support/errors.hpp"

#include <orrery/proxies.hpp>

namespace orrery::test {
namespace {

class RobotCover : public UrdfFixture {
 protected:
  const RobotCoverOptions low_effort{.fit = {.effort = 0.02}};
};

TEST_F(RobotCover, FloatSpheresContainAnalyticShapes) {
  SphereModel result = cover(parse_urdf(arm_urdf), {.count = 30}, low_effort);
  ASSERT_EQ(result.groups.size(), 2);
  EXPECT_EQ(result.spheres().size(), 30);
  EXPECT_THAT(result.groups[1].spheres, testing::ElementsAre(DSphere{{0.00001, 0, 0.3}, 0.02}));
  std::vector<DSphere>& spheres = result.groups[0].spheres;
  for (DSphere& sphere : spheres) sphere = Sphere{sphere.center, static_cast<float>(sphere.radius)};
  Random random(1);
  for (int i = 0; i < 100'000; ++i) {
    const double angle = random.uniform(0, 7);
    // Clamping puts many samples on the faces, edges and vertices of the cube.
    const glm::dvec3 cube_point = glm::clamp(1.5 * random.in_cube(), -1.0, 1.0);
    const glm::dvec3 cylinder_point(0.05 * std::cos(angle), 0.2 * cube_point.y, 0.1 + 0.05 * std::sin(angle));
    ASSERT_EQ(compute_distance_to_spheres(spheres, cylinder_point), 0);
    ASSERT_EQ(compute_distance_to_spheres(spheres, cube_point * glm::dvec3(0.1, 0.1, 0.005)), 0);
  }
}

TEST_F(RobotCover, LinkGoalOverridesRobotGoal) {
  EXPECT_EQ(cover(parse_urdf(arm_urdf), {.count = 30}, {.links = {{"no", {.count = 3}}}}).spheres().size(),
            4);
}

TEST_F(RobotCover, MeetsOvershootGoal) {
  EXPECT_LE(cover(parse_urdf(arm_urdf), {.overshoot = 0.03}, low_effort).overshoot, 0.03);
}

TEST_F(RobotCover, ReportsDepthBelowFloor) {
  // The floor is at z = 0.995 in the root's frame, which is z = -0.005 in the fixed link's frame.
  const SphereModel result = cover(parse_urdf(arm_urdf), {.count = 9},
                                   {.floor = glm::dvec4(0, 0, 1, -0.995), .fit = low_effort.fit});
  double max_depth = 0;
  for (const auto& [center, radius] : result.groups[0].spheres)
    max_depth = std::max(max_depth, radius - center.z - 0.005);
  EXPECT_THAT(result.below_floor, testing::Optional(testing::DoubleNear(max_depth + 1e-6, 1e-6)));
}

TEST_F(RobotCover, RejectsInvalidGoals) {
  const Robot robot = parse_urdf(arm_urdf);
  EXPECT_ERROR(cover(robot, {.count = 1}),
               "CoverGoal::count must be at least 2 (2 links have geometry), got 1");
  EXPECT_ERROR(cover(robot, {.count = 9}, {.links = {{"typo", {.count = 3}}}}),
               "no link with geometry named \"typo\"");
}

TEST_F(RobotCover, RefitsUrdfSpheresWhenCountIsLower) {
  const Robot robot = parse_urdf(make_single_link_urdf(make_collision("sphere radius='1'") +
                                                       make_collision("sphere radius='1'", "xyz='4 0 0'")));
  EXPECT_NEAR(cover(robot, {.count = 1}).spheres().at(0).radius, 3.002, 0.002);
}

TEST_F(RobotCover, BoxFarFromOrigin) {
  const SphereModel result = cover(parse_shape("box size='2 2 2'", "xyz='1e25 0 0'"), {.count = 1});
  EXPECT_EQ(compute_distance_to_spheres(result.spheres(), {1e25, 1, 1}), 0);
}

TEST_F(RobotCover, InvertedMeshInLatin1File) {
  directory.write_file("inverted.obj", replace_all(tetrahedron_obj, "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
                                                   "f 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"));
  const std::string collisions = make_collision("box size='90 90 90'") +
                                 make_collision("mesh filename='inverted.obj'") +
                                 make_collision("sphere radius='7'", "xyz='0 0 200'");
  // The link has no visual geometry, so `visual` falls back to its collision geometry.
  const Robot robot = parse_urdf("<?xml version='1.0' encoding='ISO-8859-1'?>" +
                                     replace_all(make_single_link_urdf(collisions), "'a'", "'b\xe4r'"),
                                 {.visual = true});
  EXPECT_EQ(robot.links.at(0).name, "b\xc3\xa4r");
  // The point is inside both the box and the reoriented tetrahedron.
  EXPECT_NEAR(sum_winding_number({9, 9, 9}, extract_triangles(robot.links[0].mesh)), 2, 1e-9);
  const std::string output = to_urdf(robot, cover(robot, {.count = 5}, low_effort));
  EXPECT_EQ(check_cover(robot, read_spheres(directory.write_file("out.urdf", output))).total.solid_gap, 0);
}

TEST_F(RobotCover, RealRobotsAreCovered) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  int mesh_link_count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(get_data_directory() / "robots")) {
    if (entry.path().extension() != ".urdf") continue;
    SCOPED_TRACE(entry.path());
    const Robot robot = read_robot(entry.path());
    const SphereModel result = cover(robot, {.count = 60}, low_effort);
    EXPECT_LE(result.spheres().size(), 60);
    for (const Robot::Link& link : robot.links) {
      if (link.mesh.triangles.empty()) continue;
      ++mesh_link_count;
      const auto group = std::ranges::find(result.groups, link.name, &SphereModel::Group::name);
      EXPECT_EQ(sample_max_gap(extract_triangles(link.mesh), group->spheres, 20'000), 0) << link.name;
    }
  }
  EXPECT_GT(mesh_link_count, 0) << "ORRERY_DATA has no robot with a mesh";
}

TEST_F(RobotCover, ChecksThirdPartySpheres) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const auto check_files = [](const char* urdf_path, const char* spheres_path) {
    const std::filesystem::path robots = get_data_directory() / "robots";
    return check_cover(read_robot(robots / urdf_path), read_spheres(robots / spheres_path)).total;
  };
  const CoverCheck vamp = check_files("vamp/panda/panda.urdf", "vamp/panda/panda_spherized.urdf");
  EXPECT_NEAR(vamp.overshoot, 0.039, 0.001);
  const CoverCheck curobo = check_files("curobo/franka_description/franka_panda.urdf", "curobo/franka.yml");
  EXPECT_NEAR(curobo.overshoot, 0.062, 0.001);
  EXPECT_GT(curobo.uncovered, 0.7);
}

}  // namespace
}  // namespace orrery::test
