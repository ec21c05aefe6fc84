// Plans a path around a thin wall with OMPL. Orrery checks the states, and proves each edge to be free.
//
//   plan_path arm.urdf
#include <orrery/robot.hpp>

#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/geometric/SimpleSetup.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <iostream>

namespace {

namespace ob = ompl::base;
namespace og = ompl::geometric;

std::span<const double> get_configuration(const ob::State* state, const orrery::CollisionChecker& checker) {
  return {state->as<ob::RealVectorStateSpace::StateType>()->values, checker.kinematics().variables().size()};
}

/// Replaces OMPL's default validator, which only samples an edge and can step over a thin obstacle.
class EdgeValidator : public ob::MotionValidator {
 public:
  EdgeValidator(const ob::SpaceInformationPtr& space_information, const orrery::CollisionChecker& checker)
      : MotionValidator(space_information), checker_(checker) {}

  bool checkMotion(const ob::State* start, const ob::State* end) const override {
    return !checker_.edge_collides(get_configuration(start, checker_), get_configuration(end, checker_));
  }

  bool checkMotion(const ob::State* start, const ob::State* end,
                   std::pair<ob::State*, double>& last_valid) const override {
    if (checkMotion(start, end)) return true;
    if (last_valid.first != nullptr) si_->copyState(last_valid.first, start);
    last_valid.second = 0;
    return false;
  }

 private:
  const orrery::CollisionChecker& checker_;
};

}  // namespace

int main(int argc, char** argv) try {
  using namespace orrery;
  const Robot robot = read_robot(argc > 1 ? argv[1] : "arm.urdf");
  CollisionChecker checker(robot, {.ignored_pairs = analyze_self_collision(robot).get_ignored_links()});
  const std::array base_links{find_link(robot, "base")};
  checker.add_obstacle(Shape::box({3, 3, 0.1}), {.position = {0, 0, -0.05}}, base_links);  // The floor.
  checker.add_obstacle(Shape::box({0.8, 0.002, 0.8}), {.position = {0.65, 0, 0.4}});

  const Kinematics& kinematics = checker.kinematics();
  const std::vector<double> start =
      kinematics.make_configuration({{"pan", -1}, {"lift", 1.2}, {"elbow", 0.5}});
  const std::vector<double> goal = kinematics.make_configuration({{"pan", 1}, {"lift", 1.2}, {"elbow", 0.5}});
  std::cout << "the straight edge is " << (checker.edge_collides(start, goal) ? "blocked" : "free") << '\n';

  ompl::msg::setLogLevel(ompl::msg::LOG_WARN);
  ompl::RNG::setSeed(1);
  const auto space = std::make_shared<ob::RealVectorStateSpace>();
  for (const Kinematics::Variable& variable : kinematics.variables())
    space->addDimension(variable.name, variable.lower, variable.upper);
  og::SimpleSetup setup(space);
  const ob::SpaceInformationPtr& space_information = setup.getSpaceInformation();
  setup.setStateValidityChecker(
      [&](const ob::State* state) { return !checker.collides(get_configuration(state, checker)); });
  space_information->setMotionValidator(std::make_shared<EdgeValidator>(space_information, checker));
  setup.setPlanner(std::make_shared<og::RRTConnect>(space_information));
  ob::ScopedState<> start_state(space);
  ob::ScopedState<> goal_state(space);
  start_state = start;
  goal_state = goal;
  setup.setStartAndGoalStates(start_state, goal_state);
  if (setup.solve(30.0) != ob::PlannerStatus::EXACT_SOLUTION) throw Error("no path was found in 30 s");

  og::PathGeometric& path = setup.getSolutionPath();
  setup.getPathSimplifier()->reduceVertices(path);
  std::cout << "found a path of " << path.getStateCount() << " waypoints\n";
  path.printAsMatrix(std::cout);
  path.interpolate(2000);
  double min_distance = std::numeric_limits<double>::infinity();
  for (const ob::State* state : path.getStates())
    min_distance =
        std::min(min_distance, checker.compute_clearance(get_configuration(state, checker)).distance);
  std::cout << "its clearance is " << (min_distance > 0 ? "positive: " : "") << min_distance << " m\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
