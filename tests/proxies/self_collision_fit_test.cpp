#include "proxies/test_arm.hpp"
#include "support/data.hpp"
#include "support/dense_check.hpp"
#include "support/errors.hpp"

#include <orrery/collision.hpp>

namespace orrery::test {
namespace {

class SelfCollisionFit : public testing::Test {
 protected:
  static const SphereModel::Group& find_group(const SphereModel& spheres, const std::string& name) {
    return spheres.groups.at(std::ranges::find(spheres.groups, name, &SphereModel::Group::name) -
                             spheres.groups.begin());
  }

  /// Returns whether the meshes of two links that are not adjacent intersect at `configuration`.
  [[nodiscard]] bool do_meshes_collide(std::span<const double> configuration) const {
    const std::vector<Transform> poses = kinematics.compute_link_poses(configuration);
    for (std::size_t a = 0; a < shapes.size(); ++a) {
      for (std::size_t b = a + 2; b < shapes.size(); ++b) {
        if (a != 3 && intersects(shapes[a], poses[a], shapes[b], poses[b])) return true;
      }
    }
    return intersects(shapes[4], poses[4], shapes[5], poses[5]);
  }

  /// Returns the false-positive rate of `spheres` by brute force, and expects no miss.
  [[nodiscard]] double measure_false_positives(const SphereModel& spheres) const {
    double valid_count = 0;
    double false_positive_count = 0;
    for (std::uint64_t seed = 1000; seed < 1600; ++seed) {
      const std::vector<double> configuration = kinematics.sample_configurations(1, seed);
      const bool do_overlap = do_spheres_overlap(robot, spheres, configuration);
      if (do_meshes_collide(configuration)) {
        EXPECT_TRUE(do_overlap) << seed;
      } else {
        ++valid_count;
        false_positive_count += do_overlap ? 1 : 0;
      }
    }
    EXPECT_LT(valid_count, 590);
    return false_positive_count / valid_count;
  }

