// Instantiates FCL's templates for float. The packaged library contains only the double instantiations, which
// are half as fast.
#include "peers/collision_peers.hpp"

#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/geometry/shape/sphere.h>
#include <fcl/narrowphase/detail/traversal/collision_node.h>
#include <fcl/narrowphase/detail/traversal/distance/mesh_distance_traversal_node.h>

namespace orrery::bench {
namespace {

template <class BoundingVolume>
std::shared_ptr<fcl::BVHModel<BoundingVolume>> build_bvh_model(const Mesh& mesh) {
  std::vector<fcl::Vector3f> vertices;
  std::vector<fcl::Triangle> triangles;
  vertices.reserve(mesh.positions.size());
  triangles.reserve(mesh.triangles.size());
  for (const glm::vec3& position : mesh.positions) vertices.emplace_back(position.x, position.y, position.z);
  for (const glm::uvec3& triangle : mesh.triangles)
    triangles.emplace_back(triangle.x, triangle.y, triangle.z);
  auto model = std::make_shared<fcl::BVHModel<BoundingVolume>>();
  model->beginModel(static_cast<int>(triangles.size()), static_cast<int>(vertices.size()));
  model->addSubModel(vertices, triangles);
  model->endModel();
  return model;
}

fcl::Transform3f to_fcl(const Transform& pose) {
  const glm::quat rotation = pose.rotation;
  const glm::vec3 position = pose.position;
  return Eigen::Translation3f(position.x, position.y, position.z) *
         Eigen::Quaternionf(rotation.w, rotation.x, rotation.y, rotation.z);
}

/// FCL's dynamic AABB tree over moving spheres.
class FclBroadPhase {
 public:
  explicit FclBroadPhase(std::span<const Sphere> initial_spheres) {
    objects_.reserve(initial_spheres.size());
    object_pointers_.reserve(initial_spheres.size());
    for (const Sphere& sphere : initial_spheres)
      object_pointers_.push_back(&objects_.emplace_back(std::make_shared<fcl::Spheref>(sphere.radius)));
  }

  /// Moves the objects to the centres of `spheres`, and returns the number of overlapping pairs.
  std::size_t update_pairs(std::span<const Sphere> spheres) {
    for (std::size_t i = 0; i < spheres.size(); ++i) {
      objects_[i].setTranslation({spheres[i].center.x, spheres[i].center.y, spheres[i].center.z});
      objects_[i].computeAABB();
    }
    // Refitting degrades the tree as the spheres move, so it is rebuilt periodically.
    constexpr int frames_per_rebuild = 30;
    if (frame_count_++ % frames_per_rebuild == 0) {
      manager_.clear();
      manager_.registerObjects(object_pointers_);
      manager_.setup();
    } else {
      manager_.update();
    }
    spheres_ = spheres;
    pair_count_ = 0;
    manager_.collide(this, test_candidate_pair);
    return pair_count_;
  }

 private:
  /// FCL's callback for two objects whose AABBs overlap. Counts the pair if their spheres overlap.
  /// `user_data` points to the FclBroadPhase. Returns false, which continues the traversal.
  static bool test_candidate_pair(fcl::CollisionObjectf* object_a, fcl::CollisionObjectf* object_b,
                                  void* user_data) {
    auto& self = *static_cast<FclBroadPhase*>(user_data);
    const DSphere sphere_a = self.spheres_[object_a - self.objects_.data()];
    const DSphere sphere_b = self.spheres_[object_b - self.objects_.data()];
    const glm::dvec3 offset = sphere_a.center - sphere_b.center;
    const double radius_sum = sphere_a.radius + sphere_b.radius;
    self.pair_count_ += glm::dot(offset, offset) <= radius_sum * radius_sum ? 1 : 0;
    return false;
  }

  std::vector<fcl::CollisionObjectf> objects_;
  std::vector<fcl::CollisionObjectf*> object_pointers_;
  fcl::DynamicAABBTreeCollisionManagerf manager_;
  std::span<const Sphere> spheres_;
  std::size_t pair_count_ = 0;
  int frame_count_ = 0;
};

}  // namespace

void build_fcl_obb_tree(const Mesh& mesh) { build_bvh_model<fcl::OBBf>(mesh); }

// Calls the traversal that fcl::collide dispatches to. fcl::collide itself would instantiate every pair of
// shape types, which takes minutes to compile.
IntersectionQuery make_fcl_intersection_query(const Mesh& mesh) {
  return [model = build_bvh_model<fcl::OBBf>(mesh)](const Transform& pose) {
    fcl::detail::MeshCollisionTraversalNodeOBB<float> node;
    fcl::CollisionResultf result;
    fcl::detail::initialize(node, *model, fcl::Transform3f::Identity(), *model, to_fcl(pose),
                            fcl::CollisionRequestf(), result);
    fcl::detail::collide(&node);
    return result.isCollision();
  };
}

// Calls the traversal that fcl::distance dispatches to, which avoids instantiating every pair of shape types.
DistanceQuery make_fcl_distance_query(const Mesh& mesh) {
  return [model = build_bvh_model<fcl::OBBRSSf>(mesh)](const Transform& pose) {
    fcl::detail::MeshDistanceTraversalNodeOBBRSS<float> node;
    fcl::DistanceResultf result;
    constexpr bool enable_nearest_points = true;  // Orrery's distance() always computes them.
    fcl::detail::initialize(node, *model, fcl::Transform3f::Identity(), *model, to_fcl(pose),
                            fcl::DistanceRequestf(enable_nearest_points), result);
    fcl::detail::distance(&node);
    return result.min_distance;
  };
}

BroadPhaseUpdate make_fcl_broad_phase(std::span<const Sphere> initial_spheres) {
  return [broad_phase = std::make_shared<FclBroadPhase>(initial_spheres)](std::span<const Sphere> spheres) {
    return broad_phase->update_pairs(spheres);
  };
}

}  // namespace orrery::bench
