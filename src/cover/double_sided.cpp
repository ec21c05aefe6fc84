// A double-sided solid is a hollow solid whose wall has no thickness, so it is filled by removing the surface
// of its cavity. The triangles are grouped into shells, each of which faces one region of space: around an
// edge, two triangles are in the same shell if they are adjacent in angle and face each other (Weiler, "The
// radial edge structure", 1988). The two sides therefore need not have the same triangulation.
#include "cover/double_sided.hpp"

#include "collision/shape/topology.hpp"
#include "core/disjoint_sets.hpp"

#include <ranges>
#include <utility>

namespace orrery::detail::cover {
namespace {

/// One use of an edge by a triangle.
struct EdgeUse {
  std::uint32_t max_vertex;
  std::uint32_t triangle;
  /// The triangle's vertex that is not on the edge.
  std::uint32_t apex;
  /// Whether the triangle traverses the edge toward `max_vertex`. If so, it faces toward increasing `angle`.
  bool is_forward;
  /// The angle of the triangle around the edge, in radians. Set only at a non-manifold edge.
  float angle = 0;
};

/// Sorts `uses` by angle, and orders coincident triangles so that those with opposite orientations are back
/// to back. Returns false if all of them coincide.
bool sort_edge_uses(std::span<EdgeUse> uses) {
  constexpr auto full_angle = glm::two_pi<float>();
  std::ranges::sort(uses, {}, &EdgeUse::angle);
  // The angle from the previous triangle.
  std::vector<float> gaps{uses.front().angle + full_angle - uses.back().angle};
  for (std::size_t i = 1; i < uses.size(); ++i) gaps.push_back(uses[i].angle - uses[i - 1].angle);
  // Starting after the largest gap keeps coincident triangles consecutive.
  const auto first_index = std::ranges::max_element(gaps) - gaps.begin();
  std::ranges::rotate(uses, uses.begin() + first_index);
  std::ranges::rotate(gaps, gaps.begin() + first_index);
  // The two sides of a non-planar polygon diverge if their triangulations differ. An edge of just two
  // polygons allows for that with a tolerance that only needs to separate them.
  constexpr float min_tolerance = 0.01F;
  const float second_largest_gap = std::ranges::max(gaps | std::views::drop(1));
  const float tolerance = std::max(min_tolerance, uses.size() <= 4 ? second_largest_gap / 2 : 0);
  for (std::size_t i = 1; i < uses.size(); ++i)
    uses[i].angle = uses[i - 1].angle + (gaps[i] > tolerance ? gaps[i] : 0);
  // Of duplicates, the triangle with the lowest index is in front, so that every edge selects the same one.
  std::ranges::sort(uses, {}, [](const EdgeUse& use) {
    return std::tuple(use.angle, use.is_forward, use.is_forward ? ~use.triangle : use.triangle);
  });
  return second_largest_gap > tolerance;
}

/// Groups the triangles of a mesh into shells, and identifies those that are inner sides.
class ShellClassifier {
 public:
  explicit ShellClassifier(const CoverMesh& mesh)
      : mesh_(mesh),
        welded_(mesh.extract_triangles()),
        shells_(welded_.triangles.size()),
        boundary_changes_(welded_.triangles.size()),
        has_non_manifold_edge_(welded_.triangles.size()) {
    connect_shells();
    find_shared_vertices();
  }

  /// Returns the triangles that are not on an inner side, or nothing if there is no inner side.
  std::optional<IndexedTriangles> find_outer_triangles() {
    std::vector<std::uint32_t> order(welded_.triangles.size());
    std::ranges::iota(order, 0);
    const auto get_shell = [&](std::uint32_t triangle) { return shells_.find(triangle); };
    if (!std::ranges::is_sorted(order, {}, get_shell)) std::ranges::stable_sort(order, {}, get_shell);
    std::vector<glm::uvec3> outer_triangles;
    for (const auto shell : order | std::views::chunk_by([&](std::uint32_t a, std::uint32_t b) {
                              return get_shell(a) == get_shell(b);
                            })) {
      if (is_inner_side(shell)) continue;
      for (const std::uint32_t triangle : shell) outer_triangles.push_back(welded_.triangles[triangle]);
    }
    if (outer_triangles.size() == order.size() || outer_triangles.empty()) return std::nullopt;
    return IndexedTriangles{welded_.positions, std::move(outer_triangles)};
  }

 private:
  using Shell = std::span<const std::uint32_t>;

  [[nodiscard]] glm::dvec3 get_position(std::uint32_t vertex) const { return welded_.positions[vertex]; }
  [[nodiscard]] std::array<glm::dvec3, 3> get_vertices(std::uint32_t triangle) const {
    return welded_.get_vertices(welded_.triangles[triangle]);
  }

