// Jolt.h must precede Jolt's other headers.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/RegisterTypes.h>

#include "peers/collision_peers.hpp"

#include <cmath>

namespace orrery::bench {

CapsuleSweep make_jolt_capsule_sweep(const Mesh& mesh, float half_length, float radius) {
  if (JPH::Factory::sInstance == nullptr) {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
  }
  const auto to_jolt = [](const glm::vec3& vector) { return JPH::Vec3(vector.x, vector.y, vector.z); };
  JPH::TriangleList triangles;
  for (const glm::uvec3& triangle : mesh.triangles) {
    triangles.emplace_back(to_jolt(mesh.positions[triangle.x]), to_jolt(mesh.positions[triangle.y]),
                           to_jolt(mesh.positions[triangle.z]));
  }
  JPH::MeshShapeSettings mesh_settings(triangles);
  mesh_settings.mBuildQuality = JPH::MeshShapeSettings::EBuildQuality::FavorRuntimePerformance;
  const JPH::Ref<JPH::Shape> target = mesh_settings.Create().Get();
  const JPH::Ref<JPH::Shape> capsule = JPH::CapsuleShapeSettings(half_length, radius).Create().Get();

  return [=](const Ray& path) {
    JPH::ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = JPH::EBackFaceMode::CollideWithBackFaces;
    // The capsule is cast as a segment with a radius, which is exact and converges faster.
    settings.mUseShrunkenShapeAndConvexRadius = true;
    settings.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
    const JPH::ShapeCast cast(capsule, JPH::Vec3::sOne(), JPH::Mat44::sTranslation(to_jolt(path.origin)),
                              to_jolt(path.direction));
    JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> collector;
    JPH::CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, target, JPH::Vec3::sOne(), {},
                                                        JPH::Mat44::sIdentity(), {}, {}, collector);
    return collector.HadHit() ? collector.mHit.mFraction : INFINITY;
  };
}

}  // namespace orrery::bench
