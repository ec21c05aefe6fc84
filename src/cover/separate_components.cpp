// Minimises the sphere count of a mesh with several components. A search over the whole mesh must place a
// sphere well in every component at once, so it needs more spheres than a search for each component.
//
// A cluster is a set of components whose bounding volumes overlap, so it includes their cavities. Clusters
// have disjoint interiors, and can be covered separately. A group is a set of clusters that are within twice
// the overshoot of each other. No sphere can span two groups, so covering them separately loses nothing.
#include "cover/separate_components.hpp"

#include <orrery/bounds/enclosing_sphere.hpp>

#include "bounds/round_outward.hpp"
#include "core/disjoint_sets.hpp"
#include "core/format.hpp"
#include "cover/count_search.hpp"
#include "cover/overshoot.hpp"

#include <tbb/parallel_for.h>

#include <atomic>
#include <ranges>

namespace orrery::detail::cover {
namespace {

/// Grouping takes quadratic time at worst, so a mesh with more components than this is covered as a whole.
constexpr std::size_t max_separated_components = 4 * max_cover_spheres;

/// A set of triangles that is connected through shared vertices.
struct MeshComponent {
  /// Three for each triangle.
  std::vector<glm::vec3> vertices;
  Aabb box;
  Sphere sphere;
};

using ComponentList = std::vector<const MeshComponent*>;

/// Returns the components of `mesh`, or none if there are more than `max_separated_components`.
std::vector<MeshComponent> find_components(const CoverMesh& mesh) {
  const auto [positions, triangles] = mesh.extract_triangles();
  DisjointSets vertex_sets(positions.size());
  for (const glm::uvec3& triangle : triangles) {
    vertex_sets.unite(triangle.x, triangle.y);
    vertex_sets.unite(triangle.x, triangle.z);
  }
  std::vector<MeshComponent> components;
  std::vector<std::uint32_t> component_indices(positions.size(), no_index);
  for (const glm::uvec3& triangle : triangles) {
    std::uint32_t& index = component_indices[vertex_sets.find(triangle.x)];
    if (index == no_index) {
      if (components.size() == max_separated_components) return {};
      index = components.size();
      components.emplace_back();
    }
    for (int i = 0; i < 3; ++i) {
      components[index].vertices.push_back(positions[triangle[i]]);
      components[index].box.merge({positions[triangle[i]], positions[triangle[i]]});
    }
  }
  for (MeshComponent& component : components) component.sphere = enclosing_sphere(component.vertices);
  return components;
}

/// Returns a lower bound on the distance between the convex hulls of `a` and `b`.
float bound_separation(const MeshComponent& a, const MeshComponent& b) {
  const glm::vec3 box_gaps = glm::max(a.box.min() - b.box.max(), b.box.min() - a.box.max());
  return std::max(glm::length(glm::max(box_gaps, 0.0F)),
                  glm::distance(a.sphere.center, b.sphere.center) - a.sphere.radius - b.sphere.radius);
}

/// Partitions `components` into sets that are more than `min_separation` apart, by sweep and prune along x.
std::vector<ComponentList> partition_components(ComponentList components, double min_separation) {
  std::ranges::stable_sort(components, {}, [](const MeshComponent* c) { return c->box.min().x; });
  DisjointSets sets(components.size());
  for (std::uint32_t i = 0; i < components.size(); ++i) {
    const double max_x = components[i]->box.max().x + min_separation;
    for (std::uint32_t j = i + 1; j < components.size() && components[j]->box.min().x <= max_x; ++j) {
      if (sets.find(i) != sets.find(j) && bound_separation(*components[i], *components[j]) <= min_separation)
        sets.unite(i, j);
    }
  }
  std::vector<ComponentList> lists(components.size());
  for (std::uint32_t i = 0; i < components.size(); ++i) lists[sets.find(i)].push_back(components[i]);
  std::erase_if(lists, [](const ComponentList& list) { return list.empty(); });
  return lists;
}

/// Whether a sample point is inside `mesh` and outside the bounding box of each of `clusters`, as when
/// disconnected panels enclose a volume together.
bool has_shared_interior(const CoverMesh& mesh, std::span<const ComponentList> clusters) {
  constexpr std::size_t sample_count = 1024;
  if (mesh.is_closed()) return false;
  std::vector<Aabb> boxes(clusters.size());
  for (const auto& [box, cluster] : std::views::zip(boxes, clusters)) {
    for (const MeshComponent* component : cluster) box.merge(component->box);
  }
  return std::ranges::any_of(std::views::iota(std::size_t{0}, sample_count), [&](std::size_t i) {
    const glm::vec3 point = mesh.sample_bounding_box(i);
    const auto contains_point = [&](const Aabb& box) {
      return glm::clamp(point, box.min(), box.max()) == point;
    };
    return std::ranges::none_of(boxes, contains_point) && mesh.contains(point);
  });
}

/// Returns the clusters of `components`.
std::vector<ComponentList> find_clusters(const ComponentList& components) {
  return partition_components(components, cover_error_margin);
}

/// Returns a cover with at most the given number of spheres, or nothing if none is found.
using CoverSearch = std::function<std::optional<Cover>(std::size_t max_count)>;

/// Returns the cover of one group that has fewer spheres: that of its `cluster_count` separate clusters, or
/// that of the whole group, in which spheres may span clusters. Neither may exceed `max_count`.
std::optional<Cover> select_smaller_cover(std::size_t cluster_count, std::size_t max_count,
                                          const CoverSearch& cover_clusters, const CoverSearch& cover_whole) {
  // The second search is worth its time only for many clusters that need few spheres each.
  constexpr std::size_t min_cluster_count = 4;
  constexpr std::size_t max_spheres_per_cluster = 8;
  if (cluster_count < min_cluster_count) return cover_whole(max_count);
  std::optional<Cover> separate =
      cover_clusters(std::min(max_count, max_spheres_per_cluster * cluster_count));
  std::optional<Cover> whole = cover_whole(separate ? separate->spheres.size() - 1 : max_count);
  return std::move(whole ? whole : separate);
}

/// Covers sets of the components of one part separately.
class ComponentFitter {
 public:
  /// `mesh` is the mesh of `part`, and must outlive this object. `max_overshoot` is in the part's units.
  ComponentFitter(const CoverPart& part, const CoverMesh& mesh, double max_overshoot, std::uint64_t seed)
      : mesh_(mesh),
        floor_(to_normalized_plane(part.floor, mesh.to_world())),
        rounding_(part.rounding / mesh.to_world().scale + cover_error_margin),
        // An open mesh is certified again as a whole, and the two bounds differ by up to their tolerance.
        max_overshoot_((mesh.is_closed() ? 1 : 0.98) * max_overshoot / mesh.to_world().scale),
        seed_(seed) {}

