// Parts can close each other's holes, so the solids are a greatest fixed point: every patch with a volume
// starts as a capped solid, and those whose holes remain exposed are removed until nothing changes.
#include "cover/solids/solids.hpp"

#include <orrery/collision/shape_queries.hpp>

#include "collision/query/traversal.hpp"
#include "cover/decomposition/sampling.hpp"
#include "cover/solids/hole_classifier.hpp"

#include <ranges>

namespace orrery::detail::cover {

using namespace collision;

namespace {

/// A patch whose volume is below this multiple of its area is flat.
constexpr double min_mean_thickness = 1e-5;
/// A hole whose area is below this fraction of its patch's is not examined. It counts as closed if the area
/// of its cap is below that too, which excludes a long crack.
constexpr double min_examined_hole_ratio = 1e-3;
/// The floor closes a hole whose area is below this fraction of its patch's. For a hemisphere it is 0.5.
constexpr double max_base_area_ratio = 0.4;
constexpr std::size_t cap_sample_count = 32;

/// What is known about the space in front of a hole.
struct HoleProbe {
  const Hole* hole = nullptr;
  /// A point in front of each sample of the cap that touches no other patch.
  std::vector<glm::dvec3> front_points{};
  /// The fraction of the cap that neither touches another patch nor is inside a solid.
  double exposed_fraction = 1;
  /// Whether another patch is in front of most of the cap, at a distance below the hole's size.
  bool is_obstructed = false;

  [[nodiscard]] bool is_closed() const { return exposed_fraction < 0.5; }
};

/// A patch that may be a solid by itself.
struct SolidCandidate {
  const Patch* patch;
  /// Whether `analyze_topology` found it to be a solid.
  bool was_solid;
  bool is_solid = true;
  std::vector<HoleProbe> probes{};
};

/// The interface of `sample_triangles` for the cap of a hole.
struct CapSurface {
  const IndexedTriangles& mesh;
  const Hole& hole;

  [[nodiscard]] std::array<glm::dvec3, 3> get_triangle(std::size_t index) const {
    return mesh.get_vertices(hole.cap[index]);
  }
};

bool has_volume(const Patch& patch) { return std::abs(patch.volume) > min_mean_thickness * patch.area; }

glm::uvec3 orient_triangle(const glm::uvec3& triangle, bool is_flipped) {
  return is_flipped ? glm::uvec3(triangle.x, triangle.z, triangle.y) : triangle;
}

class SolidClassifier {
 public:
  /// `solids` must have the result of `analyze_topology`, and outlive this object.
  explicit SolidClassifier(Solids& solids)
      : solids_(solids),
        mesh_(solids.mesh),
        is_solid_(solids.topology.is_solid),
        patches_(find_patches(mesh_, is_solid_)),
        hole_classifier_(mesh_) {
    // Panels can be replaced by capped solids only all at once, because the others would lose a neighbour.
    const auto permits_capping = [&](const Patch& patch) {
      return !is_panel(patch) || patch.area == 0 || (has_volume(patch) && !patch.adjoins_solid);
    };
    const auto is_open_panel = [&](const SolidCandidate& candidate) {
      return !candidate.is_solid && is_panel(*candidate.patch);
    };
    classify_patches(std::ranges::all_of(patches_, permits_capping));
    if (std::ranges::any_of(candidates_, is_open_panel)) classify_patches(false);
  }

  /// Writes the classification, the orientations, the caps and the parts to the Solids.
  void apply_classification(Cavities cavities) {
    std::vector<std::uint32_t>& part_indices = solids_.part_indices;
    part_indices.assign(mesh_.triangles.size(), 0);
    std::uint32_t part_count = 1;
    for (const SolidCandidate& candidate : candidates_) {
      const Patch& patch = *candidate.patch;
      if (is_inner_wall(candidate)) continue;
      for (const std::uint32_t index : patch.triangle_indices) is_solid_[index] = candidate.is_solid;
      if (!candidate.is_solid) continue;
      const bool is_flipped = patch.volume < 0 && (cavities == Cavities::filled || !candidate.was_solid);
      const std::uint32_t part =
          std::ranges::all_of(candidate.probes, &HoleProbe::is_closed) ? part_count++ : 0;
      for (const std::uint32_t index : patch.triangle_indices) {
        mesh_.triangles[index] = orient_triangle(mesh_.triangles[index], is_flipped);
        part_indices[index] = part;
      }
      for (const HoleProbe& probe : candidate.probes) {
        if (!probe.is_closed()) continue;
        for (const glm::uvec3& triangle : probe.hole->cap)
          mesh_.triangles.push_back(orient_triangle(triangle, is_flipped));
        solids_.cap_triangle_count += probe.hole->cap.size();
      }
      part_indices.resize(mesh_.triangles.size(), part);
    }
    is_solid_.resize(mesh_.triangles.size(), true);
  }

