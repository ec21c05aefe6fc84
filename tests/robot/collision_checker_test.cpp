#include "robot/reference_checker.hpp"
#include "robot/test_robots.hpp"
#include "support/data.hpp"
#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"

#include <orrery/robot.hpp>

#include <future>

namespace orrery::test {
namespace {

using Checker = UrdfFixture;
ON_EACH_INSTRUCTION_SET(CheckerFilter);

/// Compares every query of one configuration with `reference`, and expects both verdicts to occur.
void expect_equal_results(const CollisionChecker& checker, const ReferenceChecker& reference) {
  constexpr std::size_t count = 61;
  const std::size_t variable_count = checker.kinematics().variables().size();
  const std::vector<double> samples = checker.kinematics().sample_configurations(count);
  std::array<bool, count> results{};
  checker.collides_batch(samples, results);
  EXPECT_TRUE(std::ranges::contains(results, true) && std::ranges::contains(results, false));
  for (std::size_t i = 0; i < count; ++i) {
    const auto configuration = std::span(samples).subspan(i * variable_count, variable_count);
    const std::map<BodyPair, double> distances = reference.compute_distances(configuration);
    std::vector<BodyPair> expected;
    for (const auto& [bodies, separation] : distances) {
      if (separation == 0) expected.push_back(bodies);
    }
    std::vector<BodyPair> collisions;
    checker.find_collisions(configuration, collisions);
    EXPECT_TRUE(collisions == expected) << i;
    EXPECT_EQ(results[i], !expected.empty()) << i;
    EXPECT_EQ(checker.collides(configuration), !expected.empty()) << i;
    const Clearance clearance = checker.compute_clearance(configuration);
    EXPECT_NEAR(clearance.distance, std::ranges::min(std::views::values(distances)), 1e-5);
    EXPECT_NEAR(clearance.distance, distances.at(clearance.bodies), 1e-5);
    EXPECT_NEAR(clearance.distance, glm::distance(clearance.on_first, clearance.on_second), 1e-9);
  }
}

TEST_P(CheckerFilter, ObjectsMatchBruteForce) {
  const Robot robot = read_random_robot(3);
  CollisionChecker checker(robot);
  ReferenceChecker reference(robot, find_adjacent_pairs(robot));
  const Mesh knot = make_knot(32, 4);
  const std::vector<DSphere> spheres{{{0, 0, 0}, 0.1}, {{0.2, 0, 0}, 0.05}};
  const std::array shapes{Shape::box({0.5, 0.02, 0.3}),
                          Shape::cylinder(0.1, 0.5),
                          Shape::capsule({0, 0, 0}, {0.1, 0.2, 0.3}, 0.05),
                          Shape::mesh({knot.positions, knot.triangles}).scaled(glm::dvec3(0.05)),
                          Shape::hull(knot.positions).scaled(glm::dvec3(0.04)).translated({0.1, 0, 0}),
                          Shape::spheres(spheres)};
  Random random(1);
  checker.remove_object(checker.add_obstacle(Shape::sphere(100)));
  for (const Shape& shape : shapes) {
    const Transform transform{1.1 * random.direction(), 2.0 * random.rotation(), random.uniform(0.7, 1.3)};
    const std::vector<std::size_t> ignored_links{0, 1};
    const ObjectHandle obstacle = checker.add_obstacle(shape, {}, ignored_links);
    checker.set_object_transform(obstacle, transform);
    reference.add_shape({.object = obstacle}, shape, transform, ignored_links);
  }
  for (const std::size_t link : {8, 9}) {
    const Transform transform{0.2 * random.direction(), random.rotation(), 0.5};
    const std::vector<std::size_t> ignored_links{7, 8, 9};
    const Shape& shape = shapes[link - 6];
    reference.add_shape({link, checker.attach_object(link, shape, transform, ignored_links)}, shape,
                        transform, ignored_links);
  }
  expect_equal_results(checker, reference);
}

TEST_P(CheckerFilter, SuppliedSpheresMatchBruteForce) {
  Robot sphere_robot = read_random_robot(4);
  CheckerOptions options;
  Random random(2);
  for (Robot::Link& link : sphere_robot.links) {
    link = {link.name};
    for (std::size_t i = 1 + random.index(4); i > 0; --i)
      link.spheres.push_back({0.2 * random.in_sphere(), random.uniform(0.02, 0.15)});
    options.link_spheres.push_back(link.spheres);
  }
  CollisionChecker checker(read_random_robot(4), options);
  ReferenceChecker reference(sphere_robot, find_adjacent_pairs(sphere_robot));
  const Shape box = Shape::box({0.3, 0.4, 0.5});
  reference.add_shape({.object = checker.add_obstacle(box, {{0.9, 0, 0}})}, box, {{0.9, 0, 0}});
  expect_equal_results(checker, reference);
}

TEST_F(Checker, SelfCollisionsMatchBruteForce) {
  for (const std::uint64_t seed : {5, 6, 7}) {
    const Robot robot = read_random_robot(seed);
    expect_equal_results(CollisionChecker(robot), ReferenceChecker(robot, find_adjacent_pairs(robot)));
  }
}

/// Expects the colliding pairs of `robot` to be those of `intersects` on the links' meshes, and that some
/// are.
void expect_mesh_collisions(const Robot& robot, std::size_t count) {
  const std::vector<LinkPair> ignored_pairs = find_adjacent_pairs(robot);
  const CollisionChecker checker(robot);
  std::map<std::size_t, Shape> shapes;
  for (const auto& [i, link] : std::views::enumerate(robot.links)) {
    if (!link.empty()) shapes.emplace(i, Shape::mesh({link.mesh.positions, link.mesh.triangles}));
  }
  std::size_t collision_count = 0;
  for (std::size_t seed = 0; seed < count; ++seed) {
    const std::vector<double> configuration = checker.kinematics().sample_configurations(1, seed);
    const std::vector<Transform> poses = checker.kinematics().compute_link_poses(configuration);
    std::vector<BodyPair> expected;
    for (const auto& [a, shape_a] : shapes) {
      for (const auto& [b, shape_b] : shapes) {
        if (a < b && !std::ranges::binary_search(ignored_pairs, LinkPair{a, b}) &&
            intersects(shape_a, poses[a], shape_b, poses[b]))
          expected.push_back({{a}, {b}});
      }
    }
    std::vector<BodyPair> collisions;
    checker.find_collisions(configuration, collisions);
    EXPECT_TRUE(collisions == expected) << seed;
    collision_count += expected.size();
  }
  EXPECT_GT(collision_count, count / 20);
}

TEST_F(Checker, MeshProxiesAndTablesKeepVerdictsExact) {
  // A chain of a dense concave mesh, a convex one, a dented one and an open one, each two joints from the
  // next but one.
  Mesh dented = make_ball(3, 12);
  for (glm::vec3& position : dented.positions) position.y = position.y > 2.9 ? 2.6F : position.y;
  Mesh open = make_box({5, 4, 3});
  open.triangles.resize(9);
  const std::array meshes{make_knot(320, 8), make_ball(2, 12), dented, open, make_cylinder(2, 6, 12)};
  std::string content;
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    content += make_link(std::to_string(i));
    if (i == 0) continue;
    content +=
        make_joint("revolute", std::to_string(i - 1), std::to_string(i),
                   "<origin xyz='4 1 0' rpy='0.3 0 0'/><axis xyz='0 0 1'/><limit lower='-3' upper='2.5'/>");
  }
  Robot robot = parse_urdf(make_urdf(content));
  for (std::size_t i = 0; i < meshes.size(); ++i) robot.links[i].mesh = meshes[i];
  expect_mesh_collisions(robot, 2000);
}

TEST_F(Checker, PandaMatchesItsMeshes) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  expect_mesh_collisions(read_robot(get_data_directory() / "robots/vamp/panda/panda.urdf"), 2000);
}

