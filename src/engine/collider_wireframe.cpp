#include "engine/collider_wireframe.hpp"

#include "collision/shape/shape_data.hpp"
#include "collision/shape/transformed_shape.hpp"

#include <numbers>

namespace orrery::detail::engine {
namespace {

class WireframeBuilder {
 public:
  explicit WireframeBuilder(const glm::dvec3& origin) : origin_(origin) {}

  void add_primitive(const collision::Convex& convex) {
    using enum collision::Convex::Core;
    const auto& [a, b, c] = convex.points;
    switch (convex.core) {
      case point: return add_sphere(a, glm::dmat3(convex.radius));
      case segment: {
        const glm::dvec3 axis = glm::normalize(b - a);
        const glm::dvec3 side = perpendicular(axis);
        const glm::dmat3 axes = convex.radius * glm::dmat3(side, axis, glm::cross(side, axis));
        add_sphere(a, axes);
        add_sphere(b, axes);
        return add_tube_sides(a, b, axes[0], axes[2]);
      }
      case triangle:
        add_line(a, b);
        add_line(b, c);
        return add_line(c, a);
      case box:
        // The indices of two adjacent vertices differ in one bit.
        for (std::uint32_t vertex = 0; vertex < 8; ++vertex) {
          for (const std::uint32_t bit : {1U, 2U, 4U}) {
            if ((vertex & bit) == 0) add_line(convex.get_vertex(vertex), convex.get_vertex(vertex | bit));
          }
        }
        return;
      case hull:
        for (const auto& [start, end] : convex.hull->edges())
          add_line(convex.get_vertex(start), convex.get_vertex(end));
        return;
      case cylinder: {
        const glm::dvec3 bottom = convex.transform_local_point({0, -1, 0});
        const glm::dvec3 top = convex.transform_local_point({0, 1, 0});
        const glm::dmat3 axes = convex.scale().x * convex.axes;
        add_circle(bottom, axes[0], axes[2]);
        add_circle(top, axes[0], axes[2]);
        return add_tube_sides(bottom, top, axes[0], axes[2]);
      }
    }
  }

  Mesh mesh;

 private:
  void add_line(const glm::dvec3& start, const glm::dvec3& end) {
    mesh.lines.emplace_back(mesh.positions.size(), mesh.positions.size() + 1);
    mesh.positions.emplace_back(start - origin_);
    mesh.positions.emplace_back(end - origin_);
  }

  /// `u` and `v` are two perpendicular radii.
  void add_circle(const glm::dvec3& center, const glm::dvec3& u, const glm::dvec3& v) {
    constexpr int segment_count = 32;
    const auto get_point = [&](int index) {
      const double angle = 2 * std::numbers::pi * index / segment_count;
      return center + std::cos(angle) * u + std::sin(angle) * v;
    };
    for (int i = 0; i < segment_count; ++i) add_line(get_point(i), get_point(i + 1));
  }

  void add_sphere(const glm::dvec3& center, const glm::dmat3& radii) {
    for (int i = 0; i < 3; ++i) add_circle(center, radii[i], radii[(i + 1) % 3]);
  }

  void add_tube_sides(const glm::dvec3& start, const glm::dvec3& end, const glm::dvec3& u,
                      const glm::dvec3& v) {
    for (const glm::dvec3& offset : {u, v, -u, -v}) add_line(start + offset, end + offset);
  }

  glm::dvec3 origin_;
};

}  // namespace

Mesh make_collider_wireframe(const Collider& collider, const glm::dvec3& origin) {
  WireframeBuilder builder(origin);
  for (const Collider::Part& part : collider.parts()) {
    const collision::TransformedShape shape(part.shape, part.at);
    const collision::ShapeData& data = *shape.data;
    for (std::uint32_t slot = 0; slot < (data.has_bvh() ? data.bvh.slot_count() : 1); ++slot) {
      if (!data.has_bvh() || !data.bvh.is_padding(slot))
        builder.add_primitive(data.primitive(slot).transformed(shape.to_world));
    }
  }
  return std::move(builder.mesh);
}

}  // namespace orrery::detail::engine