  /// Returns the union of a cover of each of `lists`, in normalised coordinates, or nothing if that needs
  /// more than `max_count` spheres.
  [[nodiscard]] std::optional<Cover> cover_each(std::span<const ComponentList> lists, std::size_t max_count,
                                                double effort,
                                                const ProgressCallback& report_progress) const {
    std::vector<double> sizes;
    std::ranges::transform(lists, std::back_inserter(sizes), estimate_size);
    const double total_size = std::ranges::fold_left(sizes, 0.0, std::plus());
    std::vector<Cover> covers(lists.size());
    // A lower bound on the total, in which a list that has not been covered yet counts as 1.
    std::atomic<std::size_t> sphere_count = lists.size();
    tbb::parallel_for(std::size_t{0}, lists.size(), [&](std::size_t i) {
      if (sphere_count > max_count) return;
      const double fraction = sizes[i] / total_size;
      std::optional<Cover> cover =
          cover_list(lists[i], max_count + 1 - lists.size(), effort * std::sqrt(fraction),
                     [&](double list_fraction) { report_progress(fraction * list_fraction); });
      sphere_count += cover ? cover->spheres.size() - 1 : max_count;
      if (cover) covers[i] = std::move(*cover);
    });
    if (sphere_count > max_count) return std::nullopt;
    Cover merged;
    for (const Cover& cover : covers) {
      merged.spheres.append_range(cover.spheres);
      merged.overshoot = std::max(merged.overshoot, cover.overshoot);
      merged.below_floor = std::max(merged.below_floor, cover.below_floor);
    }
    return merged;
  }

  /// Converts a result of `cover_each` for all the components to a cover of the part.
  [[nodiscard]] Cover to_part_cover(Cover cover) const {
    // The winding number of an open component extends beyond its bounding volume, into the other clusters.
    if (!mesh_.is_closed()) cover.overshoot = certify_overshoot(mesh_, cover.spheres) + rounding_;
    const Similarity& to_world = mesh_.to_world();
    cover.overshoot *= to_world.scale;
    cover.below_floor *= to_world.scale;
    for (DSphere& sphere : cover.spheres) {
      sphere = bounds::round_outward<double>(to_world.translation, sphere.center * to_world.scale,
                                             sphere.radius * to_world.scale);
    }
    std::ranges::stable_sort(cover.spheres, std::greater(), &DSphere::radius);
    return cover;
  }

