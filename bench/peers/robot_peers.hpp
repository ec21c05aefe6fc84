// The adapter for Pinocchio and coal. coal links a newer Assimp than Orrery does, with the same symbols, so
// the adapter is a separate module that binds to its own dependencies.
#pragma once

#include <orrery/geometry/transform.hpp>
#include <orrery/robot/robot.hpp>

#include <memory>
#include <span>

namespace orrery::bench {

/// A mesh if it has triangles, and otherwise a box, or a cylinder along z.
struct RobotObstacle {
  Robot::Primitive primitive;
  Mesh mesh;
  Transform transform;
};

/// Pinocchio's model of a robot, which it reads from the URDF and the mesh files itself.
class PeerRobot {
 public:
  virtual ~PeerRobot() = default;

  /// Converts configurations to Pinocchio's form. `positions` has one value for each of `Robot::joints` in
  /// each.
  virtual void set_configurations(std::span<const double> positions) = 0;
  /// Computes and stores the pose of every link in each of the first `count` configurations.
  virtual void compute_link_poses(std::size_t count) = 0;
  [[nodiscard]] virtual glm::dmat4 get_link_pose(std::size_t configuration, std::size_t link) const = 0;

  /// Selects the tested pairs. `ignored_pairs` must be sorted.
  virtual void set_scene(std::span<const LinkPair> ignored_pairs,
                         std::span<const RobotObstacle> obstacles) = 0;
  /// Stops at the first collision. With `uses_broad_phase`, it uses coal's dynamic AABB tree.
  virtual bool collides(std::size_t configuration, bool uses_broad_phase) = 0;
  /// Returns the sorted pairs that collide. Obstacle i has the index `Robot::links.size() + i`.
  virtual std::vector<LinkPair> find_collisions(std::size_t configuration) = 0;
  /// Returns the signed distance of `bodies` in the configuration of the last `find_collisions` call.
  virtual double compute_distance(const LinkPair& bodies) = 0;
};

using ReadMesh = Mesh (*)(const std::string& file);

/// The module's entry point. `robot` gives only the file's path and the names, and must outlive `result`.
extern "C" void make_pinocchio_robot(const Robot& robot, ReadMesh read_obj,
                                     std::unique_ptr<PeerRobot>& result);

}  // namespace orrery::bench
