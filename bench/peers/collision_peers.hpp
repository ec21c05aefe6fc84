// Adapters for the peers of the collision and cover suites. Each is defined only if its library is installed.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/geometry.hpp>

#include <functional>
#include <span>

namespace orrery::bench {

/// Returns whether a mesh at the origin intersects a copy of it at `pose`.
using IntersectionQuery = std::function<bool(const Transform& pose)>;

/// Returns the distance between a mesh at the origin and a copy of it at `pose`.
using DistanceQuery = std::function<double(const Transform& pose)>;

/// Moves a broad phase's objects to `spheres`, and returns the number of overlapping pairs.
using BroadPhaseUpdate = std::function<std::size_t(std::span<const Sphere> spheres)>;

enum class RayQuery : std::uint8_t { closest_hit, occlusion };

/// Casts `rays`. Writes infinity to `hit_t` for a miss. For a hit, writes its ray parameter, or 0 if `query`
/// is an occlusion query.
using RayCaster = std::function<void(RayQuery query, std::span<const Ray> rays, std::span<float> hit_t)>;

/// One configuration of a peer's ray casts.
struct PeerRayCaster {
  std::string name;
  bool uses_packets = false;
  RayCaster cast_rays;
};

/// Sweeps a capsule from `path.origin` by `path.direction`. Returns the fraction of that translation at the
/// first contact, or infinity for a miss.
using CapsuleSweep = std::function<float(const Ray& path)>;

/// Builds an FCL OBB tree of `mesh`, and destroys it.
void build_fcl_obb_tree(const Mesh& mesh);

/// Returns a query that uses an FCL OBB tree of `mesh`.
IntersectionQuery make_fcl_intersection_query(const Mesh& mesh);

/// Returns a query that uses an FCL OBBRSS tree of `mesh`.
DistanceQuery make_fcl_distance_query(const Mesh& mesh);

/// Returns the update function of an FCL dynamic AABB tree whose objects have the radii of `initial_spheres`.
BroadPhaseUpdate make_fcl_broad_phase(std::span<const Sphere> initial_spheres);

/// Returns single-threaded ray casters that use Embree scenes of `mesh` in robust mode: one for each build
/// quality, packet size and coherence hint. The first casts single rays.
std::vector<PeerRayCaster> make_embree_ray_casters(const Mesh& mesh);

/// Returns a sweep of a capsule along the y axis against both sides of the triangles of a Jolt mesh shape.
CapsuleSweep make_jolt_capsule_sweep(const Mesh& mesh, float half_length, float radius);

}  // namespace orrery::bench