TEST_P(CheckerFilter, KeepsGrazingContactsFarFromOrigin) {
  TemporaryDirectory directory;
  const std::string sphere = make_collision("sphere radius='0.01'", "xyz='0.5 0 0'");
  const Robot robot =
      read_robot(directory.write_file("robot.urdf", make_urdf(make_link("world") + make_link("a", sphere) +
                                                              make_joint("floating", "world", "a"))));
  Random random(3);
  for (int i = 0; i < 200; ++i) {
    CollisionChecker checker(robot);
    std::vector<double> configuration = checker.kinematics().sample_configurations(1, i);
    for (double& value : configuration) value *= random.log_uniform(1, 1e4);
    const glm::dvec3 center = checker.kinematics().compute_link_poses(configuration)[1]({0.5, 0, 0});
    const glm::dquat rotation = random.rotation();
    const double size = random.log_uniform(0.01, 1000);
    const double gap = i % 2 == 0 ? -1e-7 : 1e-7;
    checker.add_obstacle(
        i % 4 < 2 ? Shape::box(glm::dvec3(2 * size)) : Shape::spheres(std::array{DSphere{{}, size}}),
        {center + rotation * glm::dvec3(size + 0.01 + gap, 0, 0), rotation});
    EXPECT_EQ(checker.collides(configuration), gap < 0) << i;
  }
}

