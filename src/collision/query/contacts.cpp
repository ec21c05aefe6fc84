// Contact generation between two shapes. Each pair of nearby primitives gives a manifold. If one shape is a
// mesh, normals are corrected so that they point out of it, and a component that is entirely inside a solid
// mesh gets one contact toward the nearest surface.
#include <orrery/collision/pair_queries.hpp>

#include "collision/query/pair_frame.hpp"

#include <utility>

namespace orrery {

using namespace detail;
using namespace detail::collision;

namespace {

/// Below this distance in the pair frame, the direction between two closest points is unreliable.
constexpr double min_normal_distance = 0x1p-36;

/// Returns the unit normal of `triangle`, or nothing if its area is zero.
std::optional<glm::dvec3> compute_face_normal(const Convex& triangle) {
  const glm::dvec3 area_vector =
      glm::cross(triangle.points[1] - triangle.points[0], triangle.points[2] - triangle.points[0]);
  return length2(area_vector) > 0 ? std::optional(glm::normalize(area_vector)) : std::nullopt;
}

/// Collects contacts in the coordinates and the shape order of a PairFrame.
class ContactCollector final : public PrimitivePairVisitor {
 public:
  ContactCollector(const PairFrame& frame, std::vector<Contact>& contacts)
      : frame_(frame), contacts_(contacts) {
    limit = frame.margin;
    const auto is_mesh = [&](int side) { return frame.shapes[side]->kind == Shape::Kind::mesh; };
    if (is_mesh(0) != is_mesh(1)) mesh_side_ = is_mesh(0) ? 0 : 1;
  }

  void visit(std::uint32_t slot_a, std::uint32_t slot_b) override {
    const Convex a = frame_.primitive(0, slot_a);
    const Convex b = frame_.primitive(1, slot_b);
    CoreDistance witness = compute_core_distance(a, b, limit + a.radius + b.radius);
    const double separation = witness.distance - a.radius - b.radius;
    if (separation > limit) return;
    surfaces_intersect_ = surfaces_intersect_ || separation <= frame_.tolerance;
    const bool cores_overlap = witness.distance < min_normal_distance;
    if (cores_overlap)
      witness =
          find_deepest_points(a, b, find_penetration_direction(a, b, frame_.center(1) - frame_.center(0)));

    const std::optional<Correction> correction =
        mesh_side_ < 0 ? Correction()
                       : correct_mesh_normal({a, b}, {slot_a, slot_b}, cores_overlap, separation, witness);
    if (!correction) return;

    const std::size_t first_index = contacts_.size();
    append_manifold(a, b, witness, limit, correction->uses_face_normal, contacts_);
    for (Contact& contact : std::span(contacts_).subspan(first_index)) {
      contact.normal = correction->normal.value_or(contact.normal);
      contact.piece_a = frame_.shapes[0]->primitive_index(slot_a);
      contact.piece_b = frame_.shapes[1]->primitive_index(slot_b);
    }
  }

  /// Adds a contact for each connected component that is inside a solid mesh and has no contact yet.
  void add_containment_contacts() {
    // Triangles are not mapped to components, so between two meshes any intersection counts for all of them.
    if (mesh_side_ < 0 && surfaces_intersect_) return;
    const auto get_non_mesh_primitive = [&](const Contact& contact) {
      return mesh_side_ == 1 ? contact.piece_a : contact.piece_b;
    };
    std::ranges::sort(contacts_, {}, get_non_mesh_primitive);
    std::size_t surface_contact_count = contacts_.size();
    static_cast<void>(frame_.any_contained_component([&](int side, std::uint32_t slot,
                                                         const glm::dvec3& point) {
      // If one mesh contains the other, any surface contacts are with the inner side of the outer mesh,
      // within the margin. Discard them.
      if (mesh_side_ < 0) contacts_.resize(contacts_.size() - std::exchange(surface_contact_count, 0));
      if (!std::ranges::binary_search(std::span(contacts_).first(surface_contact_count),
                                      frame_.shapes[side]->primitive_index(slot), {}, get_non_mesh_primitive))
        add_exit_contact(side, slot, point);
      return false;
    }));
    // Fallback for a primitive that has no contact although its interior point is inside the mesh. This
    // happens if its seed vertex is outside, and `correct_mesh_normal` rejected every triangle that it
    // intersects.
    if (contacts_.empty() && cached_exit_.is_inside)
      add_exit_contact(1 - mesh_side_, cached_exit_slot_, cached_exit_.start_point);
  }