  /// Calls `visit(min_vertex, use)` for the edges of each triangle that has three distinct vertices.
  template <class Visit>
  void for_each_edge_use(const Visit& visit) const {
    for (std::uint32_t triangle = 0; triangle < welded_.triangles.size(); ++triangle) {
      const glm::uvec3& v = welded_.triangles[triangle];
      if (v.x == v.y || v.y == v.z || v.z == v.x) continue;
      for (const auto& [start, end, apex] : {std::array{v.x, v.y, v.z}, {v.y, v.z, v.x}, {v.z, v.x, v.y}})
        visit(std::min(start, end), EdgeUse{std::max(start, end), triangle, apex, start < end});
    }
  }

  /// Fills `shells_`, `boundary_changes_` and `has_non_manifold_edge_`.
  void connect_shells() {
    // A counting sort by `min_vertex`. Filling `uses` advances each offset to the end of its vertex's range.
    std::vector<std::uint32_t> offsets(welded_.positions.size() + 1);
    for_each_edge_use([&](std::uint32_t min_vertex, const EdgeUse&) { ++offsets[min_vertex + 1]; });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<EdgeUse> uses(offsets.back());
    for_each_edge_use(
        [&](std::uint32_t min_vertex, const EdgeUse& use) { uses[offsets[min_vertex]++] = use; });

    const auto is_same_edge = [](const EdgeUse& a, const EdgeUse& b) { return a.max_vertex == b.max_vertex; };
    for (std::uint32_t vertex = 0; vertex < welded_.positions.size(); ++vertex) {
      const std::span vertex_uses(uses.begin() + (vertex == 0 ? 0 : offsets[vertex - 1]),
                                  uses.begin() + offsets[vertex]);
      std::ranges::sort(vertex_uses, {}, &EdgeUse::max_vertex);
      for (const auto edge_uses : vertex_uses | std::views::chunk_by(is_same_edge))
        connect_edge(get_position(vertex), edge_uses);
    }
  }

  /// Fills `is_shared_vertex_`.
  void find_shared_vertices() {
    is_shared_vertex_.resize(welded_.positions.size());
    std::vector<std::uint32_t> last_shells(welded_.positions.size(), no_index);
    for (std::uint32_t triangle = 0; triangle < welded_.triangles.size(); ++triangle) {
      const std::uint32_t shell = shells_.find(triangle);
      for (int i = 0; i < 3; ++i) {
        const std::uint32_t vertex = welded_.triangles[triangle][i];
        const std::uint32_t last_shell = std::exchange(last_shells[vertex], shell);
        if (last_shell != no_index && last_shell != shell) is_shared_vertex_[vertex] = true;
      }
    }
  }

  /// Unites the triangles that face each other among the `uses` of one edge, which begins at `start`.
  void connect_edge(const glm::dvec3& start, std::span<EdgeUse> uses) {
    const glm::dvec3 edge = get_position(uses[0].max_vertex) - start;
    const auto compute_normal = [&](const EdgeUse& use) {
      return glm::cross(edge, get_position(use.apex) - start);
    };
    if (uses.size() == 2 && uses[0].is_forward != uses[1].is_forward) {
      // The two sides of a surface meet at a fold along its boundary, and must remain separate shells.
      constexpr double min_fold_cosine = 0.95;
      const glm::dvec3 a = compute_normal(uses[0]);
      const glm::dvec3 b = compute_normal(uses[1]);
      if (glm::dot(a, b) < min_fold_cosine * std::sqrt(length2(a) * length2(b))) {
        shells_.unite(uses[0].triangle, uses[1].triangle);
        return;
      }
    }
    const bool is_non_manifold = uses.size() > 2;
    int signed_use_count = 0;
    for (const EdgeUse& use : uses) signed_use_count += use.is_forward ? 1 : -1;
    if (is_non_manifold) {
      const glm::dvec3 x_axis = perpendicular(edge);
      const glm::dvec3 y_axis = glm::cross(glm::normalize(edge), x_axis);
      for (EdgeUse& use : uses) {
        const glm::dvec3 normal = compute_normal(use);
        use.angle = static_cast<float>(std::atan2(glm::dot(normal, y_axis), glm::dot(normal, x_axis)));
        has_non_manifold_edge_[use.triangle] = true;
      }
    }
    const bool can_pair = is_non_manifold && sort_edge_uses(uses);
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const EdgeUse& use = uses[i];
      const EdgeUse& facing_use = uses[(use.is_forward ? i + 1 : i + uses.size() - 1) % uses.size()];
      if (can_pair && facing_use.is_forward != use.is_forward) {
        shells_.unite(use.triangle, facing_use.triangle);
      } else {
        const bool is_surplus = is_non_manifold && (use.is_forward ? 1 : -1) * signed_use_count > 0;
        boundary_changes_[use.triangle] += static_cast<float>((is_surplus ? -1 : 1) * glm::length(edge));
      }
    }
  }

