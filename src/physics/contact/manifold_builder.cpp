#include "physics/contact/manifold_builder.hpp"

#include "collision/query/pair_frame.hpp"
#include "physics/contact/triangle_culling.hpp"

namespace orrery::detail::physics {
namespace {

/// The many contacts of a mesh or a sphere set share a manifold when their normals are within about 4
/// degrees. Other contacts need equal normals, so that one at a seam does not tilt the rest.
constexpr double similar_normal_cosine = 0.9975;
constexpr double equal_normal_cosine = 1 - 1e-7;

/// The contacts that a manifold may omit, in units of the smaller body's radius.
struct ReductionTolerance {
  /// How far one may extend the manifold's polygon.
  double distance;
  /// How much deeper than the polygon one may be.
  double protrusion;
  /// The separation below which one must also be inside the polygon.
  double rocking_separation;
};
constexpr ReductionTolerance default_tolerance{1e-2, 3e-4, -infinity<double>};
constexpr ReductionTolerance rocking_tolerance{1e-4, 1e-6, max_rocking_separation};

/// The longest path that one query of a BVH covers, because a query inflates the shape sideways too.
constexpr double max_query_length = 2;

/// On construction, appends to `pairs` the slots of the primitives of `frame`'s two shapes that may be within
/// its margin.
class SlotPairCollector final : public PrimitivePairVisitor {
 public:
  SlotPairCollector(const PairFrame& frame, std::vector<SlotPair>& pairs)
      : swapped_(frame.is_swapped), pairs_(pairs) {
    limit = frame.margin;
    traverse_pairs(frame, *this);
  }

  void visit(std::uint32_t first, std::uint32_t second) override {
    pairs_.emplace_back(swapped_ ? second : first, swapped_ ? first : second);
  }

