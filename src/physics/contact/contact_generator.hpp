// Contact generation between convex primitives, and between a convex primitive and a triangle mesh. Lengths
// are in units of the smaller body's radius.
//
// A speculative contact is a plane that the solver does not let the bodies cross. The plane through the
// current closest points can cut a path that misses the obstacle, which deflects a body that passes a ledge.
// The generator therefore follows the predicted translation, and takes the plane from the time of impact or,
// for a miss, from a point at which it clears the whole path.
#pragma once

#include "collision/shape/shape_data.hpp"

#include <numbers>

namespace orrery::detail::physics {

using namespace collision;

/// Normals that differ by less than about 1e-3 rad are the same.
inline constexpr double same_normal_cosine = 1 - 5e-7;

/// The largest separation of a vertex onto which a hull can rock before its contacts are rebuilt. It
/// must exceed `contact_tolerance`, the motion up to which they are reused.
inline constexpr double max_rocking_separation = 0.02;

/// A surface that one body of a pair rests on or is about to hit, through another contact. An obstacle that
/// does not rise above it cannot block that body, so the seam between flush obstacles causes no bump.
struct SupportPlane {
  /// The unit normal, toward the supported body.
  glm::dvec3 normal;
  /// The value of `dot(normal, x)` for the points `x` of the plane.
  double offset;
  /// The supported body: 0 for a, and 1 for b.
  int side;
  /// Whether the surface belongs to a static or kinematic body, and so cannot give way.
  bool is_immovable;
};

/// The parameters of contact generation for bodies a and b.
struct ContactQuery {
  /// Contacts are generated up to a separation of `margin`. For meshes, sphere sets and compounds, one beyond
  /// `near_margin` is retained only if the predicted motion would bring it within `near_margin`.
  double margin = 0;
  double near_margin = 0;
  /// The predicted translation and rotation vector of b relative to a.
  glm::dvec3 translation{0};
  glm::dvec3 rotation{0};
  /// An estimate of the normal, as an initial search direction, or zero.
  glm::dvec3 normal_hint{0};
  /// For two convex colliders, their last closest features.
  SimplexIds simplex_hint{};
  std::span<const SupportPlane> support_planes{};
  /// An obstacle is flush with a support plane if its height above or below it is at most this.
  double flush_tolerance = 0;
  /// Whether to include every vertex onto which a hull can rock. One that is omitted sinks in before it is
  /// found, and pushing it out adds energy, so a body that rests on finely faceted hulls would never settle.
  bool includes_rocking_points = false;
};

/// The contacts that were found after `fraction` of the predicted translation. Their points move with b, and
/// their depths are extrapolated back to the current poses.
struct ContactGroup {
  double fraction = 0;
  std::vector<Contact> contacts;
};

class ContactGenerator {
 public:
  /// The amount by which shapes are shrunk to find a normal, as a fraction of the smaller body's radius or,
  /// for a smaller part of a compound, of the part's size.
  static constexpr double skin = 0.02;

  /// Discards all contacts, and keeps the buffers.
  void reset(const ContactQuery& query);

  /// Adds the contacts between the primitive `a` of body a and the primitive `b` of body b. `is_one_of_many`
  /// applies `ContactQuery::near_margin`.
  void collide_convex(const Convex& a, const Convex& b, bool is_one_of_many);
  /// Adds the contacts between `convex` and the triangles of `mesh` in the BVH slots `slots`. `mesh_side` is
  /// 0 if the mesh belongs to body a, and 1 otherwise. Internal edges and vertices produce no lateral
  /// normals.
  void collide_mesh(const TransformedShape& mesh, int mesh_side, std::span<const std::uint32_t> slots,
                    const Convex& convex);

  /// Records that contacts with a separation of at least `separation` were omitted.
  void limit_clearance(double separation) { clearance_ = std::min(clearance_, separation); }
  /// A lower bound on the current separation at every point that has no contact.
  [[nodiscard]] double clearance() const { return clearance_; }
  /// The current closest features in the last `collide_convex` call. The normal is zero if there was none.
  [[nodiscard]] const CoreDistance& closest() const { return closest_; }
  [[nodiscard]] const ContactQuery& query() const { return query_; }
  [[nodiscard]] std::span<ContactGroup> groups() { return std::span(groups_).first(group_count_); }

 private:
  /// The closest features of two primitives, with the second moved by `fraction` of its translation.
  struct Approach {
    CoreDistance closest;
    double fraction = 0;
    /// Whether the shapes meet on their path, and do not merely pass each other.
    bool is_hit = false;
  };

  /// A triangle that the convex shape may reach.
  struct Candidate {
    Convex triangle;
    CoreDistance closest;
  };

  /// The plane of a triangle with which the convex shape has a face contact.
  struct FacePlane {
    glm::dvec3 normal;
    /// A point of the contact on the mesh.
    glm::dvec3 point;
    double fraction;
  };

  /// How far a shape can be from an obstacle and still need contacts.
  struct ContactRange {
    double margin;
    glm::dvec3 translation;