 private:
  /// Whether `patch` was found to bound a solid only together with other patches.
  [[nodiscard]] bool is_panel(const Patch& patch) const {
    return is_solid_[patch.triangle_indices[0]] &&
           (patch.adjoins_solid || patch.hole_area >= max_hole_area_ratio * patch.area);
  }

  /// Fills `candidates_`. Any other patch keeps its classification.
  void classify_patches(bool includes_panels) {
    candidates_.clear();
    for (const Patch& patch : patches_) {
      if (has_volume(patch) && (includes_panels || !is_panel(patch)))
        candidates_.push_back({&patch, is_solid_[patch.triangle_indices[0]]});
    }
    probe_holes();
    if (surface_) remove_open_candidates();
  }

  /// Fills the probes of the candidates, and builds `surface_` if one needs it.
  void probe_holes() {
    for (SolidCandidate& candidate : candidates_) {
      const Patch& patch = *candidate.patch;
      for (const Hole& hole : patch.holes) {
        HoleProbe& probe = candidate.probes.emplace_back(&hole);
        if (hole.area < min_examined_hole_ratio * patch.area) {
          if (hole.cap_area < min_examined_hole_ratio * patch.area) probe.exposed_fraction = 0;
          continue;
        }
        if (!surface_) surface_ = Shape::mesh({mesh_.positions, mesh_.triangles}, Interior::hollow);
        if (hole_classifier_.is_base(hole, 1) && hole.area < max_base_area_ratio * patch.area) {
          probe.exposed_fraction = 0;
        } else {
          cast_cap_rays(*surface_, patch, probe);
        }
      }
    }
  }

  void cast_cap_rays(const Shape& surface, const Patch& patch, HoleProbe& probe) const {
    const Hole& hole = *probe.hole;
    const double contact_distance = get_contact_distance(hole);
    RandomEngine random;
    std::size_t hit_count = 0;
    for (const TriangleSample& sample :
         sample_triangles(CapSurface{mesh_, hole}, hole.cap.size(), cap_sample_count, random).samples) {
      // The ray starts behind the cap, so that it hits a face that the boundary slightly penetrates.
      const DRay ray{sample.position - contact_distance * hole.normal, hole.normal, std::sqrt(hole.area)};
      std::optional<Hit> hit = raycast(surface, {}, ray);
      if (hit && std::ranges::binary_search(patch.triangle_indices, hit->piece)) hit.reset();
      if (hit) ++hit_count;
      if (!hit || hit->t > 2 * contact_distance)
        probe.front_points.push_back(sample.position + contact_distance * hole.normal);
    }
    probe.exposed_fraction = static_cast<double>(probe.front_points.size()) / cap_sample_count;
    probe.is_obstructed = 2 * hit_count > cap_sample_count;
  }

  /// Builds `volumes_` from the solid triangles, with each candidate capped and facing outward.
  void build_volume_bvh() {
    volume_owners_.clear();
    std::vector<glm::uvec3> triangles;
    std::vector<bool> is_independent = is_solid_;
    for (const auto& [index, candidate] : std::views::enumerate(candidates_)) {
      const Patch& patch = *candidate.patch;
      for (const std::uint32_t triangle : patch.triangle_indices) {
        triangles.push_back(orient_triangle(mesh_.triangles[triangle], patch.volume < 0));
        is_independent[triangle] = false;
      }
      for (const Hole& hole : patch.holes) {
        for (const glm::uvec3& triangle : hole.cap)
          triangles.push_back(orient_triangle(triangle, patch.volume < 0));
      }
      volume_owners_.resize(triangles.size(), static_cast<std::uint32_t>(index));
    }
    for (const auto& [triangle, is_included] : std::views::zip(mesh_.triangles, is_independent)) {
      if (is_included) triangles.push_back(triangle);
    }
    volume_owners_.resize(triangles.size(), no_index);
    volumes_ = build_primitive_bvh(mesh_.positions, triangles);
  }

  /// Sets `solid_bit` in `volumes_` for all but the triangles of the removed candidates.
  void update_volume_bvh() {
    for (PrimitiveLeaf& leaf : volumes_.leaves) {
      for (std::uint32_t& id : leaf.ids) {
        if (id == no_index) continue;
        id &= ~solid_bit;
        if (volume_owners_[id] == no_index || candidates_[volume_owners_[id]].is_solid) id |= solid_bit;
      }
    }
  }

  /// Returns the number of solids that contain `point`.
  [[nodiscard]] int count_solids_at(const glm::dvec3& point) const {
    return count_signed_crossings(volumes_, make_crossing_ray(point, glm::dvec3(0)));
  }

