#include <orrery/bounds.hpp>

#include "bounds/round_outward.hpp"
#include "collision/shape/shape_data.hpp"
#include "collision/shape/topology.hpp"
#include "core/huge_pages.hpp"
#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::collision;

namespace {

/// Maps a shape's coordinates into [-1, 1], so that floats neither overflow nor lose the detail of a shape
/// that is far from its origin. The mapping is exact: its scale is a power of two, and its translation does
/// not round.
class CoordinateNormalizer {
 public:
  /// Extends the input bounds by the sphere (`point`, `radius`).
  void add_point(const glm::dvec3& point, double radius = 0) {
    min_ = glm::min(min_, point);
    max_ = glm::max(max_, point);
    max_radius_ = std::max(max_radius_, radius);
  }

  /// Computes `origin` and `unit_length` from the added points. Throws Error if the shape is too large.
  void compute_mapping() {
    // An axis is translated only if all its coordinates are within a factor of two of each other, because
    // their differences are then exact (Sterbenz's lemma).
    for (int axis = 0; axis < 3; ++axis) {
      const double min = min_[axis];
      const double max = max_[axis];
      origin[axis] = (min > 0 && max <= 2 * min) || (max < 0 && min >= 2 * max) ? min : 0;
    }
    const double extent = std::max(max_abs(min_ - origin), max_abs(max_ - origin)) + max_radius_;
    if (extent > 1e150) throw_invalid_argument("the extent of a shape", "at most 1e150", extent);
    scale_ = compute_unit_scale(std::max(extent, 1e-150)) / 2;
    unit_length = extent == 0 ? 0x1p-100 : 1 / scale_;
  }

  [[nodiscard]] glm::dvec3 normalize_point(const glm::dvec3& point) const {
    return (point - origin) * scale_;
  }
  [[nodiscard]] double normalize_length(double length) const { return length * scale_; }

  // A normalised point p represents `origin + unit_length * p`.
  glm::dvec3 origin{0};
  double unit_length = 1;

 private:
  glm::dvec3 min_{infinity<double>};
  glm::dvec3 max_{-infinity<double>};
  double max_radius_ = 0;
  double scale_ = 1;
};

std::shared_ptr<ShapeData> make_shape_data(Shape::Kind kind, const DSphere& bounds) {
  auto data = std::make_shared<ShapeData>();
  data->kind = kind;
  data->bounds = bounds;
  data->max_radius = glm::length(bounds.center) + bounds.radius;
  return data;
}

void validate_element_count(const char* name, std::size_t count) {
  validate_range(name, count, Interval::closed(1, Shape::max_pieces));
}

/// Throws Error with the message "<element_name> <index> must be finite, got <point>".
[[noreturn]] void throw_non_finite_point(const char* element_name, std::size_t index,
                                         const glm::vec3& point) {
  throw_error("{} {} must be finite, got {}", element_name, index, format_vector(point));
}

/// Computes `data.box` and the seed BVH from `data.bvh`. `is_seed(primitive_index)` must select one primitive
/// of each connected component.
template <class IsSeed>
void build_box_and_seed_bvh(ShapeData& data, const IsSeed& is_seed) {
  data.box = to_oriented_box(data.bvh.nodes[0].box());
  std::vector<BvhBuildItem> items;
  for (std::uint32_t slot = 0; slot < data.bvh.slot_count(); ++slot) {
    if (data.bvh.is_padding(slot) || !is_seed(data.bvh.primitive_index(slot))) continue;
    const glm::vec3 point = data.bvh.vertices(slot)[0];
    items.emplace_back(Aabb(point, point), slot);
  }
  build_bvh8(items, data.seed_nodes, data.seed_slots);
  data.seed_nodes.shrink_to_fit();
}

/// Returns the vertices of a hull, or three vertices for each triangle of a mesh in input order, multiplied
/// by `factors`.
std::vector<glm::vec3> extract_scaled_vertices(const ShapeData& data, const glm::dvec3& factors) {
  std::vector<glm::vec3> vertices;
  if (data.hull) {
    for (const glm::dvec3& vertex : data.hull->vertices())
      vertices.emplace_back(data.convex.transform_local_point(vertex) * factors);
  }
  for (std::uint32_t slot = 0; slot < data.bvh.slot_count(); ++slot) {
    if (data.bvh.is_padding(slot)) continue;
    const std::size_t first_vertex = 3 * std::size_t{data.bvh.primitive_index(slot)};
    if (vertices.size() < first_vertex + 3) vertices.resize(first_vertex + 3);
    for (int k = 0; k < 3; ++k) vertices[first_vertex + k] = data.bvh.vertices(slot)[k] * factors;
  }
  return vertices;
}

template <class T>
std::size_t get_capacity_bytes(const std::vector<T>& items) {
  return items.capacity() * sizeof(T);
}

}  // namespace

