// Jolt.h must precede Jolt's other headers.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "peers/physics_peers.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace orrery::bench {
namespace {

// Each object layer maps to the broad-phase layer of the same number.
constexpr JPH::ObjectLayer static_layer = 0;
constexpr JPH::ObjectLayer dynamic_layer = 1;
constexpr JPH::uint layer_count = 2;

// Jolt allocates these capacities in advance.
constexpr JPH::uint max_body_count = 8192;
constexpr JPH::uint max_body_pair_count = 131072;
constexpr JPH::uint max_contact_constraint_count = 65536;
constexpr std::size_t temp_allocator_bytes = std::size_t{256} << 20U;

JPH::Vec3 to_jolt(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }

/// Returns the Jolt shape of a collider. Throws unless `parts` is one sphere, box, hull or mesh.
JPH::Ref<JPH::Shape> make_jolt_shape(const std::vector<test::Geometry>& parts) {
  const test::Geometry* geometry = parts.size() == 1 ? parts.data() : nullptr;
  if (const auto* sphere = std::get_if<test::SphereGeometry>(geometry))
    return JPH::SphereShapeSettings(static_cast<float>(sphere->radius)).Create().Get();
  if (const auto* box = std::get_if<test::BoxGeometry>(geometry))
    return JPH::BoxShapeSettings(to_jolt(box->size / 2.0)).Create().Get();
  if (const auto* hull = std::get_if<test::HullGeometry>(geometry)) {
    JPH::Array<JPH::Vec3> points;
    for (const glm::vec3& point : hull->points) points.push_back(to_jolt(point));
    return JPH::ConvexHullShapeSettings(points).Create().Get();
  }
  if (const auto* mesh = std::get_if<test::MeshGeometry>(geometry)) {
    JPH::TriangleList triangles;
    for (const glm::uvec3& triangle : mesh->triangles) {
      triangles.emplace_back(to_jolt(mesh->positions[triangle.x]), to_jolt(mesh->positions[triangle.y]),
                             to_jolt(mesh->positions[triangle.z]));
    }
    return JPH::MeshShapeSettings(triangles).Create().Get();
  }
  throw std::invalid_argument("a collider for Jolt must be one sphere, box, hull or mesh");
}

/// A Jolt physics system that contains the bodies of a PhysicsScene.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): `system_` must be destroyed before its filters
class JoltWorld {
 public:
  explicit JoltWorld(const test::PhysicsScene& scene) {
    initialize_system();
    std::vector<JPH::Ref<JPH::Shape>> shapes(scene.colliders.size());
    std::ranges::transform(scene.colliders, shapes.begin(), make_jolt_shape);
    for (const test::SceneBody& body : scene.bodies)
      body_ids_.push_back(add_body(shapes[body.collider_index], body));
    system_.OptimizeBroadPhase();
  }

  void step() {
    constexpr int collision_step_count = 1;
    const JPH::EPhysicsUpdateError error =
        system_.Update(1.0F / 60, collision_step_count, &temp_allocator_, &job_system_);
    if (error != JPH::EPhysicsUpdateError::None) {
      throw std::runtime_error("Jolt exceeded its body pair or contact capacity: EPhysicsUpdateError " +
                               std::to_string(std::to_underlying(error)));
    }
  }

  [[nodiscard]] BodyState get_body_state(std::size_t body_index) const {
    const JPH::BodyInterface& body_interface = system_.GetBodyInterface();
    const JPH::BodyID body_id = body_ids_[body_index];
    const JPH::RVec3 position = body_interface.GetPosition(body_id);
    const JPH::Quat rotation = body_interface.GetRotation(body_id);
    return {.pose = {{position.GetX(), position.GetY(), position.GetZ()},
                     {rotation.GetW(), rotation.GetX(), rotation.GetY(), rotation.GetZ()}},
            .speed = body_interface.GetLinearVelocity(body_id).Length()};
  }

  /// Adds a character like Orrery's default one, with its lowest point at `position`.
  void add_character(const glm::dvec3& position) {
    const CharacterOptions options;
    const auto radius = static_cast<float>(options.radius);
    const auto half_height = static_cast<float>(options.height / 2);
    JPH::CharacterVirtualSettings settings;
    settings.mShape = JPH::CapsuleShapeSettings(half_height - radius, radius).Create().Get();
    settings.mShapeOffset = {0, half_height, 0};
    settings.mMaxSlopeAngle = static_cast<float>(options.max_slope_angle);
    settings.mSupportingVolume = {JPH::Vec3::sAxisY(), -radius};
    characters_.emplace_back(
        new JPH::CharacterVirtual(&settings, to_jolt(position), JPH::Quat::sIdentity(), &system_));
  }

