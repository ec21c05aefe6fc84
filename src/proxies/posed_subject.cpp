#include <orrery/assets/read_model.hpp>
#include <orrery/proxies/posed_robot.hpp>
#include <orrery/proxies/posed_subject.hpp>
#include <orrery/robot/posed_model.hpp>

#include "core/format.hpp"
#include "io/error_context.hpp"
#include "proxies/formats/sphere_formats.hpp"
#include "proxies/link_geometry.hpp"

namespace orrery {

using namespace detail;
using namespace detail::proxies;

std::vector<DSphere> PosedSubject::pose_spheres(const SphereModel& spheres) const {
  validate_sphere_kind(spheres, robot.has_value());
  return robot ? posed_spheres(*robot, spheres, link_poses) : spheres.spheres();
}

PosedSubject pose_subject(Robot robot, const JointValues& joints) {
  constexpr int z_axis = 2;
  std::vector<Transform> link_poses;
  if (joints.empty()) {
    link_poses = compute_zero_poses(robot);
  } else {
    const Kinematics kinematics(robot);
    link_poses = kinematics.compute_link_poses(kinematics.make_configuration(joints));
  }
  Model model = posed_model(robot, link_poses);
  return {std::move(model), z_axis, std::move(robot), std::move(link_poses)};
}

PosedSubject pose_subject(Model model, const JointValues& joints) {
  if (!joints.empty())
    throw_error("joints must be empty, because the model is not a URDF robot; got {} values", joints.size());
  return {.model = std::move(model)};
}

PosedSubject read_subject(const std::filesystem::path& file, const SubjectOptions& options) {
  const auto pose_source = [&](auto source) {
    return with_file_context(file, [&] { return pose_subject(std::move(source), options.joints); });
  };
  if (!is_robot_file(file))
    return pose_source(
        read_model(file, {.appearance = true, .animation = options.animation, .progress = options.progress}));
  RobotOptions robot_options = options.robot;
  if (options.progress) robot_options.progress = options.progress;
  return pose_source(read_robot(file, robot_options));
}

RobotOptions select_drawn_geometry(RobotOptions options, bool has_overlay) {
  options.appearance = options.visual || !has_overlay;
  return options;
}

}  // namespace orrery
