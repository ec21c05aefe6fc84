#include "robot/test_robots.hpp"
#include "support/errors.hpp"

#include <orrery/robot.hpp>

namespace orrery::test {
namespace {

class SelfCollision : public UrdfFixture {
 protected:
  /// Returns a robot whose links 0 and 2 are spheres of `radius`. Two joints about z, with `limit`, move the
  /// second on a circle of 1 m that passes through the first if the joints' positions add up to 0.
  Robot make_orbit_robot(double radius, const std::string& limit) {
    const std::string sphere = make_collision(std::format("sphere radius='{}'", radius), "xyz='1 0 0'");
    const std::string joint = "<axis xyz='0 0 1'/>" + limit;
    return parse_urdf(make_urdf(make_link("0", sphere) +
                                make_link("1", make_collision("box size='0.1 0.1 0.1'")) +
                                make_link("2", sphere) + make_joint("revolute", "0", "1", joint) +
                                make_joint("revolute", "1", "2", joint)));
  }
};

/// Returns the reason why links 0 and 2 are ignored, or "checked".
std::string_view get_orbit_reason(const SelfCollisionAnalysis& analysis) {
  const auto pair = std::ranges::find(analysis.ignored_pairs, LinkPair{0, 2}, &IgnoredPair::links);
  return pair == analysis.ignored_pairs.end() ? "checked" : to_string(pair->reason);
}

TEST_F(SelfCollision, ReportsEachReason) {
  const Robot robot = make_orbit_robot(0.1, "<limit lower='-1' upper='1'/>");
  const SelfCollisionAnalysis analysis = analyze_self_collision(robot);
  EXPECT_EQ(analysis.get_ignored_links(), (std::vector<LinkPair>{{0, 1}, {1, 2}}));
  EXPECT_EQ(analysis.ignored_pairs.at(0).reason, IgnoreReason::adjacent);
  // The sum of the positions has a triangular distribution, and must be within 2 asin(0.1) of 0.
  EXPECT_NEAR(analysis.checked_pairs.at(0).collision_rate, 1 - std::pow(1 - std::asin(0.1), 2), 0.015);
  EXPECT_EQ(get_orbit_reason(analyze_self_collision(robot, {.srdf_pairs = {{2, 0}}})), "srdf");
  EXPECT_EQ(get_orbit_reason(analyze_self_collision(robot, {.home = JointValues{{"to_1", 0.1}}})), "home");
  EXPECT_EQ(get_orbit_reason(analyze_self_collision(robot, {.home = JointValues{{"to_1", 0.3}}})), "checked");
  EXPECT_EQ(get_orbit_reason(analyze_self_collision(make_orbit_robot(0.9, "<limit lower='-1' upper='1'/>"))),
            "always");
  EXPECT_ERROR(analyze_self_collision(robot, {.home = JointValues{{"to_1", 3}}}), "got 3");
}

TEST_F(SelfCollision, ProofFindsCollisionThatSamplesMiss) {
  // The spheres touch if both joints are at asin(0.1) = 0.100167.
  const Robot separated = make_orbit_robot(0.1, "<limit lower='0.1002' upper='1'/>");
  EXPECT_EQ(get_orbit_reason(analyze_self_collision(separated)), "never");
  const SelfCollisionAnalysis analysis = analyze_self_collision(
      make_orbit_robot(0.1, "<limit lower='0.1001' upper='1'/>"), {.ignore_never_sampled = true});
  ASSERT_EQ(analysis.checked_pairs.size(), 1);
  EXPECT_EQ(analysis.checked_pairs[0].collision_rate, 0);
  EXPECT_TRUE(analysis.checked_pairs[0].can_collide);
}

TEST_F(SelfCollision, SampledNeverIsCheckedByDefault) {
  const Robot robot = make_orbit_robot(0.1, "<limit lower='0.2' upper='1'/>");
  EXPECT_FALSE(analyze_self_collision(robot, {.max_proof_boxes = 0}).checked_pairs.at(0).can_collide);
  EXPECT_EQ(
      get_orbit_reason(analyze_self_collision(robot, {.max_proof_boxes = 0, .ignore_never_sampled = true})),
      "never-sampled");
}

TEST_F(SelfCollision, HomeIsNearZeroAndFree) {
  const std::vector<double> home =
      analyze_self_collision(make_orbit_robot(0.1, "<limit lower='-1' upper='1'/>"))
          .home.value_or(std::vector<double>());
  ASSERT_EQ(home.size(), 2);
  EXPECT_GT(std::abs(home[0] + home[1]), 0.25);
  EXPECT_LT(std::abs(home[0]) + std::abs(home[1]), 0.35);
  EXPECT_EQ(analyze_self_collision(make_orbit_robot(0.01, "<limit lower='0.2' upper='1'/>")).home,
            (std::vector{0.2, 0.2}));
  CollisionChecker enclosed(parse_urdf(arm_urdf));
  enclosed.add_obstacle(Shape::sphere(5));
  EXPECT_EQ(find_free_configuration(enclosed, std::array{0.5}), std::nullopt);
}

TEST_F(SelfCollision, ProvenPairsCollideInNoSample) {
  std::size_t proven_count = 0;
  for (std::uint64_t seed = 10; seed < 14; ++seed) {
    const Robot robot = read_random_robot(seed);
    // With so few samples, the proof is also attempted for pairs that collide rarely.
    const SelfCollisionAnalysis analysis = analyze_self_collision(robot, {.sample_count = 100});
    constexpr std::size_t pair_count = 45;
    std::vector<LinkPair> other_pairs;
    other_pairs.reserve(pair_count);
    for (const CheckedPair& pair : analysis.checked_pairs) other_pairs.push_back(pair.links);
    for (const auto& [links, reason] : analysis.ignored_pairs) {
      if (reason != IgnoreReason::never) other_pairs.push_back(links);
    }
    proven_count += pair_count - other_pairs.size();
    const CollisionChecker checker(robot, {.ignored_pairs = other_pairs});
    std::array<bool, 20'000> results{};
    checker.collides_batch(checker.kinematics().sample_configurations(results.size(), 1), results);
    EXPECT_FALSE(std::ranges::contains(results, true)) << seed;
  }
  EXPECT_GT(proven_count, 20);
}

TEST_F(SelfCollision, RigidPairsNeedNoProofBudget) {
  std::string content = make_link("base");
  for (const int x : {0, 1, 4}) {
    const std::string name = std::to_string(x);
    content += make_link(name, make_collision("sphere radius='1'", "xyz='" + name + " 0 0'")) +
               make_joint("fixed", "base", name);
  }
  const auto pairs =
      analyze_self_collision(parse_urdf(make_urdf(content)), {.max_proof_boxes = 0}).ignored_pairs;
  ASSERT_EQ(pairs.size(), 3);
  EXPECT_EQ(pairs[0].reason, IgnoreReason::always);
  EXPECT_EQ(pairs[1].reason, IgnoreReason::never);
}

TEST_F(SelfCollision, AdjacencySpansOnlyCompactRotatingJoints) {
  const std::string sphere = make_collision("sphere radius='1'");
  const auto is_adjacent = [&](const std::string& type, const std::string& offset) {
    const std::string limit = "<limit lower='-1' upper='1'/>";
    return !find_adjacent_pairs(
                parse_urdf(make_urdf(
                    make_link("0", sphere) + make_link("1") + make_link("2", sphere) +
                    make_joint(type, "0", "1", limit) +
                    make_joint("revolute", "1", "2", limit + "<origin xyz='0 0 " + offset + "'/>"))))
                .empty();
  };
  EXPECT_TRUE(is_adjacent("revolute", "0.5"));
  EXPECT_FALSE(is_adjacent("revolute", "3"));
  EXPECT_FALSE(is_adjacent("prismatic", "0"));
}

TEST_F(SelfCollision, AdjacencySkipsLinksWithoutGeometry) {
  const std::string sphere = make_collision("sphere radius='1'");
  const Robot robot = parse_urdf(
      make_urdf(make_link("0", sphere) + make_link("1") + make_link("2", sphere) + make_link("3", sphere) +
                make_link("4", sphere) + make_joint("fixed", "0", "1") + make_joint("continuous", "1", "2") +
                make_joint("continuous", "1", "3") + make_joint("floating", "3", "4")));
  EXPECT_EQ(find_adjacent_pairs(robot), (std::vector<LinkPair>{{0, 2}, {0, 3}}));
}

}  // namespace
}  // namespace orrery::test
