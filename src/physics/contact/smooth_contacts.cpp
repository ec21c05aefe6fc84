// The tests are in floats, along the axes of the polytope and relative to its origin.
#include "physics/contact/smooth_contacts.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/contact/smooth_contacts.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/wide_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::physics::HWY_NAMESPACE {
namespace {

constexpr std::size_t max_polytope_vertices = 64;
/// Floats resolve a contact if no vertex of its triangle is farther away than this many times the polytope's
/// size.
constexpr float max_triangle_distance = 64;

const Hull& get_unit_cube() {
  static const Hull cube(std::array<glm::dvec3, 8>{
      {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {1, 1, 1}}});
  return cube;
}

HWY_INLINE bool has_lane(SimdMask mask) { return !hn::AllFalse(FloatTag(), mask); }
HWY_INLINE SimdVec3 normalize_vector(const SimdVec3& v) {
  return v * (broadcast(1) / hn::Sqrt(dot(v, v) + broadcast(1e-37F)));
}

/// Collides the polytope of a query with one triangle in each lane at a time.
class SmoothCollider {
 public:
  HWY_INLINE SmoothCollider(const SmoothQuery& query, const Hull& hull, std::vector<Contact>& contacts)
      : query_(query), hull_(hull), contacts_(contacts) {
    for (std::size_t index = 0; index < hull.vertices().size(); ++index)
      vertices_[index] = query.polytope.scale() * hull.vertices()[index];
  }

  /// Appends the contacts with the triangles in `slots`, of which there are at most `simd_width`. Returns
  /// whether they are valid.
  HWY_INLINE bool collide(std::span<const std::uint32_t> slots, std::span<const TriangleCreases> creases) {
    is_valid_ = true;
    load_triangles(slots, creases);
    if (!is_valid_) return false;
    add_vertex_contacts();
    if (near_vertices_ == 0) return true;
    if (has_lane(hn::Or(hn::Or(is_ridge_[0], is_ridge_[1]), is_ridge_[2]))) add_edge_contacts();
    if (has_lane(hn::Or(hn::Or(is_curved_[0], is_curved_[1]), is_curved_[2]))) add_face_contacts();
    return is_valid_;
  }

 private:
  /// The position of a point relative to a triangle.
  struct Coordinates {
    SimdFloat height;
    /// The distance from each edge, which is positive toward the inside.
    std::array<SimdFloat, 3> insets;
  };

  HWY_INLINE void load_triangles(std::span<const std::uint32_t> slots,
                                 std::span<const TriangleCreases> creases) {
    std::array<Vec3x8, 3> corners;
    HWY_ALIGN std::array<std::int32_t, bvh_width> flags;
    for (unsigned lane = 0; lane < simd_width; ++lane) {
      const std::uint32_t slot = slots[lane < slots.size() ? lane : 0];
      const PrimitiveLeaf& leaf = query_.mesh.data->bvh.leaves[slot / bvh_width];
      for (int k = 0; k < 3; ++k) corners[k].set(lane, leaf.vertices[k].get(slot % bvh_width));
      const TriangleCreases crease = creases[slot];
      flags[lane] = crease.front_ridges + 8 * crease.back_ridges + 64 * crease.curved_vertices;
    }
    // The origin is the sum of two floats, so that a large mesh loses no precision.
    const Similarity& to_world = query_.mesh.to_world;
    const glm::dvec3 origin = to_world.apply_inverse(query_.polytope.origin());
    const glm::vec3 rounded_origin = origin;
    const std::array<SimdVec3, 3> axes =
        broadcast(glm::mat3(to_world.scale * (glm::transpose(to_world.rotation) * query_.polytope.axes)));
    SimdFloat distance2 = broadcast(0);
    for (int k = 0; k < 3; ++k) {
      corners_[k] = project(load(corners[k], 0) - broadcast(rounded_origin) -
                                broadcast(glm::vec3(origin - glm::dvec3(rounded_origin))),
                            axes);
      distance2 = hn::Max(distance2, dot(corners_[k], corners_[k]));
    }

    const SimdVec3 front_normal =
        normalize_vector(cross(corners_[1] - corners_[0], corners_[2] - corners_[0]));
    const SimdMask faces_back = hn::Gt(dot(front_normal, corners_[0]), broadcast(0));
    normal_ = select(faces_back, make_zero_vector() - front_normal, front_normal);
    const hn::RebindToSigned<FloatTag> int_tag;
    const auto has_flag = [&](unsigned bit) HWY_ATTR {
      return hn::RebindMask(FloatTag(), hn::TestBit(hn::Load(int_tag, flags.data()),
                                                    hn::Set(int_tag, static_cast<std::int32_t>(1U << bit))));
    };
    for (unsigned k = 0; k < 3; ++k) {
      edges_[k] = normalize_vector(corners_[(k + 1) % 3] - corners_[k]);
      inward_normals_[k] = cross(front_normal, edges_[k]);
      is_ridge_[k] = hn::Or(hn::AndNot(faces_back, has_flag(k)), hn::And(faces_back, has_flag(3 + k)));
      is_curved_[k] = has_flag(6 + k);
    }

    const SimdVec3 translation = broadcast(glm::vec3(query_.translation * query_.polytope.axes));
    const SimdVec3 slip = cross(translation, normal_);
    const auto margin = static_cast<float>(query_.margin);
    max_height_ =
        hn::IfThenElse(hn::FirstN(FloatTag(), slots.size()),
                       hn::Max(hn::Neg(dot(translation, normal_)), broadcast(0)) + broadcast(margin),
                       broadcast(-infinity<float>));
    const float max_distance =
        max_triangle_distance * static_cast<float>(max_component(query_.polytope.scale()));
    const SimdFloat previous_cosine =
        dot(normal_, broadcast(glm::vec3(query_.previous_normal * query_.polytope.axes)));
    reject(hn::Gt(dot(slip, slip), broadcast(margin * margin)));
    reject(hn::Gt(distance2, broadcast(max_distance * max_distance)));
    // The centre of a thin polytope may have crossed the surface.
    reject(hn::Lt(previous_cosine, broadcast(static_cast<float>(reversed_normal_cosine))));
  }