 private:
  /// What `correct_mesh_normal` has done about the contacts of one triangle.
  struct Correction {
    /// Whether it recomputed the witness along the face normal.
    bool uses_face_normal = false;
    /// The normal to report in place of the witness's.
    std::optional<glm::dvec3> normal{};
  };

  /// The shortest path from a point to the surface of a mesh.
  struct MeshExit {
    /// Whether `start_point` is inside a solid of the mesh.
    bool is_inside = false;
    /// The query point, moved slightly inward if it was on the surface.
    glm::dvec3 start_point{0};
    /// The unit vector from `start_point` toward `surface_point`, or zero if the mesh has no solid.
    glm::dvec3 direction{0};
    glm::dvec3 surface_point{0};
    /// The slot of the triangle that contains `surface_point`.
    std::uint32_t triangle_slot = 0;
  };

  [[nodiscard]] MeshExit find_mesh_exit(int mesh_side, const glm::dvec3& point) const {
    const auto is_inside = [&](const glm::dvec3& query_point) {
      return is_inside_solid(*frame_.shapes[mesh_side],
                             frame_.transforms[mesh_side].apply_inverse(query_point));
    };
    if (!frame_.shapes[mesh_side]->solid) return {false, point};
    const std::uint32_t triangle_slot = frame_.find_nearest_triangle(mesh_side, point);
    const Convex triangle = frame_.primitive(mesh_side, triangle_slot);
    const CoreDistance closest = compute_core_distance(Convex::sphere(point), triangle);
    if (closest.distance > min_normal_distance)
      return {is_inside(point), point, closest.normal, closest.point_b, triangle_slot};
    // The point is on the surface, so a containment test just off it decides which side is the outside.
    constexpr double probe_distance = 0x1p-32;
    glm::dvec3 outward = compute_face_normal(triangle).value_or(glm::dvec3(0, 1, 0));
    if (is_inside(point + probe_distance * outward)) outward = -outward;
    return {is_inside(point - probe_distance * outward), point - probe_distance * outward, outward,
            closest.point_b, triangle_slot};
  }

  /// Returns the exit from the mesh for the interior point of `primitive`. The result is cached by `slot`.
  const MeshExit& get_cached_exit(const Convex& primitive, std::uint32_t slot) {
    if (std::exchange(cached_exit_slot_, slot) != slot)
      cached_exit_ = find_mesh_exit(mesh_side_, primitive.interior_point());
    return cached_exit_;
  }

  /// An isolated triangle pushes a primitive along the direction of minimum penetration, which can point into
  /// the mesh or across an internal edge. In those cases, this recomputes `witness` along the outward face
  /// normal.
  ///
  /// Returns nothing if the triangle must not generate contacts.
  std::optional<Correction> correct_mesh_normal(const std::array<Convex, 2>& primitives,
                                                const std::array<std::uint32_t, 2>& slots, bool cores_overlap,
                                                double separation, CoreDistance& witness) {
    ORRERY_ASSERT(mesh_side_ >= 0);
    // Converts between contact normals, which point from side 0 to side 1, and normals away from the mesh.
    const double normal_sign = mesh_side_ == 0 ? 1 : -1;
    const Convex& triangle = primitives[mesh_side_];
    const MeshExit& exit = get_cached_exit(primitives[1 - mesh_side_], slots[1 - mesh_side_]);
    const bool is_inside = exit.is_inside && frame_.shapes[mesh_side_]->bvh.is_solid(slots[mesh_side_]);
    // Orient the face normal toward the primitive's interior point, or away from it if that is inside.
    glm::dvec3 face_normal =
        compute_face_normal(triangle).value_or(is_inside ? exit.direction : normal_sign * witness.normal);
    if (glm::dot(face_normal, exit.start_point - triangle.points[0]) * (is_inside ? -1 : 1) < 0)
      face_normal = -face_normal;
    // From inside, ignore triangles that the primitive does not intersect, or that oppose the nearest exit.
    if (is_inside && (separation > frame_.tolerance || glm::dot(face_normal, exit.direction) < -1e-6))
      return std::nullopt;
    if (!is_inside && points_away_from_mesh(mesh_side_ == 0 ? witness.point_a : witness.point_b,
                                            normal_sign * witness.normal, face_normal,
                                            cores_overlap ? infinity<double> : witness.distance))
      return Correction();
    if (!is_inside && opposes_nearest_surface(face_normal, exit.start_point)) face_normal = -face_normal;
    // A core that is beside an internal edge keeps its true distance from it.
    if (!is_inside && !cores_overlap) return Correction{.normal = normal_sign * face_normal};
    witness = find_deepest_points(primitives[0], primitives[1], normal_sign * face_normal);
    return Correction{.uses_face_normal = true};
  }

