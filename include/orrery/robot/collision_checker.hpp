// Collision checking of a robot's configurations and motions, against itself and against obstacles.
#pragma once

#include <orrery/collision/shape.hpp>
#include <orrery/core/handle.hpp>
#include <orrery/robot/kinematics.hpp>

namespace orrery {

namespace detail::robot {
struct CollisionModel;
}  // namespace detail::robot

/// Identifies an obstacle or an attached object of a CollisionChecker.
using ObjectHandle = BasicHandle<struct CheckerObjectTag>;

/// Settings for a CollisionChecker.
struct CheckerOptions {
  /// The pairs of links that are never tested against each other, in any order: usually the result of
  /// `SelfCollisionAnalysis::get_ignored_links`. Without a value, they are those of `find_adjacent_pairs`.
  std::optional<std::vector<LinkPair>> ignored_pairs{};
  /// If not empty, one set of spheres for each of `Robot::links`, in the link's frame, which replaces the
  /// link's geometry. A link with no sphere collides with nothing.
  std::vector<std::vector<DSphere>> link_spheres{};
  /// Without `link_spheres`, a nonzero count replaces the robot's meshes and primitives with this many
  /// spheres that are proven to cover them. The checker then misses no collision, but reports some false
  /// ones.
  std::size_t sphere_count = 0;
  /// Which points are inside a link's mesh. With `Interior::hollow`, only surfaces collide, as in FCL.
  Interior interior = Interior::closed_parts;
};

/// One of the two bodies in a result of a CollisionChecker: a link, an attached object or an obstacle.
struct CheckerBody {
  /// The index in `Robot::links` of the link, or of the link that holds the object. An obstacle has none.
  std::optional<std::size_t> link{};
  /// The handle of the obstacle or of the attached object. A link has none.
  std::optional<ObjectHandle> object{};

  /// Orders bodies by `link`, then by `object`.
  friend auto operator<=>(const CheckerBody&, const CheckerBody&) = default;
};

/// Two bodies that a CollisionChecker tests against each other. An obstacle is always `second`.
struct BodyPair {
  /// A link or an attached object.
  CheckerBody first;
  /// A link, an attached object or an obstacle.
  CheckerBody second;

  /// Orders pairs by `first`, then by `second`.
  friend auto operator<=>(const BodyPair&, const BodyPair&) = default;
};

/// The result of `CollisionChecker::compute_clearance`, in metres and in the root link's frame.
struct Clearance {
  /// The minimum distance: 0 in a collision, and infinite if there is no pair to test.
  double distance = std::numeric_limits<double>::infinity();
  /// The closest pair.
  BodyPair bodies{};
  /// The point of `bodies.first` that is closest to `bodies.second`.
  glm::dvec3 on_first{0};
  /// The point of `bodies.second` that is closest to `bodies.first`.
  glm::dvec3 on_second{0};
};

/// Tests configurations of a robot for collisions with itself and with obstacles.
///
/// Spheres that are proven to cover each link reject most pairs, and `intersects` on the links' meshes and
/// primitives decides the rest, so the result is exact. A link that is inside a solid collides with it. If
/// spheres replace the links' geometry, two that are within float rounding error of each other, about 1e-5
/// times the robot's reach, may count as colliding.
///
/// Const methods are safe to call from any number of threads, and allocate nothing after the first calls on a
/// thread. They throw Error for an invalid configuration, as Kinematics does. A copy has its own obstacles
/// and attached objects, with the same handles, and shares the geometry.
class CollisionChecker {
 public:
  /// Builds a checker that does not refer to `robot`. Throws Error if Kinematics rejects `robot`, if an
  /// ignored pair is out of range, if `options.link_spheres` has the wrong size or a sphere that is not
  /// finite, or if `options.sphere_count` is less than the number of links with a mesh.
  explicit CollisionChecker(const Robot& robot, const CheckerOptions& options = {});
  /// Copies `other`, in time linear in the number of tested pairs.
  CollisionChecker(const CollisionChecker& other);
  /// Replaces this checker with a copy of `other`.
  CollisionChecker& operator=(const CollisionChecker& other);
  /// Destroys the checker.
  ~CollisionChecker();

  /// Returns the robot's kinematics, which define its configurations.
  [[nodiscard]] const Kinematics& kinematics() const;

  /// Adds `shape` at `transform` in the root link's frame as an obstacle. It is tested against every attached
  /// object, and every link except `ignored_links`, such as a base that stands on it. Throws Error if
  /// `transform` is invalid, or if a link index is out of range.
  ObjectHandle add_obstacle(const Shape& shape, const Transform& transform = {},
                            std::span<const std::size_t> ignored_links = {});
  /// Attaches `shape` to `link`, at `transform` in the link's frame. It is tested against every obstacle, the
  /// objects on other links, and every link except `link` and `ignored_links`, such as the fingers that hold
  /// it. Throws Error if `transform` is invalid, or if a link index is out of range.
  ObjectHandle attach_object(std::size_t link, const Shape& shape, const Transform& transform = {},
                             std::span<const std::size_t> ignored_links = {});
  /// Moves an obstacle in the root link's frame, or an attached object in its link's frame. Throws Error if
  /// `object` is stale, or if `transform` is invalid.
  void set_object_transform(ObjectHandle object, const Transform& transform);
  /// Removes an obstacle or an attached object. Throws Error if `object` is stale.
  void remove_object(ObjectHandle object);

  /// Returns whether any tested pair collides at `configuration`.
  [[nodiscard]] bool collides(std::span<const double> configuration) const;
  /// Sets `results[i]` to whether the i-th of the consecutive `configurations` collides. It is several times
  /// faster than calls of `collides`, because it tests several at a time with SIMD. It runs on the calling
  /// thread. Throws Error if the sizes do not correspond; `results` is unspecified after any error.
  void collides_batch(std::span<const double> configurations, std::span<bool> results) const;
  /// Replaces `results` with all the pairs that collide at `configuration`, sorted.
  void find_collisions(std::span<const double> configuration, std::vector<BodyPair>& results) const;
  /// Returns the minimum distance over all tested pairs at `configuration`, with the error of `distance`.
  [[nodiscard]] Clearance compute_clearance(std::span<const double> configuration) const;

  /// Returns false only if every configuration on the straight line from `start` to `end` is proven to be
  /// free of collisions. Angles do not wrap. The result may be true without a collision only if a pair comes
  /// within 1e-3 times the bounding radius of the smaller of its two shapes.
  [[nodiscard]] bool edge_collides(std::span<const double> start, std::span<const double> end) const;

 private:
  friend struct detail::robot::CollisionModel;

  std::unique_ptr<detail::robot::CollisionModel> model_;
};

/// Returns `target` if it is free of collisions, and otherwise the nearest free configuration that a seeded
/// local search finds, if any. Each variable that the search changes is then moved up to 1/16 of its range
/// farther, so that the result is not on the boundary of a collision. Throws Error if `target` is invalid.
[[nodiscard]] std::optional<std::vector<double>> find_free_configuration(const CollisionChecker& checker,
                                                                         std::span<const double> target);

/// Returns the sorted pairs of links in which one is the other's nearest ancestor with geometry. Between them
/// may be one moving joint, or several rotating ones that are closer together than either link is long. A
/// planar or floating joint does not make links adjacent.
[[nodiscard]] std::vector<LinkPair> find_adjacent_pairs(const Robot& robot);

}  // namespace orrery