  const Robot robot = read_test_arm();
  const Kinematics kinematics{robot};
  const std::vector<Shape> shapes = [&] {
    std::vector<Shape> result;
    for (const Robot::Link& link : robot.links) {
      if (!link.empty()) result.push_back(Shape::mesh({link.mesh.positions, link.mesh.triangles}));
    }
    return result;
  }();
  RobotCoverOptions options{.fit = {.effort = 0.05}};
};

TEST_F(SelfCollisionFit, ReducesFalsePositivesAndStillCovers) {
  const SphereModel spheres = cover(robot, {.count = 40}, options);
  options.objective = CoverObjective::overshoot;
  options.find_sufficient_count = false;
  const SphereModel baseline = cover(robot, {.count = 40}, options);
  EXPECT_LE(spheres.spheres().size(), 40);
  EXPECT_LE(spheres.overshoot, 2 * baseline.overshoot.value_or(0));
  EXPECT_LT(find_group(spheres, "base").spheres.size(), find_group(baseline, "base").spheres.size());
  for (const Robot::Link& link : robot.links) {
    if (link.empty()) continue;
    const std::vector<DSphere>& link_spheres = find_group(spheres, link.name).spheres;
    EXPECT_EQ(sample_max_gap(extract_triangles(link.mesh), link_spheres, 5000), 0) << link.name;
    EXPECT_LE(measure_overshoot({link.mesh.positions, link.mesh.triangles}, link_spheres),
              1.03 * spheres.overshoot.value_or(0));
  }
  const double rate = measure_false_positives(spheres);
  EXPECT_LT(rate, 0.7 * measure_false_positives(baseline));
  EXPECT_NEAR(spheres.rates.value_or(SelfCollisionRates()).false_positive_rate(), rate, 0.07);
  EXPECT_FALSE(do_spheres_overlap(robot, spheres, kinematics.make_configuration(spheres.home)));
}

TEST_F(SelfCollisionFit, IgnoredFingersKeepTheirOpening) {
  options.setup.srdf_pairs = {{find_link(robot, "left_finger"), find_link(robot, "right_finger")}};
  const SphereModel spheres = cover(robot, {.count = 40}, options);
  const std::vector<Transform> poses =
      kinematics.compute_link_poses(kinematics.make_configuration({{"to_left_finger", 0.04}}));
  EXPECT_GT(measure_sphere_gap(robot, poses, find_group(spheres, "left_finger"),
                               find_group(spheres, "right_finger")),
            0.7 * 0.08);
}

TEST_F(SelfCollisionFit, IsReproducibleAndCanBeCancelled) {
  options.fit.effort = 0;
  double last_progress = 0;
  options.fit.progress = [&](double progress) {
    EXPECT_GE(progress, std::exchange(last_progress, progress));
    return true;
  };
  const SphereModel spheres = cover(robot, {.count = 30}, options);
  EXPECT_EQ(last_progress, 1);
  options.fit.progress = {};
  EXPECT_EQ(cover(robot, {.count = 30}, options).spheres(), spheres.spheres());
  options.fit.progress = [](double progress) { return progress < 0.6; };
  EXPECT_THROW(std::ignore = cover(robot, {.count = 30}, options), Cancelled);
}

TEST_F(SelfCollisionFit, CheckReportsProgressAndCanBeCancelledInEachStage) {
  const SphereModel spheres{.robot = true, .groups = {{"upper", {{{0, 0, 0}, 0.1}}}}};
  for (const double cancel_fraction : {0.3, 0.75}) {
    std::vector<double> fractions;
    const auto progress = [&](double fraction) {
      fractions.push_back(fraction);
      return fraction < cancel_fraction;
    };
    EXPECT_THROW(std::ignore = check_cover(robot, spheres, {}, progress), Cancelled);
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_LT(fractions.back(), cancel_fraction + 0.15);
  }
}

TEST_F(SelfCollisionFit, KeepsLinkGoalsByPattern) {
  options.links = {{"*", {.count = 2}},
                   {"*_fing?r", {.count = 3}},
                   {"left_finger", {.count = 1}},
                   {"wrist", {.overshoot = 0.02}}};
  options.find_sufficient_count = false;
  const SphereModel spheres = cover(robot, {.count = 40}, options);
  EXPECT_EQ(find_group(spheres, "upper").spheres.size(), 2);
  EXPECT_EQ(find_group(spheres, "right_finger").spheres.size(), 3);
  EXPECT_EQ(find_group(spheres, "left_finger").spheres.size(), 1);
  const Mesh& wrist = robot.links[find_link(robot, "wrist")].mesh;
  EXPECT_LE(measure_overshoot({wrist.positions, wrist.triangles}, find_group(spheres, "wrist").spheres),
            0.0204);
  options.links = {{"*finger?", {.count = 1}}};
  EXPECT_ERROR(cover(robot, {.count = 40}, options), "no link with geometry named \"*finger?\"");
}

TEST_F(SelfCollisionFit, NamesCountThatMakesHomePoseValid) {
  options.fit.effort = 0;
  options.setup.home = {{"to_fore", 3.14}, {"to_left_finger", 0.04}};
  const std::vector<double> home = kinematics.make_configuration(*options.setup.home);
  const SphereModel spheres = cover(robot, {.count = 6}, options);
  EXPECT_TRUE(do_spheres_overlap(robot, spheres, home));
  EXPECT_THAT(spheres.warnings,
              testing::ElementsAre(testing::HasSubstr("\"upper\" and \"wrist\" overlap in the home pose")));
  const std::string remedy = std::format("--count {} makes it valid", spheres.sufficient_count);
  EXPECT_ERROR(to_xrdf(robot, spheres), remedy);
  EXPECT_ERROR(to_curobo(robot, spheres), remedy);

  const SphereModel larger = cover(robot, {.count = spheres.sufficient_count}, options);
  EXPECT_EQ(kinematics.make_configuration(larger.home), home);
  EXPECT_FALSE(do_spheres_overlap(robot, larger, home));
  EXPECT_THAT(larger.warnings, testing::IsEmpty());
}

TEST_F(SelfCollisionFit, CoversRobotWithInvalidKinematics) {
  TemporaryDirectory directory;
  const Robot invalid = read_robot(directory.write_file(
      "r.urdf", replace_all(make_arm_urdf(), "lower='1.5' upper='4'", "lower='4' upper='1.5'")));
  const SphereModel spheres = cover(invalid, {.count = 6}, options);
  EXPECT_EQ(spheres.spheres().size(), 6);
  EXPECT_THAT(spheres.warnings, testing::ElementsAre(testing::HasSubstr("to_fore")));
}

TEST_F(SelfCollisionFit, RealArmsGetValidXrdf) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const TemporaryDirectory directory;
  for (const auto& [name, max_rate] : {std::pair("panda/panda", 0.1), {"ur5/ur5", 0.2}}) {
    const std::string stem = get_data_directory() / "robots/vamp" / name;
    const Robot arm = read_robot(stem + ".urdf");
    options.setup.srdf_pairs = read_srdf(stem + ".srdf", arm).ignored_pairs;
    const SphereModel spheres = cover(arm, {.count = 60}, options);
    const SelfCollisionRates rates = spheres.rates.value_or(SelfCollisionRates());
    EXPECT_GT(rates.collision_count, 100) << name;
    EXPECT_EQ(rates.miss_count, 0) << name;
    EXPECT_LT(rates.false_positive_rate(), max_rate) << name;
    write_file(directory.path() / "arm.xrdf", to_xrdf(arm, spheres));
    const SphereModel saved = read_spheres(directory.path() / "arm.xrdf");
    EXPECT_FALSE(do_spheres_overlap(arm, saved, Kinematics(arm).make_configuration(saved.home))) << name;
  }
}

TEST_F(SelfCollisionFit, RealArmWithoutSrdfGetsValidDefaultPose) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Robot arm = read_robot(get_data_directory() /
                               "robots/example-robot-data/robots/ur_description/urdf/ur5_robot.urdf");
  const TemporaryDirectory directory;
  write_file(directory.path() / "arm.xrdf", to_xrdf(arm, cover(arm, {.count = 40}, {.fit = {.effort = 0}})));
  const SphereModel saved = read_spheres(directory.path() / "arm.xrdf");
  EXPECT_FALSE(do_spheres_overlap(arm, saved, Kinematics(arm).make_configuration(saved.home)));
}

}  // namespace
}  // namespace orrery::test