  HWY_INLINE void reject(SimdMask mask) { is_valid_ = is_valid_ && !has_lane(mask); }

  /// Appends a contact for each lane of `mask` in which `point`, on the polytope, is low enough.
  /// `feature_normal` is the unit normal of the contact, unless it is too steep for a smooth surface to have.
  HWY_INLINE void add_contacts(SimdMask mask, const SimdVec3& point, SimdFloat height,
                               const SimdVec3& feature_normal) {
    const SimdFloat cosine = dot(feature_normal, normal_);
    const SimdMask is_possible =
        hn::Gt(hn::Abs(cosine), broadcast(static_cast<float>(1 - max_smooth_angle * max_smooth_angle / 2)));
    const SimdVec3 normal =
        select(is_possible, feature_normal * hn::CopySignToAbs(broadcast(1), cosine), normal_);
    const SimdFloat separation = hn::IfThenElse(is_possible, hn::Abs(cosine) * height, height);
    reject(hn::And(mask, hn::Lt(height, broadcast(static_cast<float>(-query_.max_depth)))));
    Vec3x8 points;
    Vec3x8 normals;
    Float8 separations;
    store(add_scaled(point, normal_, height * broadcast(-0.5F)), points, 0);
    store(normal, normals, 0);
    store(separation, separations, 0);
    const Convex& polytope = query_.polytope;
    for_each_bit(get_mask_bits(mask), [&](unsigned lane) HWY_ATTR {
      const glm::dvec3 direction = polytope.axes * glm::dvec3(normals.get(lane));
      // One Newton step restores the unit length.
      contacts_.push_back({polytope.origin() + polytope.axes * glm::dvec3(points.get(lane)),
                           direction * (1.5 - length2(direction) / 2), -separations[lane]});
    });
  }

  HWY_INLINE void add_vertex_contacts() {
    near_vertices_ = 0;
    for (std::size_t index = 0; index < hull_.vertices().size(); ++index) {
      const SimdVec3 vertex = broadcast(vertices_[index]);
      auto& [height, insets] = coordinates_[index];
      height = dot(vertex - corners_[0], normal_);
      for (int k = 0; k < 3; ++k) insets[k] = dot(vertex - corners_[k], inward_normals_[k]);
      const SimdMask is_near = hn::Lt(height, max_height_);
      near_vertices_ |= std::uint64_t{has_lane(is_near)} << index;
      // The prisms of adjacent triangles diverge with the height. The second term covers the rounding error.
      const SimdFloat overlap = hn::MulAdd(hn::Abs(height), broadcast(static_cast<float>(max_smooth_angle)),
                                           broadcast(static_cast<float>(1e-3 * query_.max_depth)));
      const SimdMask mask = hn::And(is_near, hn::Gt(min(insets[0], insets[1], insets[2]), hn::Neg(overlap)));
      if (has_lane(mask)) add_contacts(mask, vertex, height, normal_);
    }
  }

