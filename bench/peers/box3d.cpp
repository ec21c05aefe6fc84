#include "peers/physics_peers.hpp"

#include <box3d/box3d.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace orrery::bench {
namespace {

b3Vec3 to_box3d(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }

b3Quat to_box3d(const glm::quat& rotation) { return {{rotation.x, rotation.y, rotation.z}, rotation.w}; }

std::vector<b3Vec3> to_box3d(const std::vector<glm::vec3>& points) {
  std::vector<b3Vec3> results;
  results.reserve(points.size());
  for (const glm::vec3& point : points) results.push_back(to_box3d(point));
  return results;
}

b3BodyType to_box3d(BodyType type) {
  if (type == BodyType::dynamic) return b3_dynamicBody;
  return type == BodyType::kinematic ? b3_kinematicBody : b3_staticBody;
}

/// Attaches one shape to a body. It owns the shape's hull or mesh, and so must outlive the Box3D world.
using ShapeFactory = std::function<void(b3BodyId body, const b3ShapeDef& definition)>;

ShapeFactory make_shape_factory(const test::SphereGeometry& geometry) {
  const b3Sphere sphere{b3Vec3_zero, static_cast<float>(geometry.radius)};
  return [sphere](b3BodyId body, const b3ShapeDef& definition) {
    b3CreateSphereShape(body, &definition, &sphere);
  };
}

ShapeFactory make_shape_factory(const test::CapsuleGeometry& geometry) {
  const b3Capsule capsule{to_box3d(geometry.start), to_box3d(geometry.end),
                          static_cast<float>(geometry.radius)};
  return [capsule](b3BodyId body, const b3ShapeDef& definition) {
    b3CreateCapsuleShape(body, &definition, &capsule);
  };
}

ShapeFactory make_shape_factory(const test::BoxGeometry& geometry) {
  const glm::vec3 half_extents = geometry.size / 2.0;
  const b3BoxHull box = b3MakeBoxHull(half_extents.x, half_extents.y, half_extents.z);
  return
      [box](b3BodyId body, const b3ShapeDef& definition) { b3CreateHullShape(body, &definition, &box.base); };
}

ShapeFactory make_shape_factory(const test::HullGeometry& geometry) {
  const std::vector<b3Vec3> points = to_box3d(geometry.points);
  const auto point_count = static_cast<int>(points.size());
  b3HullData* data = b3CreateHull(points.data(), point_count, point_count);
  if (data == nullptr) throw std::runtime_error("b3CreateHull rejected a hull of the scene");
  const std::shared_ptr<b3HullData> hull(data, b3DestroyHull);
  return [hull](b3BodyId body, const b3ShapeDef& definition) {
    b3CreateHullShape(body, &definition, hull.get());
  };
}

ShapeFactory make_shape_factory(const test::MeshGeometry& geometry) {
  std::vector<b3Vec3> vertices = to_box3d(geometry.positions);
  std::vector<std::int32_t> indices;
  for (const glm::ivec3 triangle : geometry.triangles)
    indices.insert(indices.end(), {triangle.x, triangle.y, triangle.z});
  b3MeshDef mesh_definition{};
  mesh_definition.vertices = vertices.data();
  mesh_definition.vertexCount = static_cast<int>(vertices.size());
  mesh_definition.indices = indices.data();
  mesh_definition.triangleCount = static_cast<int>(geometry.triangles.size());
  mesh_definition.identifyEdges = true;
  // Box3D uses the median split for its own grids, and every mesh of the scenes is a heightfield.
  mesh_definition.useMedianSplit = true;
  b3MeshData* data = b3CreateMesh(&mesh_definition, nullptr, 0);
  if (data == nullptr) throw std::runtime_error("b3CreateMesh rejected a mesh of the scene");
  const std::shared_ptr<b3MeshData> mesh(data, b3DestroyMesh);
  return [mesh](b3BodyId body, const b3ShapeDef& definition) {
    b3CreateMeshShape(body, &definition, mesh.get(), b3Vec3_one);
  };
}

/// Returns the frame of `joint` in the local space of `body`. A Box3D hinge rotates about its frames' z axis.
b3Transform compute_joint_frame(const test::SceneJoint& joint, const test::SceneBody& body) {
  const glm::dvec3 z_axis(0, 0, 1);
  const glm::dquat frame_rotation(z_axis, joint.hinge ? joint.hinge->axis : z_axis);
  const glm::dquat world_to_local = glm::conjugate(body.rotation);
  return {to_box3d(world_to_local * (joint.anchor - body.position)),
          to_box3d(glm::quat(world_to_local * frame_rotation))};
}

/// A Box3D world that contains a PhysicsScene.
class Box3dWorld {
 public:
  Box3dWorld(const test::PhysicsScene& scene, bool allow_sleep, int thread_count) {
    for (const std::vector<test::Geometry>& parts : scene.colliders) {
      std::vector<ShapeFactory>& factories = shape_factories_.emplace_back();
      for (const test::Geometry& part : parts)
        factories.push_back(
            std::visit([](const auto& geometry) { return make_shape_factory(geometry); }, part));
    }

    // Reserving contacts keeps the growth of Box3D's arrays out of the timed steps.
    constexpr int contacts_per_body = 8;
    const auto dynamic_body_count =
        std::ranges::count(scene.bodies, BodyType::dynamic, &test::SceneBody::type);
    b3WorldDef definition = b3DefaultWorldDef();
    definition.gravity = {0, -9.81F, 0};
    definition.enableSleep = allow_sleep;
    definition.workerCount = static_cast<std::uint32_t>(thread_count);
    definition.capacity.contactCount = contacts_per_body * static_cast<int>(dynamic_body_count);
    world_id_ = b3CreateWorld(&definition);

    for (const test::SceneBody& body : scene.bodies) add_body(body);
    for (const test::SceneJoint& joint : scene.joints) add_joint(scene, joint);
  }