  /// Whether `face_normal` points from `point` toward the nearest part of the mesh. The centre of a thin
  /// shape that lies across a ridge is behind the planes of the triangles beyond it, but still in front of
  /// the mesh.
  [[nodiscard]] bool opposes_nearest_surface(const glm::dvec3& face_normal, const glm::dvec3& point) const {
    const CoreDistance closest = compute_core_distance(
        Convex::sphere(point), frame_.primitive(mesh_side_, frame_.find_nearest_triangle(mesh_side_, point)));
    return closest.distance > min_normal_distance && glm::dot(face_normal, closest.normal) > 0.7;
  }

  /// Whether a short step from `surface_point` along `normal` increases the distance to the mesh by the
  /// length of the step. It does not for a normal that points across an internal edge. The step is at most
  /// `max_step`.
  [[nodiscard]] bool points_away_from_mesh(const glm::dvec3& surface_point, const glm::dvec3& normal,
                                           const glm::dvec3& face_normal, double max_step) const {
    if (glm::dot(normal, face_normal) > 1 - 1e-9) return true;
    const double probe_distance =
        std::min({0x1p-10 * frame_.radius(mesh_side_), frame_.min_diameter / 16, max_step});
    const glm::dvec3 probe_point = surface_point + probe_distance * normal;
    return compute_core_distance(
               Convex::sphere(probe_point),
               frame_.primitive(mesh_side_, frame_.find_nearest_triangle(mesh_side_, probe_point)))
               .distance > 0.99 * probe_distance;
  }

  /// Adds a contact that moves the primitive in `slot` of shape `side` out of the other shape, a solid mesh,
  /// through the nearest surface. For a triangle, the nearest surface is measured from `contained_point`.
  void add_exit_contact(int side, std::uint32_t slot, const glm::dvec3& contained_point) {
    const ShapeData& shape = *frame_.shapes[side];
    const Convex primitive = frame_.primitive(side, slot);
    const MeshExit exit = find_mesh_exit(
        1 - side, primitive.core == Convex::Core::triangle ? contained_point : primitive.interior_point());
    const glm::dvec3 outward = length2(exit.direction) > 0 ? exit.direction : glm::dvec3(0, 1, 0);
    glm::dvec3 deepest_point = primitive.support(-outward) - primitive.radius * outward;
    // A mesh with one component must be moved entirely out of the solid, so all its triangles contribute to
    // the depth.
    if (shape.kind == Shape::Kind::mesh && shape.has_one_component()) {
      for (std::uint32_t other_slot = 0; other_slot < shape.bvh.slot_count(); ++other_slot) {
        const glm::dvec3 vertex = frame_.primitive(side, other_slot).support(-outward);
        if (glm::dot(vertex - deepest_point, outward) < 0) deepest_point = vertex;
      }
    }
    const double depth = glm::dot(exit.surface_point - deepest_point, outward);
    contacts_.push_back({deepest_point + depth / 2 * outward, side == 0 ? -outward : outward, depth,
                         frame_.shapes[0]->primitive_index(side == 0 ? slot : exit.triangle_slot),
                         frame_.shapes[1]->primitive_index(side == 0 ? exit.triangle_slot : slot)});
  }

  const PairFrame& frame_;
  std::vector<Contact>& contacts_;
  /// The side that is a mesh if exactly one is, and otherwise -1.
  int mesh_side_ = -1;
  /// Whether any two primitives were within the contact tolerance.
  bool surfaces_intersect_ = false;
  MeshExit cached_exit_;
  std::uint32_t cached_exit_slot_ = no_index;
};

}  // namespace

void contacts(const Shape& a, const Transform& transform_a, const Shape& b, const Transform& transform_b,
              std::vector<Contact>& results, double margin) {
  const PairFrame frame({a, transform_a}, {b, transform_b}, margin);
  results.clear();
  if (frame.are_bounds_disjoint()) return;
  ContactCollector collector(frame, results);
  traverse_pairs(frame, collector);
  collector.add_containment_contacts();
  for (Contact& contact : results) {
    contact.point = frame.to_world(contact.point);
    contact.normal = frame.to_world.rotation * (frame.is_swapped ? -contact.normal : contact.normal);
    contact.depth *= frame.to_world.scale;
    if (frame.is_swapped) std::swap(contact.piece_a, contact.piece_b);
  }
  std::ranges::sort(results, {}, [](const Contact& contact) {
    return std::tuple(contact.piece_a, contact.piece_b, -contact.depth);
  });
}

}  // namespace orrery