Shape::Shape(std::shared_ptr<const ShapeData> data, const glm::dvec3& origin, double unit_length)
    : data_(std::move(data)), origin_(origin), unit_length_(unit_length) {}

Shape Shape::sphere(double radius) { return capsule(glm::dvec3(0), glm::dvec3(0), radius); }

Shape Shape::sphere(const DSphere& sphere) {
  validate_finite("sphere.center", sphere.center);
  validate_range("sphere.radius", sphere.radius, Interval::non_negative());
  return capsule(sphere.center, sphere.center, sphere.radius);
}

Shape Shape::capsule(const glm::dvec3& start, const glm::dvec3& end, double radius) {
  validate_finite("start", start);
  validate_finite("end", end);
  validate_range("radius", radius, Interval::non_negative());
  CoordinateNormalizer normalizer;
  normalizer.add_point(start, radius);
  normalizer.add_point(end, radius);
  normalizer.compute_mapping();
  const glm::dvec3 local_start = normalizer.normalize_point(start);
  const glm::dvec3 local_end = normalizer.normalize_point(end);
  const double local_radius = normalizer.normalize_length(radius);
  const glm::dvec3 center = (local_start + local_end) / 2.0;
  const glm::dvec3 half_segment = (local_end - local_start) / 2.0;
  const bool is_sphere = length2(half_segment) == 0;
  auto data = make_shape_data(is_sphere ? Kind::sphere : Kind::capsule,
                              {center, glm::length(half_segment) + local_radius});
  data->convex = {is_sphere ? Convex::Core::point : Convex::Core::segment,
                  local_radius,
                  {local_start, local_end, local_end}};
  const glm::dvec3 x_axis = is_sphere ? glm::dvec3(1, 0, 0) : glm::normalize(half_segment);
  const glm::dvec3 y_axis = perpendicular(x_axis);
  data->box = {center,
               glm::dmat3(x_axis, y_axis, glm::cross(x_axis, y_axis)),
               {glm::length(half_segment), 0, 0},
               static_cast<float>(local_radius)};
  return {std::move(data), normalizer.origin, normalizer.unit_length};
}

Shape Shape::box(const glm::dvec3& size) {
  validate_components("size", size, Interval::non_negative());
  CoordinateNormalizer normalizer;
  normalizer.add_point(size / 2.0);
  normalizer.add_point(-size / 2.0);
  normalizer.compute_mapping();
  const glm::dvec3 half_extents = normalizer.normalize_point(size / 2.0);
  auto data = make_shape_data(Kind::box, {glm::dvec3(0), glm::length(half_extents)});
  data->convex = {Convex::Core::box, 0, {glm::dvec3(0), half_extents}};
  data->box.half_extents = half_extents;
  return {std::move(data), normalizer.origin, normalizer.unit_length};
}

Shape Shape::cylinder(double radius, double length) {
  validate_range("radius", radius, Interval::non_negative());
  validate_range("length", length, Interval::non_negative());
  const glm::dvec3 max_corner(radius, length / 2, radius);
  CoordinateNormalizer normalizer;
  normalizer.add_point(max_corner);
  normalizer.add_point(-max_corner);
  normalizer.compute_mapping();
  const glm::dvec3 half_extents = normalizer.normalize_point(max_corner);
  auto data = make_shape_data(Kind::cylinder, {glm::dvec3(0), std::hypot(half_extents.x, half_extents.y)});
  data->convex = {Convex::Core::cylinder, 0, {glm::dvec3(0), half_extents}};
  data->box.half_extents = half_extents;
  return {std::move(data), normalizer.origin, normalizer.unit_length};
}

Shape Shape::hull(const PointView& points) {
  validate_element_count("points.size()", points.size());
  CoordinateNormalizer normalizer;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_finite(points[i])) throw_non_finite_point("point", points.vertex_index(i), points[i]);
    normalizer.add_point(points[i]);
  }
  normalizer.compute_mapping();
  std::vector<glm::dvec3> local_points(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) local_points[i] = normalizer.normalize_point(points[i]);
  auto data = make_shape_data(Kind::hull, enclosing_sphere(local_points));
  Aabb box;
  glm::dvec3 centroid(0);
  for (const glm::dvec3& point : local_points) {
    box.merge({point, point});
    centroid += point;
  }
  centroid /= static_cast<double>(local_points.size());
  // The origin of a Convex must be in its core, so the hull is stored relative to the centroid of the points.
  for (glm::dvec3& point : local_points) point -= centroid;
  data->box = to_oriented_box(box);
  data->convex = {
      Convex::Core::hull, 0, {centroid, glm::dvec3(1)}, glm::dmat3(1), &data->hull.emplace(local_points)};
  return {std::move(data), normalizer.origin, normalizer.unit_length};
}