 private:
  bool swapped_;
  std::vector<SlotPair>& pairs_;
};

/// Returns the slots of the primitives of `first` and `second` that may come within `margin` of each other
/// while `second` moves by `translation`. They are sorted by the slot of `second`, and valid until the next
/// call on the same thread.
std::span<const SlotPair> find_primitive_pairs(const TransformedShape& first, TransformedShape second,
                                               const glm::dvec3& translation, double margin) {
  thread_local std::vector<SlotPair> pairs;
  pairs.clear();
  constexpr double max_query_count = 32;
  const double length = glm::length(translation);
  const double query_count = std::min(std::floor(length / max_query_length) + 1, max_query_count);
  const glm::dvec3 start = second.to_world.translation;
  for (int index = 0; index < query_count; ++index) {
    second.to_world.translation = start + (index + 0.5) / query_count * translation;
    const SlotPairCollector collector(PairFrame(first, second, margin + length / (2 * query_count)), pairs);
  }
  std::ranges::sort(pairs, {}, [](const SlotPair& pair) { return std::pair(pair.second, pair.first); });
  return {pairs.begin(), std::ranges::unique(pairs).begin()};
}

/// Adds the contacts between the child `a` of body a and the child `b` of body b to `generator`. At least one
/// has a BVH.
void collide_shapes(const TransformedShape& a, const TransformedShape& b, ContactGenerator& generator) {
  const auto get_primitive = [](const TransformedShape& shape, std::uint32_t slot) {
    return shape.data->primitive(slot).transformed(shape.to_world);
  };

  const ContactQuery& query = generator.query();
  const int first_side = b.data->kind == Shape::Kind::mesh ? 1 : 0;
  const TransformedShape& first = first_side == 0 ? a : b;
  const TransformedShape& second = first_side == 0 ? b : a;
  // Only the points of b's child matter, and they move with its centre and turn about it.
  const glm::dvec3 translation =
      query.translation + glm::cross(query.rotation, b.to_world(b.data->bounds.center));
  const double turn_distance = glm::length(query.rotation) * b.to_world.scale * b.data->bounds.radius;
  const glm::dvec3 path = first_side == 0 ? translation : -translation;
  const double margin = std::min(query.margin, query.near_margin + turn_distance);
  generator.limit_clearance(std::min(query.margin, query.near_margin));
  thread_local std::vector<std::uint32_t> triangle_slots;
  if (first.data->kind == Shape::Kind::mesh && !first.data->bvh.prefers_obb_traversal &&
      !second.data->has_bvh() && length2(path) < max_query_length * max_query_length) {
    find_near_triangles(first, second, path, margin, triangle_slots);
    if (!triangle_slots.empty())
      generator.collide_mesh(first, first_side, triangle_slots, get_primitive(second, 0));
    return;
  }
  const std::span<const SlotPair> pairs = find_primitive_pairs(first, second, path, margin);
  if (first.data->kind != Shape::Kind::mesh) {
    for (const auto& [slot_a, slot_b] : pairs)
      generator.collide_convex(get_primitive(a, slot_a), get_primitive(b, slot_b), true);
    return;
  }
  for (auto next = pairs.begin(); next != pairs.end();) {
    const std::uint32_t slot = next->second;
    for (triangle_slots.clear(); next != pairs.end() && next->second == slot; ++next)
      triangle_slots.push_back(next->first);
    generator.collide_mesh(first, first_side, triangle_slots, get_primitive(second, slot));
  }
}

/// The position of a contact relative to the surface that interpolates the contacts of a manifold.
struct Protrusion {
  /// How much deeper than the surface it is.
  double depth;
  /// Whether it is inside the manifold's polygon.
  bool is_inside;
};

Protrusion compute_protrusion(const Contact& contact, std::span<const Contact> selected) {
  const Contact& first = selected[0];
  if (selected.size() == 1) return {contact.depth - first.depth, true};
  const glm::dvec3 diagonal = selected[1].point - first.point;
  const glm::dvec3 lateral = glm::cross(first.normal, diagonal);
  const auto get_fraction = [&](const Contact& c) {
    return glm::dot(c.point - first.point, diagonal) / length2(diagonal);
  };
  const auto get_lateral_offset = [&](const Contact& c) { return glm::dot(c.point - first.point, lateral); };

  // The barycentric coordinates in the triangle of the diagonal and a vertex, preferably on the same side.
  const bool is_beside_last = get_lateral_offset(selected.back()) * get_lateral_offset(contact) > 0;
  const Contact& vertex = selected[is_beside_last || selected.size() == 2 ? selected.size() - 1 : 2];
  const double w = selected.size() == 2 ? 0 : get_lateral_offset(contact) / get_lateral_offset(vertex);
  const double v = get_fraction(contact) - w * get_fraction(vertex);
  const double u = 1 - v - w;
  constexpr double min_weight = -1e-3;
  return {contact.depth - (u * first.depth + v * selected[1].depth + w * vertex.depth),
          std::min({u, v, w}) > min_weight};
}

/// Whether the `selected` contacts make `contact` redundant.
bool is_redundant(const Contact& contact, std::span<const Contact> selected,
                  const ReductionTolerance& tolerance) {
  const auto [depth, is_inside] = compute_protrusion(contact, selected);
  if (depth > tolerance.protrusion) return false;
  // A body that tips over an edge of the polygon lands on the points outside it.
  return is_inside || -contact.depth > tolerance.rocking_separation;
}

/// Appends manifolds for `group`, whose contacts share `normal` and `shift`. Four points suffice for a flat
/// patch. On an uneven one, deeper points can lie between them, and those get further manifolds.
/// `length_unit` converts lengths to metres.
void add_manifolds(std::span<Contact> group, const glm::dvec3& normal, const glm::dvec3& shift,
                   ReductionTolerance tolerance, double length_unit, std::vector<Manifold>& manifolds) {
  for (; !group.empty(); tolerance.protrusion *= 2) {
    const std::span<const Contact> selected = group.first(reduce_manifold(group, tolerance.distance));
    Manifold& manifold = manifolds.emplace_back();
    manifold.normal = normal;
    manifold.point_count = static_cast<std::uint8_t>(selected.size());
    manifold.shift = length_unit * shift;
    for (std::uint32_t i = 0; i < manifold.point_count; ++i)
      manifold.points[i] = {length_unit * selected[i].point,
                            static_cast<float>(-length_unit * selected[i].depth)};
    group = group.subspan(selected.size());
    group = {group.begin(), std::ranges::partition(group, [&](const Contact& c) {
                              return !is_redundant(c, selected, tolerance);
                            }).begin()};
  }
}

/// Groups `contacts` by normal, starting from the deepest, and appends the manifolds of each group.
void cluster_manifolds(std::span<Contact> contacts, double min_normal_cosine, const glm::dvec3& shift,
                       ReductionTolerance tolerance, double length_unit, std::vector<Manifold>& manifolds) {
  while (!contacts.empty()) {
    const glm::dvec3 normal = std::ranges::max_element(contacts, {}, &Contact::depth)->normal;
    const auto others = std::ranges::partition(
        contacts, [&](const Contact& c) { return !(glm::dot(c.normal, normal) < min_normal_cosine); });
    add_manifolds({contacts.begin(), others.begin()}, normal, shift, tolerance, length_unit, manifolds);
    contacts = others;
  }
}

/// Returns the manifold and the index of the point nearest to `position`, among those of `manifolds` with a
/// normal similar to `normal`. The manifold is null if there is none.
std::pair<Manifold*, int> find_nearest_point(std::span<Manifold> manifolds, const glm::vec3& normal,
                                             const glm::vec3& position) {
  float min_distance2 = infinity<float>;
  std::pair<Manifold*, int> nearest;
  for (Manifold& manifold : manifolds) {
    if (glm::dot(manifold.normal, normal) < 0.9F) continue;
    for (int k = 0; k < manifold.point_count; ++k) {
      const float distance2 = length2(manifold.points[k].position - position);
      if (distance2 >= min_distance2) continue;
      min_distance2 = distance2;
      nearest = {&manifold, k};
    }
  }
  return nearest;
}

}  // namespace

PairSeparation find_manifolds(const ColliderData& a, const ColliderData& b, const BodyPose& b_in_a,
                              const ContactQuery& query, std::vector<Manifold>& manifolds) {
  const double length_unit = b.radius;
  const double scale = 1 / length_unit;
  const glm::dmat3 rotation = glm::mat3_cast(b_in_a.rotation);
  thread_local ContactGenerator generator;
  generator.reset(query);
  const bool is_compound = a.children.size() > 1 || b.children.size() > 1;
  bool has_bvh = false;
  const auto collide_children = [&](const ColliderData::Child& first, const ColliderData::Child& second) {
    if (!first.shape.data->has_bvh() && !second.shape.data->has_bvh()) {
      return generator.collide_convex(first.convex.translated(-b_in_a.position).scaled(scale),
                                      second.convex.transformed({rotation, glm::dvec3(0), scale}),
                                      is_compound);
    }
    TransformedShape shape_a = first.shape;
    shape_a.to_world.translation = scale * (shape_a.to_world.translation - b_in_a.position);
    shape_a.to_world.scale *= scale;
    TransformedShape shape_b = second.shape;
    shape_b.to_world = {rotation * shape_b.to_world.rotation,
                        scale * (rotation * shape_b.to_world.translation), scale * shape_b.to_world.scale};
    shape_b.is_rotated = true;
    has_bvh = true;
    collide_shapes(shape_a, shape_b, generator);
  };
  thread_local std::vector<SlotPair> child_pairs;
  const ChildMotion motion{
      b_in_a.position,
      rotation,
      length_unit * query.translation,
      query.rotation,
      length_unit * query.margin,
      length_unit * (is_compound ? std::min(query.margin, query.near_margin) : query.margin)};
  generator.limit_clearance(scale * find_near_children(a, b, motion, child_pairs));
  for (const auto& [first, second] : child_pairs) collide_children(a.children[first], b.children[second]);
  manifolds.clear();
  const auto needs_exact_normals = [](const ColliderData& collider) {
    return collider.shape_symmetry == Symmetry::spherical || (collider.has_mesh && collider.parts.size() > 1);
  };
  const double min_normal_cosine = has_bvh && !needs_exact_normals(a) && !needs_exact_normals(b)
                                       ? similar_normal_cosine
                                       : equal_normal_cosine;
  const ReductionTolerance tolerance = query.includes_rocking_points ? rocking_tolerance : default_tolerance;
  for (ContactGroup& group : generator.groups())
    cluster_manifolds(group.contacts, min_normal_cosine, group.fraction * query.translation, tolerance,
                      length_unit, manifolds);
  return {static_cast<float>(length_unit * generator.clearance()), generator.closest().normal,
          generator.closest().simplex};
}

void inherit_forces(std::span<const Manifold> previous, std::span<Manifold> current) {
  for (const Manifold& old : previous) {
    bool has_inherited_friction = false;
    for (int k = 0; k < old.point_count; ++k) {
      if (old.forces[k] == 0) continue;
      const auto [manifold, nearest] = find_nearest_point(current, old.normal, old.points[k].position);
      if (manifold == nullptr) break;
      manifold->forces[nearest] += old.forces[k];
      manifold->is_loaded = true;
      if (std::exchange(has_inherited_friction, true)) continue;
      manifold->friction += old.friction;
      manifold->torque += old.torque;
    }
  }
}

}  // namespace orrery::detail::physics