 private:
  /// Returns a positive value that is roughly proportional to the number of spheres that `list` needs.
  static double estimate_size(const ComponentList& list) {
    double size = float_error_bound * float_error_bound;
    for (const MeshComponent* component : list) size += component->sphere.radius * component->sphere.radius;
    return size;
  }

  /// Returns a cover of `list`, which is a group or a cluster, with at most `max_count` spheres.
  [[nodiscard]] std::optional<Cover> cover_list(const ComponentList& list, std::size_t max_count,
                                                double effort,
                                                const ProgressCallback& report_progress) const {
    report_progress(0);  // Lets the caller cancel.
    const std::vector<ComponentList> clusters = find_clusters(list);
    const auto cover_clusters = [&](std::size_t count) {
      return cover_each(clusters, count, effort, [&](double) { report_progress(0); });
    };
    const auto cover_whole = [&](std::size_t count) {
      std::vector<glm::vec3> vertices;
      for (const MeshComponent* component : list) vertices.append_range(component->vertices);
      PartFitter fitter({.triangles = TriangleView(vertices), .floor = floor_, .rounding = rounding_},
                        {.seed = seed_});
      return minimize_sphere_count(fitter, max_overshoot_, count, effort, report_progress);
    };
    return select_smaller_cover(clusters.size(), max_count, cover_clusters, cover_whole);
  }

  const CoverMesh& mesh_;
  // In normalised coordinates.
  std::optional<glm::dvec4> floor_;
  double rounding_;
  double max_overshoot_;
  std::uint64_t seed_;
};

/// Implements `cover_within_overshoot`, but returns nothing if too many spheres are needed.
std::optional<Cover> search_part_cover(const CoverPart& part, PartFitter& fitter, double max_overshoot,
                                       const CoverOptions& options, const ProgressCallback& report_progress) {
  const auto cover_whole = [&](std::size_t max_count) {
    return minimize_sphere_count(fitter, max_overshoot, max_count, options.effort, report_progress);
  };
  const CoverMesh& mesh = fitter.mesh();
  // Density weights are relative to the whole mesh.
  if (mesh.data().has_one_component() || options.weight_by_density) return cover_whole(max_cover_spheres);
  const std::vector<MeshComponent> components = find_components(mesh);
  ComponentList all_components;
  for (const MeshComponent& component : components) all_components.push_back(&component);
  const std::vector<ComponentList> clusters = find_clusters(all_components);
  if (clusters.size() <= 1 || has_shared_interior(mesh, clusters)) return cover_whole(max_cover_spheres);

  const ComponentFitter component_fitter(part, mesh, max_overshoot, options.seed);
  const auto cover_separately = [&](std::span<const ComponentList> lists, std::size_t max_count,
                                    const ProgressCallback& report_lists) {
    std::optional<Cover> cover = component_fitter.cover_each(lists, max_count, options.effort, report_lists);
    if (cover) cover = component_fitter.to_part_cover(std::move(*cover));
    return cover && cover->overshoot <= max_overshoot ? cover : std::nullopt;
  };
  const std::vector<ComponentList> groups =
      partition_components(all_components, 2 * max_overshoot / mesh.to_world().scale);
  if (groups.size() > 1) {
    const std::optional<Cover> cover = cover_separately(groups, max_cover_spheres, report_progress);
    // The covers of open groups can meet the goal separately, and fail it together.
    return cover || mesh.is_closed() ? cover : cover_whole(max_cover_spheres);
  }
  const auto cover_clusters = [&](std::size_t max_count) {
    return cover_separately(clusters, max_count, [&](double) { report_progress(0); });
  };
  return select_smaller_cover(clusters.size(), max_cover_spheres, cover_clusters, cover_whole);
}

}  // namespace

Cover cover_within_overshoot(const CoverPart& part, PartFitter& fitter, double max_overshoot,
                             const CoverOptions& options, const ProgressCallback& report_progress) {
  std::optional<Cover> cover = search_part_cover(part, fitter, max_overshoot, options, report_progress);
  if (!cover) {
    throw_error("an overshoot of {} needs more than the limit of {} spheres", max_overshoot,
                max_cover_spheres);
  }
  return std::move(*cover);
}

}  // namespace orrery::detail::cover