TEST_F(Checker, LinkInsideSolidCollides) {
  directory.write_file("tetrahedron.obj", tetrahedron_obj);
  const Robot robot =
      parse_urdf(make_urdf(make_link("a", make_collision("mesh filename='tetrahedron.obj'")) +
                           make_link("b", make_collision("box size='1 1 1'", "xyz='0 40 20'")) +
                           make_joint("prismatic", "a", "b")));
  const CollisionChecker checker(robot, {.ignored_pairs = std::vector<LinkPair>()});
  EXPECT_TRUE(checker.collides(std::array{200.0}));
  EXPECT_FALSE(checker.collides(std::array{-2.0}));
  const CollisionChecker hollow(robot,
                                {.ignored_pairs = std::vector<LinkPair>(), .interior = Interior::hollow});
  EXPECT_FALSE(hollow.collides(std::array{200.0}));
}

TEST_F(Checker, FittedSpheresMissNoCollision) {
  const Robot robot = read_random_robot(5);
  const std::vector<double> samples = Kinematics(robot).sample_configurations(2000);
  std::array<bool, 2000> exact_results{};
  std::array<bool, 2000> sphere_results{};
  CollisionChecker(robot).collides_batch(samples, exact_results);
  CollisionChecker(robot, {.sphere_count = 10}).collides_batch(samples, sphere_results);
  for (std::size_t i = 0; i < exact_results.size(); ++i) EXPECT_GE(sphere_results[i], exact_results[i]);
  EXPECT_GT(std::ranges::count(sphere_results, true), std::ranges::count(exact_results, true));
}

TEST_F(Checker, EdgeCheckFindsThinObstacle) {
  // A 2 mm sphere on a 1 m arm, and a sheet whose edge is `gap` from the circle that the sphere sweeps.
  const Robot robot = parse_urdf(
      make_urdf(make_link("base") + make_link("arm", make_collision("sphere radius='0.001'", "xyz='1 0 0'")) +
                make_joint("continuous", "base", "arm", "<axis xyz='0 0 1'/>")));
  for (const double gap : {-1e-8, 2e-6}) {
    CollisionChecker checker(robot);
    checker.add_obstacle(Shape::box({1, 1e-6, 1}), {{1.501 + gap, 0, 0}});
    EXPECT_EQ(checker.edge_collides(std::array{-1.234}, std::array{2.1}), gap < 0);
    EXPECT_FALSE(checker.edge_collides(std::array{0.01}, std::array{6.27}));
    EXPECT_EQ(checker.edge_collides(std::array{0.0}, std::array{0.0}), gap < 0);
  }
}