    /// `normal` is a unit vector from the obstacle toward the shape.
    [[nodiscard]] double get_max_separation(const glm::dvec3& normal) const {
      return margin + std::max(-glm::dot(normal, translation), 0.0);
    }
  };

  /// Returns the contact range of `part` of the body `side` toward one of many primitives of the other body.
  [[nodiscard]] ContactRange get_contact_range(const Convex& part, int side) const;
  [[nodiscard]] static Convex shrink(Convex convex);
  /// Returns the size of `convex`, which is below 1 for a small part of a compound.
  [[nodiscard]] static double get_size(const Convex& convex) {
    return convex.has_axes() ? std::min(glm::length(convex.scale()), 1.0) : 1;
  }
  /// Returns a bound on the distance by which `shrink` moves the surface of `convex`.
  [[nodiscard]] static double get_max_shrinkage(const Convex& convex) {
    return convex.has_axes() ? 2 * skin * std::min(glm::length(convex.scale()), std::numbers::sqrt3) : 0;
  }
  /// Returns the closest or the deepest points of the cores of `a` and `b`. If the surfaces are more than
  /// `max_separation` apart, it may return only a separating normal, and the separation along it.
  [[nodiscard]] static CoreDistance find_closest_points(const Convex& a, const Convex& b,
                                                        const CoreDistance& hint, double max_separation);
  /// Returns the separation of the cores of `a` and `b` along `normal`. The witness points are the
  /// projections of `reference_point` onto their support planes.
  [[nodiscard]] static CoreDistance measure_along_normal(const Convex& a, const Convex& b,
                                                         const glm::dvec3& normal,
                                                         const glm::dvec3& reference_point);
  /// Whether `translation` closes `separation` along `normal`.
  [[nodiscard]] static bool is_crossing(double separation, const glm::dvec3& normal,
                                        const glm::dvec3& translation);
  /// Moves `b` along `translation` until it touches `a`, or until the plane between them clears the whole
  /// path. `start` is an estimate of their current closest features, and is the result if they overlap.
  [[nodiscard]] static Approach find_approach(const Convex& a, const Convex& b, const glm::dvec3& translation,
                                              const CoreDistance& start);

  /// If a support plane hides `first` from `second` or the reverse, fills `scratch_` with their contacts
  /// along that plane's normal, and returns true. `first` belongs to the body `first_side`.
  bool collide_at_seam(const Convex& first, int first_side, const Convex& second, const Approach& approach);
  /// If `obstacle` has a face with the outward `normal`, appends to `scratch_` the vertices of the hull
  /// `convex` that are just above it. The contact normals are `normal * normal_sign`.
  void add_rocking_points(const Convex& obstacle, const Convex& convex, const glm::dvec3& normal,
                          double normal_sign);
  /// Returns the unit normal of `triangle` on the side of `convex`, or zero if it is degenerate.
  [[nodiscard]] glm::dvec3 compute_facing_normal(const Convex& triangle, int mesh_side,
                                                 const Convex& convex) const;
  void collide_triangle(const TransformedShape& mesh, int mesh_side, const Candidate& candidate,
                        const Convex& convex);
  /// Appends to `scratch_` the contact of `sphere`, which `approach` has moved, unless it is on an internal
  /// edge. `is_nearest` tells that it is the nearest point of `mesh`, which cannot be one.
  void add_sphere_contact(const TransformedShape& mesh, const Convex& triangle, const Convex& sphere,
                          const glm::dvec3& face_normal, const Approach& approach, bool is_nearest);
  /// Appends to `scratch_` the contacts of `convex`, which `approach` has moved, with the face and the outer
  /// edges of `triangle`.
  void add_clipped_contacts(const TransformedShape& mesh, const Convex& triangle, const Convex& convex,
                            const glm::dvec3& face_normal, const Approach& approach);
  /// Returns a face plane above which `obstacle` does not rise, or null.
  [[nodiscard]] const FacePlane* find_occluder(const Convex& obstacle) const;
  /// Adds the plane of `triangle` as a contact if `convex` crosses it and the mesh is concave there. A
  /// straight path meets such a triangle only at an internal edge, but the triangles before it deflect the
  /// shape onto its face. `point` is on `triangle`.
  void collide_concave_face(const Convex& triangle, int mesh_side, const glm::dvec3& point,
                            const Convex& convex);
  /// Returns the translation of the other body relative to the body `side`.
  [[nodiscard]] glm::dvec3 get_translation(int side) const {
    return side == 0 ? query_.translation : -query_.translation;
  }
  /// Moves the contacts in `scratch_` to the group for `fraction`. They were found with the body `first_side`
  /// at rest, and their normals point away from it.
  void commit(int first_side, double fraction, bool is_one_of_many);

  ContactQuery query_;
  double clearance_ = 0;
  CoreDistance closest_;
  std::vector<ContactGroup> groups_;
  std::size_t group_count_ = 0;
  std::vector<Contact> scratch_;
  std::vector<Candidate> candidates_;
  std::vector<FacePlane> face_planes_;
};

}  // namespace orrery::detail::physics
