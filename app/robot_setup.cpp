#include "robot_setup.hpp"

#include "output.hpp"

#include <orrery/robot/srdf.hpp>

namespace orrery::app {

RobotSetup read_robot_setup(const Robot& robot, const CoverArguments& arguments, BufferedOutput& output) {
  RobotSetup setup = arguments.setup;
  const Srdf srdf = arguments.srdf_file.empty() ? Srdf() : read_srdf(arguments.srdf_file, robot);
  output.warnings.append_range(robot.warnings);
  output.warnings.append_range(srdf.warnings);
  setup.srdf_pairs = srdf.ignored_pairs;
  if (arguments.home)
    setup.home = arguments.home->contains('=') ? parse_joint_values(*arguments.home)
                                               : find_pose(srdf, *arguments.home);
  if (setup.attached_object) setup.attached_object->model = output.read_model(arguments.attached_file);
  return setup;
}

void print_false_positives(const SelfCollisionRates& rates, BufferedOutput& output) {
  output.print("  false self-collisions: {:.1f}% of {} valid configurations\n",
               100 * rates.false_positive_rate(), rates.valid_count);
  for (const auto& [links, rate] : rates.worst_pairs) {
    output.print("    {:5.1f}%  {} and {}\n", 100 * rate, escape_control_characters(links[0]),
                 escape_control_characters(links[1]));
  }
}

}  // namespace orrery::app
