// The options of `orrery self-collision`.
#pragma once

#include "options.hpp"

namespace orrery::app {

inline void add_self_collision_options(CLI::App& command, SelfCollisionArguments& arguments) {
  command.add_option("ROBOT", arguments.urdf_file, "A robot's URDF")->required()->type_name("");
  command.add_option("--srdf", arguments.srdf_file, "Also ignore the link pairs that an SRDF file disables")
      ->option_text("FILE");
  CLI::Option* output = add_parsed_option(command, "-o,--output", "FILE.srdf",
                                          "Save the ignored pairs, with the contents of --srdf",
                                          "a path that ends in .srdf", [&arguments](const std::string& path) {
                                            arguments.output_file = path;
                                            return get_lowercase_extension(path) == ".srdf";
                                          });
  command.add_option("--joints", arguments.joints, "Check one pose: NAME=VALUE,..., or a pose of the SRDF")
      ->option_text("POSE")
      ->excludes(output);
  command
      .add_option("--home", arguments.home, "A pose that is valid; the pairs that collide in it are ignored")
      ->option_text("POSE");
  command.add_option("--lock", arguments.locked_joints, "Keep joints at these positions")
      ->option_text("POSE");
  add_count_option(command, "--samples", "The number of random configurations; 10000 by default", 100,
                   10'000'000, arguments.options.sample_count);
  add_count_option(command, "--proof-boxes", "The budget of each pair's proof; 4000 by default", 1,
                   100'000'000, arguments.options.max_proof_boxes);
  command.add_flag("--ignore-never-sampled", arguments.options.ignore_never_sampled,
                   "Also ignore the pairs that collide in no sample, without a proof");
  command.add_option("--seed", arguments.options.seed, "Random seed of the samples")->option_text("N");
  add_robot_options(command, arguments.robot);
  command.footer(
      "Positions are in radians or metres. A joint that a pose omits is at zero, clamped to its limits.\n"
      "With --joints, the exit status is 0 whether or not the robot collides.\n\n"
      "Examples:\n"
      "  orrery self-collision panda.urdf -o pairs.srdf\n"
      "  orrery self-collision panda.urdf --joints panda_joint4=-2.4,panda_joint6=1.6");
}

}  // namespace orrery::app