  Box3dWorld(const Box3dWorld&) = delete;
  Box3dWorld& operator=(const Box3dWorld&) = delete;
  ~Box3dWorld() { b3DestroyWorld(world_id_); }

  void step() {
    constexpr int recommended_substep_count = 4;
    b3World_Step(world_id_, 1.0F / 60, recommended_substep_count);
  }

  [[nodiscard]] BodyState get_body_state(std::size_t body_index) const {
    const auto [position, rotation] = b3Body_GetTransform(body_ids_[body_index]);
    return {.pose = {{position.x, position.y, position.z},
                     {rotation.s, rotation.v.x, rotation.v.y, rotation.v.z}},
            .speed = b3Length(b3Body_GetLinearVelocity(body_ids_[body_index]))};
  }

  void set_velocity(std::size_t body_index, const glm::dvec3& velocity) {
    b3Body_SetLinearVelocity(body_ids_[body_index], to_box3d(velocity));
  }

 private:
  void add_body(const test::SceneBody& body) {
    b3BodyDef definition = b3DefaultBodyDef();
    definition.type = to_box3d(body.type);
    definition.position = b3ToPos(to_box3d(body.position));
    definition.rotation = to_box3d(glm::quat(body.rotation));
    definition.angularVelocity = to_box3d(body.angular_velocity);
    const b3BodyId body_id = body_ids_.emplace_back(b3CreateBody(world_id_, &definition));

    b3ShapeDef shape_definition = b3DefaultShapeDef();
    shape_definition.baseMaterial.friction = 0.5F;
    shape_definition.filter.categoryBits = body.filter.layers;
    shape_definition.filter.maskBits = body.filter.mask;
    // Static shapes need not search for contacts, because the moving ones find them.
    shape_definition.invokeContactCreation = false;
    for (const ShapeFactory& attach_shape : shape_factories_[body.collider_index])
      attach_shape(body_id, shape_definition);
    // The velocity is that of the centre of mass, which is known only after the shapes are attached.
    b3Body_SetLinearVelocity(body_id, to_box3d(body.velocity));
  }

  void add_joint(const test::PhysicsScene& scene, const test::SceneJoint& joint) {
    const auto set_bodies = [&](b3JointDef& definition) {
      definition.bodyIdA = body_ids_[joint.body_index_a];
      definition.bodyIdB = body_ids_[joint.body_index_b];
      definition.localFrameA = compute_joint_frame(joint, scene.bodies[joint.body_index_a]);
      definition.localFrameB = compute_joint_frame(joint, scene.bodies[joint.body_index_b]);
    };
    if (joint.hinge) {
      b3RevoluteJointDef definition = b3DefaultRevoluteJointDef();
      set_bodies(definition.base);
      definition.enableLimit = true;
      definition.lowerAngle = static_cast<float>(joint.hinge->limits.x);
      definition.upperAngle = static_cast<float>(joint.hinge->limits.y);
      definition.enableMotor = true;
      definition.maxMotorTorque = static_cast<float>(joint.hinge->friction_torque);
      b3CreateRevoluteJoint(world_id_, &definition);
    } else {
      b3SphericalJointDef definition = b3DefaultSphericalJointDef();
      set_bodies(definition.base);
      b3CreateSphericalJoint(world_id_, &definition);
    }
  }

  /// The factory of each part of each collider.
  std::vector<std::vector<ShapeFactory>> shape_factories_;
  b3WorldId world_id_{};
  std::vector<b3BodyId> body_ids_;
};

}  // namespace

PhysicsBackend make_box3d_backend(const test::PhysicsScene& scene, bool allow_sleep, int thread_count) {
  const auto world = std::make_shared<Box3dWorld>(scene, allow_sleep, thread_count);
  return {.step = std::bind_front(&Box3dWorld::step, world),
          .get_body_state = std::bind_front(&Box3dWorld::get_body_state, world),
          .set_velocity = std::bind_front(&Box3dWorld::set_velocity, world)};
}

}  // namespace orrery::bench
