#include "peers/robot_peers.hpp"

#include <coal/BVH/BVH_model.h>
#include <coal/broadphase/broadphase_dynamic_AABB_tree.h>
#include <coal/mesh_loader/loader.h>
#include <pinocchio/algorithm/geometry.hpp>
#include <pinocchio/algorithm/kinematics.hpp>
#include <pinocchio/collision/broadphase-manager.hpp>
#include <pinocchio/collision/broadphase.hpp>
#include <pinocchio/collision/collision.hpp>
#include <pinocchio/collision/distance.hpp>
#include <pinocchio/parsers/urdf.hpp>

#include <set>

namespace orrery::bench {
namespace {

coal::BVHModelPtr_t make_bvh(const Mesh& mesh, const coal::Vec3s& scale = coal::Vec3s::Ones()) {
  std::vector<coal::Vec3s> vertices;
  vertices.reserve(mesh.positions.size());
  for (const glm::vec3& position : mesh.positions)
    vertices.emplace_back(position.x * scale.x(), position.y * scale.y(), position.z * scale.z());
  std::vector<coal::Triangle> triangles;
  triangles.reserve(mesh.triangles.size());
  for (const glm::uvec3& triangle : mesh.triangles)
    triangles.emplace_back(triangle.x, triangle.y, triangle.z);
  auto bvh = std::make_shared<coal::BVHModel<coal::OBBRSS>>();
  bvh->beginModel();
  bvh->addSubModel(vertices, triangles);
  bvh->endModel();
  return bvh;
}

std::shared_ptr<coal::CollisionGeometry> make_geometry(const RobotObstacle& obstacle) {
  const glm::dvec3 size = obstacle.primitive.size;
  if (!obstacle.mesh.triangles.empty()) return make_bvh(obstacle.mesh);
  if (obstacle.primitive.type == Robot::Primitive::Type::box)
    return std::make_shared<coal::Box>(size.x, size.y, size.z);
  return std::make_shared<coal::Cylinder>(size.x, size.y);
}

/// coal 3.0.2 connects the wrong vertices in the Panda's link6.obj, which has several materials. It therefore
/// gets the triangles of OBJ files from Orrery, and reads every other format itself.
class ObjLoader final : public coal::MeshLoader {
 public:
  explicit ObjLoader(ReadMesh read_obj) : read_obj_(read_obj) {}

  coal::BVHModelPtr_t load(const std::string& filename, const coal::Vec3s& scale) override {
    return filename.ends_with(".obj") ? make_bvh(read_obj_(filename), scale)
                                      : MeshLoader::load(filename, scale);
  }

 private:
  ReadMesh read_obj_;
};

class PinocchioRobot final : public PeerRobot {
 public:
  PinocchioRobot(const Robot& robot, ReadMesh read_obj) : robot_(robot) {
    pinocchio::urdf::buildModel(robot.file.string(), model_);
    data_ = std::make_unique<pinocchio::Data>(model_);
    std::vector<std::string> package_directories;
    for (auto path = std::filesystem::absolute(robot.file); path.has_relative_path();)
      package_directories.push_back(path = path.parent_path());
    pinocchio::urdf::buildGeom(model_, robot.file.string(), pinocchio::COLLISION, link_geometry_,
                               package_directories, std::make_shared<ObjLoader>(read_obj));
    for (const Robot::Link& link : robot.links) link_frames_.push_back(model_.getBodyId(link.name));
  }

  void set_configurations(std::span<const double> positions) override {
    const std::size_t joint_count = robot_.joints.size();
    configurations_.assign(positions.size() / joint_count, Eigen::VectorXd::Zero(model_.nq));
    poses_.resize(configurations_.size() * link_frames_.size());
    for (std::size_t joint = 0; joint < joint_count; ++joint) {
      if (robot_.joints[joint].fixed) continue;
      const std::size_t id = model_.getJointId(robot_.joints[joint].name);
      for (std::size_t i = 0; i < configurations_.size(); ++i) {
        const double position = positions[i * joint_count + joint];
        double* values = &configurations_[i][model_.idx_qs.at(id)];
        // A continuous joint is stored as a cosine and a sine.
        values[0] = model_.nqs[id] == 2 ? std::cos(position) : position;
        if (model_.nqs[id] == 2) values[1] = std::sin(position);
      }
    }
  }

  void compute_link_poses(std::size_t count) override {
    std::size_t pose_index = 0;
    for (const Eigen::VectorXd& configuration : std::span(configurations_).first(count)) {
      pinocchio::forwardKinematics(model_, *data_, configuration);
      // updateFramePlacements would also pose a frame for each joint.
      for (const std::size_t index : link_frames_) {
        const pinocchio::Frame& frame = model_.frames[index];
        poses_[pose_index++] = data_->oMi[frame.parentJoint] * frame.placement;
      }
    }
  }