  HWY_INLINE void add_edge_contacts() {
    for (const auto [first, second] : hull_.edges()) {
      if (((near_vertices_ >> first | near_vertices_ >> second) & 1U) == 0) continue;
      const Coordinates& start = coordinates_[first];
      const Coordinates& end = coordinates_[second];
      const SimdVec3 direction = broadcast(vertices_[second] - vertices_[first]);
      // A line crosses a triangle's boundary twice, but seldom at two ridges of the same triangle.
      std::array<SimdMask, 3> masks;
      std::array<SimdFloat, 3> fractions;
      for (int k = 0; k < 3; ++k) {
        const SimdMask crosses = hn::Lt(start.insets[k] * end.insets[k], broadcast(0));
        fractions[k] = hn::IfThenElseZero(crosses, start.insets[k] / (start.insets[k] - end.insets[k]));
        const auto interpolate = [&](SimdFloat a, SimdFloat b)
                                     HWY_ATTR { return hn::MulAdd(fractions[k], b - a, a); };
        const SimdFloat inset = hn::Min(interpolate(start.insets[(k + 1) % 3], end.insets[(k + 1) % 3]),
                                        interpolate(start.insets[(k + 2) % 3], end.insets[(k + 2) % 3]));
        masks[k] = hn::And(
            hn::And(is_ridge_[k], crosses),
            hn::And(hn::Ge(inset, broadcast(0)), hn::Lt(interpolate(start.height, end.height), max_height_)));
      }
      for (int k = 0; k < 3; ++k) {
        if (!has_lane(masks[k])) continue;
        add_contacts(masks[k], add_scaled(broadcast(vertices_[first]), direction, fractions[k]),
                     hn::MulAdd(fractions[k], end.height - start.height, start.height),
                     normalize_vector(cross(direction, edges_[k])));
      }
    }
  }

  /// Casts a ray along the normal from each curved vertex of the mesh.
  HWY_INLINE void add_face_contacts() {
    for (int k = 0; k < 3; ++k) {
      if (!has_lane(is_curved_[k])) continue;
      SimdFloat entry_height = broadcast(-infinity<float>);
      SimdFloat exit_height = max_height_;
      SimdVec3 entry_normal = normal_;
      for (const Hull::Face& face : hull_.faces()) {
        const SimdVec3 face_normal = broadcast(glm::vec3(face.normal));
        const SimdFloat slope = dot(face_normal, normal_);
        const SimdFloat height =
            dot(broadcast(vertices_[face.vertex_indices[0]]) - corners_[k], face_normal) /
            hn::CopySignToAbs(hn::Max(hn::Abs(slope), broadcast(1e-20F)), slope);
        const SimdMask is_entry = hn::Lt(hn::CopySignToAbs(broadcast(1), slope), broadcast(0));
        const SimdMask is_last_entry = hn::And(is_entry, hn::Gt(height, entry_height));
        entry_height = hn::IfThenElse(is_last_entry, height, entry_height);
        entry_normal = select(is_last_entry, face_normal, entry_normal);
        exit_height = hn::IfThenElse(is_entry, exit_height, hn::Min(exit_height, height));
      }
      const SimdMask mask = hn::And(is_curved_[k], hn::Lt(entry_height, exit_height));
      if (has_lane(mask))
        add_contacts(mask, add_scaled(corners_[k], normal_, entry_height), entry_height, entry_normal);
    }
  }

  std::array<SimdVec3, 3> corners_;
  /// The unit direction of each edge, and its normal in the triangle's plane.
  std::array<SimdVec3, 3> edges_;
  std::array<SimdVec3, 3> inward_normals_;
  /// The unit normal on the side of the polytope.
  SimdVec3 normal_;
  /// The height up to which a point is a contact. It is -infinity in a padding lane.
  SimdFloat max_height_;
  std::array<Coordinates, max_polytope_vertices> coordinates_;
  std::array<SimdMask, 3> is_ridge_;
  std::array<SimdMask, 3> is_curved_;

  const SmoothQuery& query_;
  const Hull& hull_;
  std::vector<Contact>& contacts_;
  /// A bit for each vertex that is below `max_height_` in some lane.
  std::uint64_t near_vertices_ = 0;
  std::array<glm::vec3, max_polytope_vertices> vertices_;
  bool is_valid_ = true;
};

}  // namespace

bool collide_smooth(const SmoothQuery& query, std::vector<Contact>& contacts) {
  const Convex::Core core = query.polytope.core;
  if (core != Convex::Core::box && core != Convex::Core::hull) return false;
  const Hull& hull = core == Convex::Core::box ? get_unit_cube() : *query.polytope.hull;
  const std::span<const TriangleCreases> creases = get_creases(*query.mesh.data);
  if (hull.vertices().size() > max_polytope_vertices || hull.faces().size() < 4 ||
      !std::ranges::all_of(query.slots, [&](std::uint32_t slot) -> bool { return creases[slot].is_smooth; }))
    return false;
  const std::size_t initial_count = contacts.size();
  SmoothCollider collider(query, hull, contacts);
  for (std::size_t first = 0; first < query.slots.size(); first += simd_width) {
    if (collider.collide(
            query.slots.subspan(first, std::min<std::size_t>(simd_width, query.slots.size() - first)),
            creases))
      continue;
    contacts.resize(initial_count);
    return false;
  }
  return true;
}

}  // namespace orrery::detail::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::physics {

HWY_EXPORT(collide_smooth);

bool append_smooth_contacts(const SmoothQuery& query, std::vector<Contact>& contacts) {
  return HWY_DYNAMIC_DISPATCH(collide_smooth)(query, contacts);
}

}  // namespace orrery::detail::physics
#endif