Shape Shape::spheres(std::span<const Sphere> spheres) {
  return Shape::spheres(std::vector<DSphere>(spheres.begin(), spheres.end()));
}

Shape Shape::spheres(std::span<const DSphere> spheres) {
  CoordinateNormalizer normalizer;
  std::vector<std::uint32_t> non_empty_indices;
  validate_element_count("spheres.size()", spheres.size());
  for (std::uint32_t i = 0; i < spheres.size(); ++i) {
    if (spheres[i].empty()) continue;
    if (!is_finite(glm::dvec4(spheres[i].center, spheres[i].radius))) {
      throw_error("spheres[{}] must be finite, got center {} and radius {}", i,
                  format_vector(spheres[i].center), spheres[i].radius);
    }
    normalizer.add_point(spheres[i].center, spheres[i].radius);
    non_empty_indices.push_back(i);
  }
  validate_element_count("the number of non-empty spheres", non_empty_indices.size());
  normalizer.compute_mapping();
  std::vector<DSphere> local_spheres(spheres.size());
  std::vector<glm::vec3> centers;
  std::vector<glm::uvec3> triangles;
  std::vector<float> radii;
  for (const std::uint32_t i : non_empty_indices) {
    local_spheres[i] = {normalizer.normalize_point(spheres[i].center),
                        normalizer.normalize_length(spheres[i].radius)};
    triangles.emplace_back(centers.size());  // All three vertices are the centre.
    centers.emplace_back(local_spheres[i].center);
    radii.push_back(static_cast<float>(local_spheres[i].radius));
  }
  auto data = make_shape_data(Kind::spheres, enclosing_sphere(local_spheres));
  data->spheres = std::move(local_spheres);
  data->bvh = build_primitive_bvh(centers, triangles, radii);
  // The BVH was built without the empty spheres, so its ids are mapped back to indices into `spheres`.
  for (PrimitiveLeaf& leaf : data->bvh.leaves) {
    for (std::uint32_t& id : leaf.ids) id = id == no_index ? id : non_empty_indices[id];
  }
  build_box_and_seed_bvh(*data, [](std::uint32_t /*sphere_index*/) { return true; });
  return {std::move(data), normalizer.origin, normalizer.unit_length};
}

Shape Shape::mesh(const TriangleView& triangles, Interior interior) {
  validate_element_count("triangles.size()", triangles.size());
  // Only the vertices that triangles reference are read. They are renumbered in order of first use.
  const PointView& input_vertices = triangles.corners();
  std::vector vertex_remap = make_huge_page_vector<std::uint32_t>(triangles.vertex_count(), no_index);
  std::vector<glm::vec3> positions;
  reserve_huge_pages(positions, std::min(vertex_remap.size(), input_vertices.size()));
  std::vector indices = make_huge_page_vector<glm::uvec3>(triangles.size());
  CoordinateNormalizer normalizer;
  for (std::size_t i = 0; i < input_vertices.size(); ++i) {
    std::uint32_t& remapped_index = vertex_remap[input_vertices.vertex_index(i)];
    if (remapped_index == no_index) {
      if (!is_finite(input_vertices[i]))
        throw_non_finite_point("vertex", input_vertices.vertex_index(i), input_vertices[i]);
      remapped_index = static_cast<std::uint32_t>(positions.size());
      normalizer.add_point(positions.emplace_back(input_vertices[i]));
    }
    indices[i / 3][static_cast<int>(i % 3)] = remapped_index;
  }
  normalizer.compute_mapping();
  for (glm::vec3& position : positions) position = normalizer.normalize_point(position);

  // The bounds remain valid after welding, because the welded vertices are a subset of the input vertices.
  auto data = make_shape_data(Kind::mesh, enclosing_sphere(positions));
  const Topology topology = analyze_topology(positions, indices, interior);
  data->interior = interior;
  data->bvh = build_primitive_bvh(positions, indices);
  mark_solid_triangles(*data, topology);
  std::vector<bool> is_seed(indices.size());
  for (const std::uint32_t triangle : topology.seed_triangles) is_seed[triangle] = true;
  build_box_and_seed_bvh(*data, [&](std::uint32_t triangle) { return is_seed[triangle]; });
  return {std::move(data), normalizer.origin, normalizer.unit_length};
}