  /// Whether the triangle through `point` with the unit `normal` has a reverse side within `offset`: the
  /// signed crossing count is the same from behind `point` as from in front of it.
  [[nodiscard]] bool has_reverse_side(const glm::dvec3& point, const glm::dvec3& normal,
                                      double offset) const {
    const glm::dvec3 direction = normal / max_abs(normal);
    return count_signed_crossings(mesh_.data().bvh, {point - offset * normal, direction}) ==
           count_signed_crossings(mesh_.data().bvh, {point + offset * normal, direction});
  }

  /// Properties of a shell that are estimated from some of its triangles.
  struct ShellProbe {
    /// Whether at least a tenth of the area has a reverse side. The threshold is low because a face that is
    /// in contact with another solid appears to have none.
    bool is_double_sided;
    /// A point in front of each triangle that was sampled.
    std::vector<glm::dvec3> front_points;
  };

  /// Samples `shell` at distances of at most `max_offset` from its triangles.
  [[nodiscard]] ShellProbe probe_shell(Shell shell, double max_offset) const {
    constexpr std::size_t max_sample_count = 32;
    ShellProbe probe{};
    double total_area = 0;
    double double_sided_area = 0;
    for (const std::uint32_t triangle : shell | std::views::stride(1 + shell.size() / max_sample_count)) {
      const auto [a, b, c] = get_vertices(triangle);
      const double area = glm::length(glm::cross(b - a, c - a)) / 2;
      if (area == 0) continue;
      const glm::dvec3 normal = glm::cross(b - a, c - a) / (2 * area);
      // Unlike the centroid, this point is unlikely to be on an edge of the reverse side.
      const glm::dvec3 point = a + 0.3127 * (b - a) + 0.3719 * (c - a);
      const double near_offset = std::min<double>(16 * float_error_bound, max_offset);
      // Where the two sides share edges, they may be different triangulations of a non-planar polygon.
      const double far_offset =
          has_non_manifold_edge_[triangle] ? std::min(std::sqrt(area) / 4, max_offset) : near_offset;
      total_area += area;
      if (has_reverse_side(point, normal, near_offset) || has_reverse_side(point, normal, far_offset))
        double_sided_area += area;
      probe.front_points.push_back(point + far_offset * normal);
    }
    probe.is_double_sided = double_sided_area > total_area / 10;
    return probe;
  }

  /// Whether `shell` bounds a solid by the criterion of `Interior::closed_parts`, which allows small holes.
  [[nodiscard]] bool is_nearly_closed(Shell shell) const {
    IndexedTriangles copy;
    for (const std::uint32_t triangle : shell) {
      copy.triangles.push_back(glm::uvec3(copy.positions.size()) + glm::uvec3(0, 1, 2));
      for (const glm::dvec3& vertex : get_vertices(triangle)) copy.positions.emplace_back(vertex);
    }
    const Topology topology = analyze_topology(copy.positions, copy.triangles, Interior::closed_parts);
    return 2 * std::ranges::count(topology.is_solid, true) > std::ssize(shell);
  }

  [[nodiscard]] bool is_inner_side(Shell shell) const {
    const glm::dvec3 origin = get_vertices(shell[0])[0];
    double boundary_change = 0;
    double volume = 0;
    double area = 0;
    bool has_shared_vertex = false;
    for (const std::uint32_t triangle : shell) {
      for (int i = 0; i < 3; ++i) has_shared_vertex |= is_shared_vertex_[welded_.triangles[triangle][i]];
      const auto [a, b, c] = get_vertices(triangle);
      const glm::dvec3 vector_area = glm::cross(b - a, c - a) / 2.0;
      boundary_change += boundary_changes_[triangle];
      volume += glm::dot(a - origin, vector_area) / 3;
      area += glm::length(vector_area);
    }
    // A double-sided face of an otherwise single-sided solid acts as a hole, until one side is removed.
    if (boundary_change < 0) return probe_shell(shell, infinity<double>).is_double_sided;
    // An inner side faces inward, and has vertices in common with its outer side.
    if (volume >= 0 || !has_shared_vertex) return false;
    // The offset is limited to a fraction of the thickness of the region that the shell encloses.
    const ShellProbe probe = probe_shell(shell, -volume / area / 2);
    // A region that is already inside, such as one of several adjacent inverted solids, must keep its shell.
    const auto is_outside = [&](const glm::dvec3& point) { return !mesh_.contains(point); };
    return probe.is_double_sided && is_nearly_closed(shell) &&
           std::ranges::any_of(probe.front_points, is_outside);
  }

  const CoverMesh& mesh_;
  IndexedTriangles welded_;
  /// Sets of triangle indices.
  DisjointSets shells_;
  /// For each triangle, its term of the change in the length of the mesh's boundary if its shell is removed.
  std::vector<float> boundary_changes_;
  std::vector<bool> has_non_manifold_edge_;
  /// For each vertex, whether it belongs to several shells.
  std::vector<bool> is_shared_vertex_;
};

}  // namespace

std::optional<IndexedTriangles> remove_inner_sides(const CoverMesh& mesh) {
  return ShellClassifier(mesh).find_outer_triangles();
}

}  // namespace orrery::detail::cover