  [[nodiscard]] glm::dmat4 get_link_pose(std::size_t configuration, std::size_t link) const override {
    const Eigen::Matrix4d matrix = poses_[configuration * link_frames_.size() + link].toHomogeneousMatrix();
    glm::dmat4 result;
    std::copy_n(matrix.data(), 16, &result[0][0]);
    return result;
  }

  void set_scene(std::span<const LinkPair> ignored_pairs, std::span<const RobotObstacle> obstacles) override {
    broad_phase_.reset();
    geometry_ = link_geometry_;
    bodies_.clear();
    for (const pinocchio::GeometryObject& object : geometry_.geometryObjects)
      bodies_.push_back(std::ranges::find(link_frames_, object.parentFrame) - link_frames_.begin());
    const std::size_t link_count = link_frames_.size();
    for (std::size_t i = 0; i < obstacles.size(); ++i) {
      const auto& [position, rotation, scale] = obstacles[i].transform;
      const pinocchio::SE3 placement(Eigen::Quaterniond(rotation.w, rotation.x, rotation.y, rotation.z),
                                     Eigen::Vector3d(position.x, position.y, position.z));
      geometry_.addGeometryObject({std::to_string(i), 0, placement, make_geometry(obstacles[i])});
      bodies_.push_back(link_count + i);
    }
    for (std::size_t b = 0; b < bodies_.size(); ++b) {
      geometry_.geometryObjects[b].geometry->computeLocalAABB();
      for (std::size_t a = 0; a < b; ++a) {
        const LinkPair pair = get_bodies(a, b);
        if (pair.first != pair.second && pair.first < link_count &&
            !std::ranges::binary_search(ignored_pairs, pair))
          geometry_.addCollisionPair({a, b});
      }
    }
    geometry_data_ = std::make_unique<pinocchio::GeometryData>(geometry_);
    for (coal::CollisionRequest& request : geometry_data_->collisionRequests) request.enable_contact = false;
    broad_phase_ = std::make_unique<BroadPhase>(&model_, &geometry_, geometry_data_.get());
  }

  bool collides(std::size_t configuration, bool uses_broad_phase) override {
    const Eigen::VectorXd& q = configurations_[configuration];
    return uses_broad_phase
               ? pinocchio::computeCollisions(model_, *data_, *broad_phase_, q, true)
               : pinocchio::computeCollisions(model_, *data_, geometry_, *geometry_data_, q, true);
  }

  std::vector<LinkPair> find_collisions(std::size_t configuration) override {
    pinocchio::computeCollisions(model_, *data_, geometry_, *geometry_data_, configurations_[configuration],
                                 false);
    std::set<LinkPair> pairs;
    for (std::size_t i = 0; i < geometry_.collisionPairs.size(); ++i) {
      if (geometry_data_->collisionResults[i].isCollision())
        pairs.insert(get_bodies(geometry_.collisionPairs[i].first, geometry_.collisionPairs[i].second));
    }
    return {pairs.begin(), pairs.end()};
  }

  double compute_distance(const LinkPair& bodies) override {
    double min_distance = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < geometry_.collisionPairs.size(); ++i) {
      if (get_bodies(geometry_.collisionPairs[i].first, geometry_.collisionPairs[i].second) == bodies)
        min_distance =
            std::min(min_distance, pinocchio::computeDistance(geometry_, *geometry_data_, i).min_distance);
    }
    return min_distance;
  }

 private:
  using BroadPhase = pinocchio::BroadPhaseManagerTpl<coal::DynamicAABBTreeCollisionManager>;

  [[nodiscard]] LinkPair get_bodies(std::size_t object_a, std::size_t object_b) const {
    return {std::min(bodies_[object_a], bodies_[object_b]), std::max(bodies_[object_a], bodies_[object_b])};
  }

  const Robot& robot_;
  pinocchio::Model model_;
  std::unique_ptr<pinocchio::Data> data_;
  pinocchio::GeometryModel link_geometry_;
  pinocchio::GeometryModel geometry_;
  std::unique_ptr<pinocchio::GeometryData> geometry_data_;
  std::unique_ptr<BroadPhase> broad_phase_;
  std::vector<std::size_t> link_frames_;
  /// For each object of `geometry_`, the index of its link or obstacle.
  std::vector<std::size_t> bodies_;
  std::vector<Eigen::VectorXd> configurations_;
  std::vector<pinocchio::SE3> poses_;
};

}  // namespace

void make_pinocchio_robot(const Robot& robot, ReadMesh read_obj, std::unique_ptr<PeerRobot>& result) {
  result = std::make_unique<PinocchioRobot>(robot, read_obj);
}

}  // namespace orrery::bench
