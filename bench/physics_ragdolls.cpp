// The ragdoll scene of the physics suite.
#include "physics_workloads.hpp"
#include "support/physics_scenes.hpp"

namespace orrery::bench {
namespace {

/// One capsule of a ragdoll that faces +z in a T-pose, with its pelvis at the origin.
struct RagdollBone {
  test::CapsuleGeometry capsule;
  /// The index of the bone to which this one is joined, at `anchor`. Unused for the first bone.
  std::size_t parent_index = 0;
  glm::dvec3 anchor{0};
  std::optional<test::SceneJoint::Hinge> hinge{};

  [[nodiscard]] glm::dvec3 compute_center() const { return (capsule.start + capsule.end) / 2.0; }
};

/// Returns the 11 bones of a ragdoll. The spine, elbows and knees are hinges, and the neck, shoulders and
/// hips are ball joints.
std::vector<RagdollBone> make_ragdoll_bones() {
  using Hinge = test::SceneJoint::Hinge;
  constexpr std::size_t pelvis = 0;
  constexpr std::size_t torso = 1;
  constexpr double friction_torque = 2;
  std::vector<RagdollBone> bones{
      {{{-0.06, 0, 0}, {0.06, 0, 0}, 0.11}},
      {{{0, 0.22, 0}, {0, 0.42, 0}, 0.13},
       pelvis,
       {0, 0.1, 0},
       Hinge{{1, 0, 0}, {-0.4, 0.9}, friction_torque}},
      {{{0, 0.68, 0}, {0, 0.74, 0}, 0.1}, torso, {0, 0.57, 0}},
  };
  for (const double side : {-1.0, 1.0}) {
    const auto mirror = [side](double x, double y) { return glm::dvec3(side * x, y, 0); };
    const std::size_t upper_arm = bones.size();
    bones.push_back({{mirror(0.22, 0.46), mirror(0.42, 0.46), 0.055}, torso, mirror(0.17, 0.46)});
    bones.push_back({{mirror(0.52, 0.46), mirror(0.76, 0.46), 0.05},
                     upper_arm,
                     mirror(0.47, 0.46),
                     Hinge{{0, -side, 0}, {-0.05, 2.4}, friction_torque}});
    const std::size_t thigh = bones.size();
    bones.push_back({{mirror(0.1, -0.17), mirror(0.1, -0.43), 0.075}, pelvis, mirror(0.1, -0.08)});
    bones.push_back({{mirror(0.1, -0.56), mirror(0.1, -0.88), 0.06},
                     thigh,
                     mirror(0.1, -0.5),
                     Hinge{{1, 0, 0}, {-0.05, 2.4}, friction_torque}});
  }
  return bones;
}

/// Adds a ragdoll at `pose` to `scene`, whose first colliders are those of `bones`.
void add_ragdoll(test::PhysicsScene& scene, std::span<const RagdollBone> bones, const Transform& pose) {
  const std::size_t first_body_index = scene.bodies.size();
  for (std::size_t i = 0; i < bones.size(); ++i) {
    const RagdollBone& bone = bones[i];
    scene.bodies.push_back(
        {.collider_index = i, .position = pose(bone.compute_center()), .rotation = pose.rotation});
    if (i == 0) continue;
    test::SceneJoint joint{first_body_index + bone.parent_index, first_body_index + i, pose(bone.anchor),
                           bone.hinge};
    if (joint.hinge) joint.hinge->axis = pose.rotation * joint.hinge->axis;
    scene.joints.push_back(joint);
  }
}

}  // namespace

PhysicsWorkload make_ragdolls_workload(std::size_t ragdoll_count, std::uint64_t seed) {
  constexpr std::size_t ragdolls_per_tile = 3;
  constexpr double tile_width = 15;
  constexpr double mean_drop_height = 12;
  constexpr double vertical_spacing = 2;  // Exceeds the diameter of a ragdoll.
  test::PhysicsScene scene;
  const std::vector<RagdollBone> bones = make_ragdoll_bones();
  for (const RagdollBone& bone : bones) {
    const glm::dvec3 center = bone.compute_center();
    scene.add_collider(
        {test::CapsuleGeometry{bone.capsule.start - center, bone.capsule.end - center, bone.capsule.radius}});
  }
  const std::size_t tile = scene.add_collider({test::make_heightfield(16, tile_width, [](double x, double z) {
    constexpr double wavenumber = 4 * std::numbers::pi / tile_width;
    return 0.5 * std::sin(wavenumber * x) * std::sin(wavenumber * z);
  })});

  const std::size_t tile_count = (ragdoll_count + ragdolls_per_tile - 1) / ragdolls_per_tile;
  test::Random random(seed);
  for (std::size_t i = 0; i < ragdoll_count; ++i) {
    const glm::dvec3 tile_center =
        test::compute_lattice_position(i / ragdolls_per_tile, compute_grid_side(tile_count), tile_width);
    const std::size_t layer = i % ragdolls_per_tile;
    if (layer == 0)
      scene.bodies.push_back({.collider_index = tile, .type = BodyType::fixed, .position = tile_center});
    const double height = mean_drop_height + vertical_spacing * (static_cast<double>(layer) - 1);
    const glm::dvec3 offset{random.uniform(-1, 1), height, random.uniform(-1, 1)};
    add_ragdoll(scene, bones, {tile_center + offset, random.rotation()});
  }
  return {std::move(scene)};
}

}  // namespace orrery::bench