TEST_F(Checker, EdgeCheckMatchesDenseSamples) {
  std::array<int, 2> verdict_counts{};
  for (const std::uint64_t seed : {5, 6, 7}) {
    CollisionChecker checker(read_random_robot(seed));
    checker.add_obstacle(Shape::cylinder(0.002, 3), {{0.7, 0, 0.4}});
    for (std::uint64_t edge = 0; edge < 100; ++edge) {
      const std::vector<double> start = checker.kinematics().sample_configurations(1, 2 * edge);
      const std::vector<double> end = checker.kinematics().sample_configurations(1, 2 * edge + 1);
      if (checker.collides(start) || checker.collides(end)) continue;
      std::array<bool, 1000> results{};
      std::vector<double> samples;
      for (std::size_t i = 0; i < results.size(); ++i) {
        for (std::size_t k = 0; k < start.size(); ++k)
          samples.push_back(std::lerp(start[k], end[k], i / 999.0));
      }
      checker.collides_batch(samples, results);
      const bool expected = std::ranges::contains(results, true);
      EXPECT_EQ(checker.edge_collides(start, end), expected) << seed << " " << edge;
      ++verdict_counts[expected ? 1 : 0];
    }
  }
  EXPECT_THAT(verdict_counts, testing::Each(testing::Gt(5)));
}

TEST_F(Checker, ConcurrentQueriesAgree) {
  const CollisionChecker checker(read_random_robot(6));
  const std::vector<double> samples = checker.kinematics().sample_configurations(3000);
  const auto check_samples = [&] {
    std::array<bool, 3000> results{};
    checker.collides_batch(samples, results);
    return results;
  };
  auto first = std::async(std::launch::async, check_samples);
  auto second = std::async(std::launch::async, check_samples);
  const auto expected = check_samples();
  EXPECT_EQ(first.get(), expected);
  EXPECT_EQ(second.get(), expected);
}

TEST_F(Checker, CopyHasItsOwnObjects) {
  CollisionChecker checker(parse_urdf(arm_urdf));
  const std::array configuration{0.75};
  EXPECT_EQ(checker.compute_clearance(configuration).distance, std::numeric_limits<double>::infinity());
  const ObjectHandle obstacle = checker.add_obstacle(Shape::sphere(5));
  CollisionChecker copy = checker;
  copy.remove_object(obstacle);
  EXPECT_TRUE(checker.collides(configuration));
  EXPECT_FALSE(copy.collides(configuration));
  EXPECT_ERROR(copy.remove_object(obstacle), "object is a stale handle");
}

TEST_F(Checker, RejectsInvalidArguments) {
  const Robot robot = parse_urdf(arm_urdf);
  CollisionChecker checker(robot);
  EXPECT_ERROR(checker.collides(std::array{std::nan("")}), "joint \"1\" must be in [0.5, 1] rad, got nan");
  EXPECT_ERROR(checker.collides(std::array{0.5, 0.5}), "configuration must have 1 values, got 2");
  EXPECT_ERROR(checker.edge_collides(std::array{0.5}, std::array{2.0}), "got 2");
  EXPECT_ERROR(checker.attach_object(3, Shape::sphere(1)), "link must be in [0, 3), got 3");
  EXPECT_ERROR(checker.add_obstacle(Shape::sphere(1), {.scale = 0}), "scale");
  EXPECT_ERROR(CollisionChecker(robot, {.ignored_pairs = std::vector<LinkPair>{{7, 1}}}), "got 7");
  EXPECT_ERROR(CollisionChecker(robot, {.link_spheres = {{}}}), "must be 0 or 3, got 1");
  EXPECT_FALSE(checker.collides(std::array{0.5}));
}

}  // namespace
}  // namespace orrery::test
