#include "engine/load_y_up.hpp"

#include <orrery/assets.hpp>
#include <orrery/engine/viewer_scene.hpp>
#include <orrery/robot/posed_model.hpp>

#include "scene/prefab_mesh.hpp"

namespace orrery::detail::engine {

LoadedModel load_y_up(const std::filesystem::path& file, const RobotOptions& robot_options) {
  if (!is_robot_file(file)) {
    LoadedModel loaded{scene::read_drawable_model(file), {}};
    loaded.referenced_files = loaded.model.image_files;
    loaded.referenced_files.append_range(loaded.model.auxiliary_files);
    return loaded;
  }
  const Robot robot = read_robot(file, robot_options);
  LoadedModel loaded{posed_model(robot), robot.mesh_files};
  loaded.referenced_files.append_range(loaded.model.image_files);
  loaded.referenced_files.append_range(loaded.model.auxiliary_files);
  const glm::dmat4 z_up_to_y_up(glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0));
  for (Instance& instance : loaded.model.instances) instance.transform = z_up_to_y_up * instance.transform;
  return loaded;
}

}  // namespace orrery::detail::engine
