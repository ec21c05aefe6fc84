// A rigid-body scene as plain data for any engine. Units are metres, seconds and radians.
#pragma once

#include <orrery/physics.hpp>

#include <variant>

namespace orrery::test {

/// A sphere that is centred on the origin.
struct SphereGeometry {
  double radius;
};

/// The points within `radius` of the segment from `start` to `end`.
struct CapsuleGeometry {
  glm::dvec3 start;
  glm::dvec3 end;
  double radius;
};

/// A box that is centred on the origin, with the full side lengths `size`.
struct BoxGeometry {
  glm::dvec3 size;
};

/// The convex hull of `points`.
struct HullGeometry {
  std::vector<glm::vec3> points;
};

/// A triangle mesh whose front faces are counter-clockwise.
struct MeshGeometry {
  std::vector<glm::vec3> positions;
  std::vector<glm::uvec3> triangles;
};

/// One part of a collider, in its body's local space.
using Geometry = std::variant<SphereGeometry, CapsuleGeometry, BoxGeometry, HullGeometry, MeshGeometry>;

/// Returns the Orrery shape of `geometry`.
inline Shape make_shape(const Geometry& geometry) {
  struct Visitor {
    Shape operator()(const SphereGeometry& sphere) const { return Shape::sphere(sphere.radius); }
    Shape operator()(const CapsuleGeometry& capsule) const {
      return Shape::capsule(capsule.start, capsule.end, capsule.radius);
    }
    Shape operator()(const BoxGeometry& box) const { return Shape::box(box.size); }
    Shape operator()(const HullGeometry& hull) const { return Shape::hull(hull.points); }
    Shape operator()(const MeshGeometry& mesh) const { return Shape::mesh({mesh.positions, mesh.triangles}); }
  };
  return std::visit(Visitor(), geometry);
}

/// Returns a square heightfield of `width` around the y axis, with `cell_count` cells to a side and
/// `y = compute_height(x, z)`.
template <class HeightFunction>
MeshGeometry make_heightfield(std::uint32_t cell_count, double width, const HeightFunction& compute_height) {
  MeshGeometry mesh;
  for (std::uint32_t i = 0; i <= cell_count; ++i) {
    for (std::uint32_t j = 0; j <= cell_count; ++j) {
      const glm::dvec2 xz = width * (glm::dvec2(i, j) / static_cast<double>(cell_count) - 0.5);
      const auto vertex = static_cast<std::uint32_t>(mesh.positions.size());
      mesh.positions.emplace_back(xz.x, compute_height(xz.x, xz.y), xz.y);
      if (i == cell_count || j == cell_count) continue;
      mesh.triangles.emplace_back(vertex, vertex + 1, vertex + cell_count + 1);
      mesh.triangles.emplace_back(vertex + 1, vertex + cell_count + 2, vertex + cell_count + 1);
    }
  }
  return mesh;
}

/// A body and its initial state in world space. Every body has a density of 1000 kg/m^3, a friction
/// coefficient of 0.5, and no restitution or damping.
struct SceneBody {
  /// An index into `PhysicsScene::colliders`.
  std::size_t collider_index = 0;
  BodyType type = BodyType::dynamic;
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  /// The velocity of the centre of mass.
  glm::dvec3 velocity{0};
  glm::dvec3 angular_velocity{0};
  Filter filter{};
};

/// A ball joint or a hinge between two of `PhysicsScene::bodies`, which do not collide with each other. Its
/// vectors are in world space, with the bodies at their initial poses.
struct SceneJoint {
  struct Hinge {
    /// The unit axis of rotation.
    glm::dvec3 axis;
    /// The lower and upper angle of the second body relative to the first.
    glm::dvec2 limits;
    /// The maximum friction torque in N m.
    double friction_torque;
  };

  std::size_t body_index_a;
  std::size_t body_index_b;
  glm::dvec3 anchor;
  /// Empty for a ball joint.
  std::optional<Hinge> hinge{};
};

/// Bodies and the joints between them, under a gravity of 9.81 m/s^2 along -y.
struct PhysicsScene {
  /// The parts of each collider.
  std::vector<std::vector<Geometry>> colliders{};
  std::vector<SceneBody> bodies{};
  std::vector<SceneJoint> joints{};

  /// Adds a collider that consists of `parts`, and returns its index.
  std::size_t add_collider(std::vector<Geometry> parts) {
    colliders.push_back(std::move(parts));
    return colliders.size() - 1;
  }

  /// Adds a static body with a collider of its own.
  void add_static_body(const Geometry& geometry, const glm::dvec3& position = glm::dvec3(0)) {
    bodies.push_back(
        {.collider_index = add_collider({geometry}), .type = BodyType::fixed, .position = position});
  }

  /// Adds a static, square slab of `width`, whose top face is centred on the origin.
  void add_floor(double width) { add_static_body(BoxGeometry{{width, 1, width}}, {0, -0.5, 0}); }

  /// Adds a floor and four walls, 30 m high, around a square of `inner_width`.
  void add_bin(double inner_width) {
    const double outer_width = inner_width + 2;
    const double wall_offset = outer_width / 2 - 0.5;
    add_floor(outer_width);
    for (const double offset : {-wall_offset, wall_offset})
      add_static_body(BoxGeometry{{1, 30, outer_width}}, {offset, 15, 0});
    for (const double offset : {-wall_offset, wall_offset})
      add_static_body(BoxGeometry{{outer_width, 30, 1}}, {0, 15, offset});
  }

  /// Returns the Orrery collider of each of `colliders`.
  [[nodiscard]] std::vector<Collider> make_colliders() const {
    std::vector<Collider> results;
    for (const std::vector<Geometry>& geometries : colliders) {
      std::vector<Collider::Part> parts;
      parts.reserve(geometries.size());
      for (const Geometry& geometry : geometries) parts.push_back({make_shape(geometry)});
      results.emplace_back(parts);
    }
    return results;
  }

  /// Adds the scene to `world`, and returns the handle of each of `bodies`.
  std::vector<Body> add_to(World& world) const {
    const std::vector<Collider> world_colliders = make_colliders();
    std::vector<Body> handles;
    handles.reserve(bodies.size());
    for (const SceneBody& body : bodies) {
      handles.push_back(
          world.add(world_colliders[body.collider_index], {.type = body.type,
                                                           .position = body.position,
                                                           .rotation = body.rotation,
                                                           .velocity = body.velocity,
                                                           .angular_velocity = body.angular_velocity,
                                                           .filter = body.filter}));
    }
    for (const SceneJoint& joint : joints) {
      JointOptions options{.anchor = joint.anchor};
      if (joint.hinge) {
        options.type = JointOptions::Type::hinge;
        options.axis = joint.hinge->axis;
        options.limits = joint.hinge->limits;
        options.motor.max_torque = joint.hinge->friction_torque;
      }
      world.join(handles[joint.body_index_a], handles[joint.body_index_b], options);
    }
    return handles;
  }
};

}  // namespace orrery::test
