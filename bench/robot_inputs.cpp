#include "robot_inputs.hpp"

#include "support/data.hpp"

#include <iostream>

namespace orrery::bench {

std::vector<RobotInput> list_robot_inputs(std::span<const std::string> paths) {
  std::vector<RobotInput> inputs;
  for (const std::filesystem::path path : paths) {
    if (path.extension() == ".urdf") inputs.push_back({path.stem(), path});
    if (path.extension() == ".srdf" && !inputs.empty()) inputs.back().srdf = path;
  }
  if (!paths.empty()) return inputs;
  const std::filesystem::path vamp = test::get_data_directory() / "robots/vamp";
  const std::filesystem::path examples = ORRERY_EXAMPLE_ROBOTS;
  inputs = {{"Panda", vamp / "panda/panda.urdf", vamp / "panda/panda.srdf", true},
            {"UR5", vamp / "ur5/ur5.urdf", vamp / "ur5/ur5.srdf", true},
            {"TIAGo", examples / "tiago_description/robots/tiago.urdf", {}, true},
            {"Talos", examples / "talos_data/robots/talos_reduced.urdf",
             examples / "talos_data/srdf/talos.srdf", true},
            {"Allegro", examples / "allegro_hand_description/urdf/allegro_right_hand.urdf"},
            {"PR2", examples / "pr2_description/urdf/pr2.urdf", examples / "pr2_description/srdf/pr2.srdf"},
            {"ANYmal", examples / "anymal_c_simple_description/urdf/anymal.urdf",
             examples / "anymal_c_simple_description/srdf/anymal.srdf"}};
  std::erase_if(inputs, [](const RobotInput& input) {
    if (std::filesystem::exists(input.urdf)) return false;
    std::cerr << "skipping " << input.name << ": " << input.urdf.string() << " does not exist\n";
    return true;
  });
  return inputs;
}

}  // namespace orrery::bench