  void remove_open_candidates() {
    // Each round opens at least one more link of a chain of patches. The limit bounds the cost.
    constexpr int max_round_count = 64;
    build_volume_bvh();
    update_volume_bvh();
    bool has_changed = true;
    for (int round = 0; round < max_round_count && has_changed; ++round) {
      has_changed = false;
      for (SolidCandidate& candidate : candidates_) {
        if (!candidate.is_solid) continue;
        const bool has_new_exposure = update_exposure(candidate);
        if (round > 0 && !has_new_exposure) continue;
        candidate.is_solid = !is_open(candidate);
        has_changed |= !candidate.is_solid;
      }
      update_volume_bvh();
    }
  }

  /// Recomputes the exposed fractions of the holes of `candidate`, and returns whether one changed.
  bool update_exposure(SolidCandidate& candidate) const {
    bool has_changed = false;
    for (HoleProbe& probe : candidate.probes) {
      if (probe.front_points.empty()) continue;
      const auto exposed_count = std::ranges::count_if(
          probe.front_points, [&](const glm::dvec3& point) { return count_solids_at(point) == 0; });
      const double exposed_fraction = static_cast<double>(exposed_count) / cap_sample_count;
      has_changed |= exposed_fraction != probe.exposed_fraction;
      probe.exposed_fraction = exposed_fraction;
    }
    return has_changed;
  }

  [[nodiscard]] bool is_open(const SolidCandidate& candidate) const {
    double exposed_area = 0;
    std::vector<const Hole*> exposed_holes;
    for (const HoleProbe& probe : candidate.probes) {
      exposed_area += probe.exposed_fraction * probe.hole->area;
      if (!probe.front_points.empty() && !probe.is_closed() && !probe.is_obstructed)
        exposed_holes.push_back(probe.hole);
    }
    return exposed_area >= max_hole_area_ratio * candidate.patch->area ||
           hole_classifier_.is_container(*candidate.patch, exposed_holes);
  }

  /// Whether `candidate` is the inner wall of a container whose outer wall is another, solid patch. It must
  /// then keep cancelling the winding number of that.
  [[nodiscard]] bool is_inner_wall(const SolidCandidate& candidate) const {
    if (!candidate.was_solid || candidate.patch->volume > 0) return false;
    return std::ranges::any_of(candidate.probes, [&](const HoleProbe& probe) {
      if (probe.is_closed() || probe.front_points.empty()) return false;
      const glm::dvec3 behind_cap =
          probe.front_points[0] - 2 * get_contact_distance(*probe.hole) * probe.hole->normal;
      return count_solids_at(behind_cap) > (candidate.is_solid ? 1 : 0);
    });
  }

  Solids& solids_;
  IndexedTriangles& mesh_;
  std::vector<bool>& is_solid_;
  std::vector<Patch> patches_;
  HoleClassifier hole_classifier_;
  std::vector<SolidCandidate> candidates_;
  /// The mesh, for ray casts. Set only if a hole is examined.
  std::optional<Shape> surface_;
  /// The surfaces of the solids, for containment tests.
  PrimitiveBvh volumes_;
  /// For each triangle of `volumes_`, the index of its candidate, or `no_index`.
  std::vector<std::uint32_t> volume_owners_;
};

/// Flips every triangle of `solids` if most of its volume faces inward.
void orient_outward(Solids& solids) {
  double volume = 0;
  for (const auto& [triangle, is_solid] : std::views::zip(solids.mesh.triangles, solids.topology.is_solid)) {
    const auto [a, b, c] = solids.mesh.get_vertices(triangle);
    if (is_solid) volume += glm::dot(a, glm::cross(b, c));
  }
  for (glm::uvec3& triangle : solids.mesh.triangles) triangle = orient_triangle(triangle, volume < 0);
}

}  // namespace

Solids find_solids(IndexedTriangles mesh, Interior interior, Cavities cavities) {
  Topology topology = analyze_topology(mesh.positions, mesh.triangles, interior);
  Solids solids{.mesh = std::move(mesh), .topology = std::move(topology), .part_indices = {}};
  if (interior != Interior::closed_parts) return solids;
  orient_outward(solids);
  SolidClassifier(solids).apply_classification(cavities);

  std::vector<glm::uvec3> solid_triangles;
  for (const auto& [triangle, is_solid] : std::views::zip(solids.mesh.triangles, solids.topology.is_solid)) {
    if (is_solid) solid_triangles.push_back(triangle);
  }
  solids.topology.boundary_edges =
      analyze_topology(solids.mesh.positions, solid_triangles, Interior::winding).boundary_edges;
  return solids;
}

}  // namespace orrery::detail::cover
