// One shape of a link, an attached object or an obstacle, with the volumes that bound it.
#pragma once

#include <orrery/collision/pair_queries.hpp>
#include <orrery/robot/collision_checker.hpp>

#include "robot/kinematics.hpp"

namespace orrery::detail::robot {

/// The maximum size of `Part::spheres`. A larger sphere set is left to its own BVH.
inline constexpr std::size_t max_part_spheres = 256;

/// A sphere of a part's cover, with the axes of the part's frame and relative to `Part::bounds.center`.
struct FilterSphere {
  glm::vec3 center;
  float radius;
  /// Half the power of the origin with respect to the sphere: `(|center|^2 - radius^2) / 2`.
  float half_power;
};

/// A box inflated by `radius`, or a cylinder along its y axis, which contains a part.
struct FilterBox {
  /// The rotation from the part's frame to the box's axes.
  glm::dquat inverse_rotation{1, 0, 0, 0};
  /// `Part::bounds.center` in the box's coordinates.
  glm::vec3 bounds_center{0};
  glm::vec3 half_extents{0};
  float radius = 0;
  bool is_cylinder = false;
  /// Whether the part is the box, up to rounding.
  bool is_exact = false;
};

struct MeshProxies;

struct Part {
  Shape shape;
  /// From the shape's space to the frame.
  Transform transform;
  /// The frame of the KinematicTree that the part moves with.
  std::uint32_t frame = 0;
  CheckerBody body{};
  /// The minimal bounding sphere, in the frame.
  DSphere bounds{};
  /// Spheres that cover the shape and its interior.
  std::vector<FilterSphere> spheres{};
  /// Set unless `spheres` were fitted or supplied, in which case they are the tighter bound.
  std::optional<FilterBox> box{};
  /// Estimates of the size of `spheres`, and of how far they extend beyond the shape. They only order tests.
  float typical_radius = 0;
  float typical_overshoot = 0;
  /// Whether `spheres` are the geometry, so that an overlap with another such part needs no exact test.
  bool is_sphere_model = false;
  /// Set for the mesh of a link.
  std::shared_ptr<const MeshProxies> proxies{};

  /// Returns the transform from the shape's space to the root's, given the transforms of all `frames`.
  [[nodiscard]] Transform get_pose(const Transform* frames) const {
    return compose_transforms(frames[frame], transform);
  }
  /// Returns `bounds` in the root's frame.
  [[nodiscard]] DSphere get_bounds(const Transform* frames) const {
    return {frames[frame].position + frames[frame].rotation * bounds.center, bounds.radius};
  }
};

/// Returns a part for `shape` at `transform` in the frame of `link`. Throws Error if `transform` is invalid.
Part make_part(const Shape& shape, const Transform& transform, const LinkFrame& link,
               const CheckerBody& body);

/// Returns the parts of all the links of `robot`, ordered by link, with the geometry that `options` selects.
std::vector<Part> make_link_parts(const Robot& robot, const KinematicTree& tree,
                                  const CheckerOptions& options);

/// Returns a lower bound on the distance between `a` and `b`, from their bounding spheres. It may be
/// negative.
inline double compute_bounds_separation(const Part& a, const Part& b, const Transform* frames) {
  return glm::distance(a.get_bounds(frames).center, b.get_bounds(frames).center) - a.bounds.radius -
         b.bounds.radius;
}

}  // namespace orrery::detail::robot