Shape Shape::translated(const glm::dvec3& offset) const {
  if (!is_finite(origin_ + offset))
    throw_invalid_vector("offset", "finite and keep the shape within the range of doubles", offset);
  return {data_, origin_ + offset, unit_length_};
}

Shape Shape::scaled(const glm::dvec3& factors) const {
  const ShapeData& data = *TransformedShape(*this, {}).data;
  const glm::dvec3 magnitudes = glm::abs(factors);
  if (!is_finite(factors) || std::min({magnitudes.x, magnitudes.y, magnitudes.z}) == 0)
    throw_invalid_vector("factors", "finite and nonzero in every component", factors);
  // The geometry is rebuilt with factors in [-1, 1], so it cannot overflow. The remaining factor,
  // `max_magnitude`, is applied to the unit length.
  const double max_magnitude = max_component(magnitudes);
  const glm::dvec3 relative_factors = factors / max_magnitude;
  const auto rebuild_shape = [&]() -> Shape {
    if (data.kind == Kind::box) return box(2.0 * data.convex.scale() * glm::abs(relative_factors));
    if (data.kind == Kind::cylinder) {
      if (magnitudes.x != magnitudes.z)
        throw_invalid_vector("factors", "equal in magnitude along x and z for a cylinder", factors);
      const glm::dvec3 half_extents = data.convex.scale() * glm::abs(relative_factors);
      return cylinder(half_extents.x, 2 * half_extents.y);
    }
    if (data.kind == Kind::hull) return hull(extract_scaled_vertices(data, relative_factors));
    if (data.kind == Kind::mesh)
      return mesh(TriangleView(extract_scaled_vertices(data, relative_factors)), data.interior);
    if (magnitudes != glm::dvec3(max_magnitude))
      throw_invalid_vector("factors", "equal in magnitude for spheres and capsules", factors);
    if (data.kind != Kind::spheres) {
      return capsule(data.convex.points[0] * relative_factors, data.convex.points[1] * relative_factors,
                     data.convex.radius);
    }
    std::vector<DSphere> mirrored_spheres = data.spheres;
    for (DSphere& sphere : mirrored_spheres) sphere.center *= relative_factors;
    return spheres(mirrored_spheres);
  };
  const Shape rebuilt = rebuild_shape();
  return {rebuilt.data_, origin_ * factors + rebuilt.origin_ * (unit_length_ * max_magnitude),
          rebuilt.unit_length_ * unit_length_ * max_magnitude};
}

Shape::Kind Shape::kind() const { return TransformedShape(*this, {}).data->kind; }

DSphere Shape::bounds(const Transform& transform) const {
  const auto [data, to_world, is_rotated] = TransformedShape(*this, transform);
  // The padding covers the rounding error of the rotation, and of the translation that was computed with it.
  const double padding = 0x1p-49 * (max_abs(origin_) * transform.scale + data->max_radius * to_world.scale +
                                    max_abs(to_world.translation));
  return detail::bounds::round_outward<double>(to_world.translation,
                                               to_world.rotation * (to_world.scale * data->bounds.center),
                                               to_world.scale * data->bounds.radius + padding);
}

std::vector<DSphere> Shape::balls() const {
  std::vector<DSphere> result = TransformedShape(*this, {}).data->spheres;
  for (DSphere& sphere : result)
    sphere = {origin_ + unit_length_ * sphere.center, unit_length_ * sphere.radius};
  return result;
}

bool Shape::solid() const { return kind() != Kind::mesh || data_->solid.has_value(); }

std::size_t Shape::memory() const {
  const ShapeData& data = *TransformedShape(*this, {}).data;
  return sizeof data + get_capacity_bytes(data.bvh.nodes) + get_capacity_bytes(data.bvh.oriented_boxes) +
         get_capacity_bytes(data.bvh.leaves) + get_capacity_bytes(data.bvh.radii) +
         get_capacity_bytes(data.spheres) + get_capacity_bytes(data.seed_nodes) +
         get_capacity_bytes(data.seed_slots) +
         (data.solid ? get_capacity_bytes(data.solid->boundary_edges) : 0) +
         (data.hull ? data.hull->memory_bytes() : 0);
}

}  // namespace orrery