  void update_characters(std::span<const glm::vec3> walk_velocities) {
    constexpr float duration = 1.0F / 60;
    const CharacterOptions options;
    JPH::CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mStickToFloorStepDown = {
        0, static_cast<float>(-options.snap_distance.value_or(options.max_step_height + options.radius / 6)),
        0};
    settings.mWalkStairsStepUp = {0, static_cast<float>(options.max_step_height), 0};
    for (std::size_t i = 0; i < characters_.size(); ++i) {
      JPH::CharacterVirtual& character = *characters_[i];
      const bool is_grounded = character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
      const JPH::Vec3 fall_velocity(0, is_grounded ? 0 : character.GetLinearVelocity().GetY(), 0);
      character.SetLinearVelocity(to_jolt(walk_velocities[i]) + fall_velocity +
                                  duration * system_.GetGravity());
      character.ExtendedUpdate(duration, system_.GetGravity(), settings, {}, {}, {}, {}, temp_allocator_);
    }
    step();
  }

  [[nodiscard]] glm::dvec3 get_character_position(std::size_t index) const {
    const JPH::RVec3 position = characters_[index]->GetPosition();
    return {position.GetX(), position.GetY(), position.GetZ()};
  }

 private:
  void initialize_system() {
    layer_pair_filter_.EnableCollision(dynamic_layer, dynamic_layer);
    layer_pair_filter_.EnableCollision(dynamic_layer, static_layer);
    for (const JPH::ObjectLayer layer : {static_layer, dynamic_layer})
      broad_phase_layers_.MapObjectToBroadPhaseLayer(layer, JPH::BroadPhaseLayer(layer));
    // This filter's constructor reads both tables, so it runs after they are filled.
    broad_phase_filter_.emplace(broad_phase_layers_, layer_count, layer_pair_filter_, layer_count);
    constexpr JPH::uint body_mutex_count = 0;  // Selects Jolt's default.
    system_.Init(max_body_count, body_mutex_count, max_body_pair_count, max_contact_constraint_count,
                 broad_phase_layers_, *broad_phase_filter_, layer_pair_filter_);
  }

  JPH::BodyID add_body(const JPH::Shape* shape, const test::SceneBody& body) {
    const glm::quat rotation = body.rotation;
    const JPH::ObjectLayer layer = body.type == BodyType::dynamic ? dynamic_layer : static_layer;
    const auto motion_type = layer == dynamic_layer ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static;
    JPH::BodyCreationSettings settings(shape, to_jolt(body.position),
                                       {rotation.x, rotation.y, rotation.z, rotation.w}, motion_type, layer);
    settings.mFriction = 0.5F;
    settings.mLinearDamping = 0;
    settings.mAngularDamping = 0;
    settings.mAllowSleeping = false;
    return system_.GetBodyInterface().CreateAndAddBody(settings, JPH::EActivation::Activate);
  }

  JPH::ObjectLayerPairFilterTable layer_pair_filter_{layer_count};
  JPH::BroadPhaseLayerInterfaceTable broad_phase_layers_{layer_count, layer_count};
  std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> broad_phase_filter_;
  JPH::TempAllocatorImpl temp_allocator_{temp_allocator_bytes};
  JPH::JobSystemSingleThreaded job_system_{JPH::cMaxPhysicsJobs};
  JPH::PhysicsSystem system_;
  std::vector<JPH::BodyID> body_ids_;
  std::vector<JPH::Ref<JPH::CharacterVirtual>> characters_;
};

std::shared_ptr<JoltWorld> make_jolt_world(const test::PhysicsScene& scene) {
  if (JPH::Factory::sInstance == nullptr) {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
  }
  return std::make_shared<JoltWorld>(scene);
}

}  // namespace

CharacterBackend make_jolt_characters(const test::MeshGeometry& level,
                                      std::span<const glm::dvec3> positions) {
  test::PhysicsScene scene;
  scene.add_static_body(level);
  const std::shared_ptr<JoltWorld> world = make_jolt_world(scene);
  for (const glm::dvec3& position : positions) world->add_character(position);
  return {.update = [world](std::span<const glm::vec3> velocities) { world->update_characters(velocities); },
          .get_position = [world](std::size_t index) { return world->get_character_position(index); }};
}

PhysicsBackend make_jolt_backend(const test::PhysicsScene& scene) {
  const std::shared_ptr<JoltWorld> world = make_jolt_world(scene);
  return {.step = [world] { world->step(); },
          .get_body_state = [world](std::size_t body_index) { return world->get_body_state(body_index); }};
}

}  // namespace orrery::bench
