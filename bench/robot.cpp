// The kinematics and collision rows of the robot suite. Times are per configuration.
#include <orrery/robot.hpp>

#include "peers/robot_peers.hpp"
#include "robot_inputs.hpp"
#include "suites.hpp"
#include "support/random.hpp"

#include <dlfcn.h>

#include <format>
#include <ranges>

namespace orrery::bench {
namespace {

/// The number of configurations that are compared with the peer, and the first of them that are timed.
constexpr std::size_t verified_configuration_count = 10'000;
constexpr std::size_t timed_configuration_count = 1000;
/// The number of configurations in which every pair is compared, and in which the peer's faster setup is
/// chosen.
constexpr std::size_t pair_configuration_count = 250;

/// Returns null if Pinocchio is not installed.
std::unique_ptr<PeerRobot> load_peer_robot([[maybe_unused]] const Robot& robot) {
  std::unique_ptr<PeerRobot> peer;
#ifdef ORRERY_PINOCCHIO_MODULE
  void* const library = ::dlopen(ORRERY_PINOCCHIO_MODULE, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (library == nullptr) throw std::runtime_error("cannot load " ORRERY_PINOCCHIO_MODULE);
  const auto read_obj = [](const std::string& file) { return flatten(read_model(file)); };
  reinterpret_cast<decltype(&make_pinocchio_robot)>(::dlsym(library, "make_pinocchio_robot"))(robot, read_obj,
                                                                                              peer);
#endif
  return peer;
}

double get_joint_position(const Robot& robot, const Robot::Joint& joint, const JointValues& values) {
  if (joint.fixed) return 0;
  if (!joint.mimic) return values.at(joint.name);
  const Robot::Joint& source = *std::ranges::find(robot.joints, joint.mimic->joint, &Robot::Joint::name);
  return joint.mimic->multiplier * get_joint_position(robot, source, values) + joint.mimic->offset;
}

/// Returns a box, a cylinder or a knot of 2,048 triangles for a `type` of 0, 1 or 2, in the outer half of the
/// radius of `workspace`.
RobotObstacle generate_obstacle(std::size_t type, const DSphere& workspace, test::Random& random) {
  const glm::dvec3 size = workspace.radius * (0.2 + 0.1 * random.in_cube());
  const double distance = workspace.radius * random.uniform(0.5, 1);
  RobotObstacle obstacle{
      {.size = size}, {}, {workspace.center + distance * random.direction(), random.rotation()}};
  if (type == 1)
    obstacle.primitive = {.type = Robot::Primitive::Type::cylinder, .size = {size.x / 3, size.y, 0}};
  if (type == 2) obstacle.mesh = make_knot(128, 8);
  for (glm::vec3& position : obstacle.mesh.positions) position *= size.x / 5;
  return obstacle;
}

ObjectHandle add_robot_obstacle(const RobotObstacle& obstacle, Interior interior, CollisionChecker& checker) {
  const auto& [primitive, mesh, transform] = obstacle;
  if (!mesh.triangles.empty())
    return checker.add_obstacle(Shape::mesh({mesh.positions, mesh.triangles}, interior), transform);
  if (primitive.type == Robot::Primitive::Type::box)
    return checker.add_obstacle(Shape::box(primitive.size), transform);
  const glm::dquat y_to_z = glm::angleAxis(std::numbers::pi / 2, glm::dvec3(1, 0, 0));
  return checker.add_obstacle(Shape::cylinder(primitive.size.x, primitive.size.y),
                              {transform.position, transform.rotation * y_to_z});
}

class RobotBenchmark {
 public:
  RobotBenchmark(Report& report, const RobotInput& input)
      : report_(report),
        input_(input),
        robot_(read_robot(input.urdf)),
        kinematics_(robot_),
        configurations_(kinematics_.sample_configurations(verified_configuration_count, 1)),
        peer_(load_peer_robot(robot_)) {
    SelfCollisionOptions options;
    if (!input.srdf.empty()) options.srdf_pairs = read_srdf(input.srdf, robot_).ignored_pairs;
    ignored_pairs_ = analyze_self_collision(robot_, options).get_ignored_links();
    std::vector<double> positions;
    for (std::size_t i = 0; i < verified_configuration_count; ++i) {
      const JointValues values = kinematics_.to_joint_values(get_configurations(i, 1));
      for (const Robot::Joint& joint : robot_.joints)
        positions.push_back(get_joint_position(robot_, joint, values));
    }
    if (peer_) peer_->set_configurations(positions);
  }

  void run_rows() {
    run_kinematics_row();
    run_collision_row("robot/self-collision", {});
    run_collision_row("robot/environment", generate_obstacles());
    if (input_.has_targets) run_sphere_row();
  }

 private:
  [[nodiscard]] std::span<const double> get_configurations(std::size_t first, std::size_t count) const {
    const std::size_t variable_count = kinematics_.variables().size();
    return std::span(configurations_).subspan(first * variable_count, count * variable_count);
  }

  void run_kinematics_row() {
    const std::size_t link_count = robot_.links.size();
    std::vector<Transform> poses(verified_configuration_count * link_count);
    kinematics_.compute_link_poses(configurations_, poses);
    std::string note;
    TimedFunction run_peer;
    if (peer_) {
      peer_->compute_link_poses(verified_configuration_count);
      double max_error = 0;
      for (std::size_t i = 0; i < poses.size(); ++i) {
        const glm::dmat4 expected = peer_->get_link_pose(i / link_count, i % link_count);
        for (int axis = 0; axis < 4; ++axis) {
          const glm::dvec3 point = glm::dmat4(1)[axis];
          max_error = std::max(max_error,
                               glm::distance(poses[i](point), glm::dvec3(expected * glm::dvec4(point, 1))));
        }
      }
      note = std::format("{} links, within {:.0e} m", link_count, max_error);
      report_.check_result(max_error < 1e-9,
                           std::format("{}: link poses differ by {} m", input_.name, max_error));
      run_peer = [&] { peer_->compute_link_poses(timed_configuration_count); };
    }
    const auto run_orrery = [&] {
      kinematics_.compute_link_poses(get_configurations(0, timed_configuration_count),
                                     std::span(poses).first(timed_configuration_count * link_count));
    };
    report_.time_and_add_row({.name = "robot/kinematics",
                              .input = input_.name,
                              .peer = "Pinocchio",
                              .target_ratio = input_.has_targets ? 4.0 : 0.0,
                              .note = note},
                             run_orrery, run_peer, timed_configuration_count);
  }

  /// Returns 20 obstacles, each of which collides in at most a tenth of the configurations.
  [[nodiscard]] std::vector<RobotObstacle> generate_obstacles() const {
    std::vector<glm::dvec3> link_positions;
    for (std::size_t i = 0; i < timed_configuration_count; ++i) {
      for (const Transform& pose : kinematics_.compute_link_poses(get_configurations(i, 1)))
        link_positions.push_back(pose.position);
    }
    const DSphere workspace = enclosing_sphere(link_positions);
    CollisionChecker checker = make_checker({}, Interior::closed_parts);
    test::Random random(7);
    std::vector<RobotObstacle> obstacles;
    std::vector<BodyPair> collisions;
    for (int attempt = 0; obstacles.size() < 20; ++attempt) {
      if (attempt == 2000) throw Error(input_.name + ": there is no space for the obstacles");
      const RobotObstacle obstacle = generate_obstacle(obstacles.size() % 3, workspace, random);
      const ObjectHandle handle = add_robot_obstacle(obstacle, Interior::closed_parts, checker);
      std::size_t hit_count = 0;
      for (std::size_t i = 0; i < 100; ++i) {
        checker.find_collisions(get_configurations(i, 1), collisions);
        hit_count +=
            std::ranges::any_of(collisions, [](const BodyPair& pair) { return !pair.second.link; }) ? 1 : 0;
      }
      checker.remove_object(handle);
      if (hit_count <= 10) obstacles.push_back(obstacle);
    }
    return obstacles;
  }

  /// Returns a checker with `obstacles`, whose handles' indices are their positions in the list.
  [[nodiscard]] CollisionChecker make_checker(std::span<const RobotObstacle> obstacles,
                                              Interior interior) const {
    CollisionChecker checker(robot_, {.ignored_pairs = ignored_pairs_, .interior = interior});
    for (const RobotObstacle& obstacle : obstacles) add_robot_obstacle(obstacle, interior, checker);
    return checker;
  }

  [[nodiscard]] std::string get_body_name(std::size_t index) const {
    return index < robot_.links.size() ? robot_.links[index].name
                                       : std::format("obstacle {}", index - robot_.links.size());
  }

  /// Checks each of `pairs` and of the peer's collisions that the other lacks against coal's distance query,
  /// because its collision query reports separations of up to 1e-6 m and misses some overlaps of boxes.
  /// Returns the number of such pairs.
  std::size_t verify_pairs(std::size_t configuration, const std::vector<LinkPair>& pairs) {
    std::vector<LinkPair> differences;
    std::ranges::set_symmetric_difference(pairs, peer_->find_collisions(configuration),
                                          std::back_inserter(differences));
    for (const LinkPair& pair : differences) {
      const double peer_distance = peer_->compute_distance(pair);
      constexpr double contact_tolerance = 1e-7;
      const bool collides = std::ranges::contains(pairs, pair);
      report_.check_result(
          collides ? peer_distance <= contact_tolerance : peer_distance > 0,
          std::format("{}: in configuration {}, {} and {} {}, but coal's distance is {} m", input_.name,
                      configuration, get_body_name(pair.first), get_body_name(pair.second),
                      collides ? "collide" : "are apart", peer_distance));
    }
    return differences.size();
  }

  /// Compares every verdict, and every pair of the first configurations, with the peer's, for which a mesh is
  /// only a surface. `results` are the verdicts with solid meshes. Returns a summary.
  std::string verify_collisions(std::span<const RobotObstacle> obstacles, std::span<const bool> results) {
    const CollisionChecker hollow_checker = make_checker(obstacles, Interior::hollow);
    std::size_t contained_count = 0;
    std::size_t arbitrated_count = 0;
    std::vector<BodyPair> collisions;
    for (std::size_t i = 0; i < verified_configuration_count; ++i) {
      hollow_checker.find_collisions(get_configurations(i, 1), collisions);
      std::vector<LinkPair> pairs;
      pairs.reserve(collisions.size());
      for (const auto& [first, second] : collisions) {
        pairs.push_back({first.link.value_or(0), second.object ? robot_.links.size() + second.object->index
                                                               : second.link.value_or(0)});
      }
      std::ranges::sort(pairs);
      if (i < pair_configuration_count || peer_->collides(i, true) == pairs.empty())
        arbitrated_count += verify_pairs(i, pairs);
      report_.check_result(results[i] || pairs.empty(), input_.name + ": the batch misses a collision");
      contained_count += results[i] && pairs.empty() ? 1 : 0;
    }
    return std::format("{} only by containment, {} pairs decided by coal's distance", contained_count,
                       arbitrated_count);
  }

  /// Returns functions that time `checker` on a batch, and on one configuration at a time.
  [[nodiscard]] std::vector<TimedFunction> make_timed_checks(const CollisionChecker& checker) const {
    return {[&] {
              std::array<bool, timed_configuration_count> results{};
              checker.collides_batch(get_configurations(0, results.size()), results);
            },
            [&] {
              for (std::size_t i = 0; i < timed_configuration_count; ++i)
                do_not_optimize(checker.collides(get_configurations(i, 1)));
            }};
  }

  void run_collision_row(const char* name, std::span<const RobotObstacle> obstacles) {
    const CollisionChecker checker = make_checker(obstacles, Interior::closed_parts);
    std::array<bool, verified_configuration_count> results{};
    checker.collides_batch(configurations_, results);
    std::string note =
        std::format("{:.0f}% collide", 100.0 * std::ranges::count(results, true) / results.size());
    std::vector<TimedFunction> functions = make_timed_checks(checker);
    if (peer_) {
      peer_->set_scene(ignored_pairs_, obstacles);
      note += ", " + verify_collisions(obstacles, results);
      const auto make_peer_loop = [&](bool uses_broad_phase, std::size_t count) {
        return [=, this] {
          for (std::size_t i = 0; i < count; ++i) do_not_optimize(peer_->collides(i, uses_broad_phase));
        };
      };
      const bool is_broad_phase_faster =
          time_once(make_peer_loop(true, pair_configuration_count), Clock::cpu) <
          time_once(make_peer_loop(false, pair_configuration_count), Clock::cpu);
      functions.emplace_back(make_peer_loop(is_broad_phase_faster, timed_configuration_count));
    }
    const std::vector<double> times = time_interleaved(functions);
    report_.add_row(
        {.name = name,
         .input = input_.name,
         .peer = "Pinocchio, coal",
         .orrery_ns = times[0] / timed_configuration_count,
         .peer_ns = peer_ ? times[2] / timed_configuration_count : 0,
         .target_ratio = input_.has_targets ? 20.0 : 0.0,
         .note = std::format("{}; {:.0f} ns singly", note, times[1] / timed_configuration_count)});
  }

  void run_sphere_row() {
    const std::size_t sphere_count = robot_.links.size() < 30 ? 60 : 300;
    const CollisionChecker checker(robot_, {.ignored_pairs = ignored_pairs_, .sphere_count = sphere_count});
    std::array<bool, verified_configuration_count> results{};
    std::array<bool, verified_configuration_count> exact_results{};
    checker.collides_batch(configurations_, results);
    make_checker({}, Interior::closed_parts).collides_batch(configurations_, exact_results);
    report_.check_result(std::ranges::equal(results, exact_results, std::greater_equal()),
                         input_.name + ": the spheres miss a collision");
    const std::vector<double> times = time_interleaved(make_timed_checks(checker));
    const double batch_ns = times[0] / timed_configuration_count;
    std::string note = std::format("{} spheres, {:.0f}% collide; {:.0f} ns singly", sphere_count,
                                   100.0 * std::ranges::count(results, true) / results.size(),
                                   times[1] / timed_configuration_count);
    if (input_.name == "Panda") note = report_.record_target(batch_ns <= 110, "target 110 ns; " + note);
    report_.add_row({.name = "robot/spheres", .input = input_.name, .orrery_ns = batch_ns, .note = note});
  }

  Report& report_;
  const RobotInput& input_;
  Robot robot_;
  Kinematics kinematics_;
  std::vector<double> configurations_;
  std::unique_ptr<PeerRobot> peer_;
  std::vector<LinkPair> ignored_pairs_;
};

}  // namespace

void run_robot_suite(Report& report, std::span<const std::string> model_paths) {
  for (const RobotInput& input : list_robot_inputs(model_paths)) RobotBenchmark(report, input).run_rows();
}

}  // namespace orrery::bench
