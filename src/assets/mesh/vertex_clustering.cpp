// Vertex clustering on a uniform grid, after Rossignac and Borrel, "Multi-resolution 3D approximations for
// rendering complex scenes", 1993. Here a cluster is a connected set of vertices in one cell, so separate
// surfaces never merge, and a vertex joins it only where the surface is flat to within a tolerance.
#include "assets/mesh/vertex_clustering.hpp"

#include "assets/mesh/attributes.hpp"
#include "core/disjoint_sets.hpp"
#include "core/huge_pages.hpp"
#include "core/index.hpp"

#include <tbb/parallel_for.h>

#include <numeric>

namespace orrery::detail::assets {
namespace {

class VertexClusterer {
 public:
  explicit VertexClusterer(const Mesh& mesh)
      : mesh_(mesh), normals_(make_huge_page_vector<glm::vec3>(mesh.positions.size(), glm::vec3(0))) {
    glm::vec3 bounds_max = origin_ = mesh.positions[0];
    for (const glm::vec3& position : mesh.positions) {
      origin_ = glm::min(origin_, position);
      bounds_max = glm::max(bounds_max, position);
    }
    extent_ = max_component(glm::dvec3(bounds_max) - glm::dvec3(origin_));
    if (extent_ == 0) return;

    // In a closed and consistently wound fan, each neighbour is once the next vertex and once the previous
    // one, so the sum of their signed hashes is 0. Borders and attribute seams leave a fan open.
    auto fan_checksums = make_huge_page_vector<std::uint32_t>(mesh.positions.size());
    const double normal_scale = 1 / (extent_ * extent_);  // Keeps the sums within the range of a float.
    double double_area = 0;
    for (const glm::uvec3& triangle : mesh.triangles) {
      const glm::dvec3 normal = compute_face_normal(triangle);
      double_area += glm::length(normal);
      const glm::uvec3 hashes = triangle * triangle * 0x9e3779b1U + triangle;
      for (int k = 0; k < 3; ++k) {
        normals_[triangle[k]] += glm::vec3(normal * normal_scale);
        fan_checksums[triangle[k]] += hashes[(k + 1) % 3] - hashes[(k + 2) % 3];
      }
    }
    for (std::size_t v = 0; v < normals_.size(); ++v)
      normals_[v] = fan_checksums[v] == 0 ? normalize_or_zero(normals_[v]) : glm::dvec3(0);
    vertex_spacing_ = std::sqrt(double_area / static_cast<double>(mesh.triangles.size()));
  }

  /// The side of a square with the mean area of two triangles.
  [[nodiscard]] double vertex_spacing() const { return vertex_spacing_; }

  /// Returns the LOD for cells with the side `cell_size`, which must be positive.
  [[nodiscard]] Level simplify(double cell_size) const {
    Level level;
    const std::vector<std::uint32_t> targets = choose_targets(cell_size, level.error);
    auto level_indices = make_huge_page_vector<std::uint32_t>(targets.size(), no_index);
    for (const glm::uvec3& original : mesh_.triangles) {
      glm::uvec3 triangle(targets[original.x], targets[original.y], targets[original.z]);
      if (triangle.x == triangle.y || triangle.y == triangle.z || triangle.z == triangle.x) continue;
      // Other triangles cover one that has folded over, and its back face would show through them.
      const glm::dvec3 normal = compute_face_normal(triangle);
      const glm::dvec3 original_normal = compute_face_normal(original);
      if (const double dot = glm::dot(normal, original_normal);
          dot < 0 && 4 * dot * dot > length2(normal) * length2(original_normal))
        continue;
      for (int k = 0; k < 3; ++k) {
        std::uint32_t& index = level_indices[triangle[k]];
        if (index == no_index) {
          index = static_cast<std::uint32_t>(level.sources.size());
          level.sources.push_back(triangle[k]);
          level.positions.push_back(mesh_.positions[triangle[k]]);
        }
        triangle[k] = index;
      }
      level.triangles.push_back(triangle);
    }
    return level;
  }

 private:
  [[nodiscard]] glm::dvec3 compute_face_normal(const glm::uvec3& triangle) const {
    const glm::dvec3 first = mesh_.positions[triangle.x];
    return glm::cross(glm::dvec3(mesh_.positions[triangle.y]) - first,
                      glm::dvec3(mesh_.positions[triangle.z]) - first);
  }

  [[nodiscard]] bool is_locked(std::uint32_t vertex) const { return normals_[vertex] == glm::vec3(0); }

  /// Returns the vertex that replaces each vertex. Sets `error` to the largest distance of a vertex from its
  /// replacement's tangent plane, or of the replacement from the vertex's.
  std::vector<std::uint32_t> choose_targets(double cell_size, float& error) const {
    constexpr unsigned coordinate_bits = 21;
    constexpr float min_normal_cosine = 0.7F;  // Keeps a tube that is thinner than the tolerance.
    const double tolerance = cell_size / 12;
    const double cells_per_unit = std::min(1 / cell_size, (1U << (coordinate_bits - 1)) / extent_);
    const auto vertex_count = static_cast<std::uint32_t>(normals_.size());

    auto cells = make_huge_page_vector<std::uint64_t>(vertex_count);
    auto center_distances = make_huge_page_vector<float>(vertex_count);
    for (std::uint32_t v = 0; v < vertex_count; ++v) {
      const glm::dvec3 point = (glm::dvec3(mesh_.positions[v]) - glm::dvec3(origin_)) * cells_per_unit;
      const glm::ivec3 cell(point);
      const glm::u64vec3 bits(cell);
      // A locked vertex has a cell of its own.
      cells[v] =
          is_locked(v) ? ~std::uint64_t{v} : (bits.x << coordinate_bits | bits.y) << coordinate_bits | bits.z;
      center_distances[v] = static_cast<float>(length2(point - glm::dvec3(cell) - 0.5));
    }
    // In a closed fan each edge occurs in both directions, so one direction is enough.
    DisjointSets clusters(vertex_count);
    for (const glm::uvec3& triangle : mesh_.triangles) {
      for (int k = 0; k < 3; ++k) {
        const std::uint32_t start = triangle[k];
        const std::uint32_t end = triangle[(k + 1) % 3];
        if (start < end && cells[start] == cells[end]) clusters.unite(start, end);
      }
    }

    // Each cluster's vertex nearest to the centre of the cell is stored at its root, its smallest vertex.
    auto targets = make_huge_page_vector<std::uint32_t>(vertex_count);
    for (std::uint32_t v = 0; v < vertex_count; ++v) {
      const std::uint32_t root = clusters.find(v);
      if (root == v || center_distances[v] < center_distances[targets[root]]) targets[root] = v;
    }
    // In decreasing order, a root's element is overwritten last.
    for (std::uint32_t v = vertex_count; v-- > 0;) {
      const std::uint32_t target = targets[clusters.find(v)];
      const glm::vec3 offset = mesh_.positions[target] - mesh_.positions[v];
      const float deviation =
          std::max(std::abs(glm::dot(offset, normals_[v])), std::abs(glm::dot(offset, normals_[target])));
      const bool is_flat =
          deviation <= tolerance && glm::dot(normals_[v], normals_[target]) >= min_normal_cosine;
      targets[v] = is_flat ? target : v;
      if (is_flat) error = std::max(error, deviation);
    }
    return targets;
  }

  const Mesh& mesh_;
  /// The area-weighted unit normal of each vertex, or zero if the vertex must not move.
  std::vector<glm::vec3> normals_;
  glm::vec3 origin_{};
  double extent_ = 0;
  double vertex_spacing_ = 0;
};

}  // namespace

void sort_incoherent_triangles(Mesh& mesh) {
  constexpr std::int64_t max_coherent_distance = 16'384;  // In vertices. About as many fit in an L2 cache.
  const auto get_key = [](const glm::uvec3& triangle) {
    return std::min({triangle.x, triangle.y, triangle.z});
  };
  std::size_t jump_count = 0;
  std::int64_t previous_key = 0;
  for (const glm::uvec3& triangle : mesh.triangles) {
    const std::int64_t key = get_key(triangle);
    if (std::abs(key - std::exchange(previous_key, key)) > max_coherent_distance) ++jump_count;
  }
  if (jump_count <= mesh.triangles.size() / 4) return;

  // A counting sort.
  auto starts = make_huge_page_vector<std::uint32_t>(mesh.positions.size());
  for (const glm::uvec3& triangle : mesh.triangles) ++starts[get_key(triangle)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  auto sorted = make_huge_page_vector<glm::uvec3>(mesh.triangles.size());
  for (const glm::uvec3& triangle : mesh.triangles) sorted[starts[get_key(triangle)]++] = triangle;
  mesh.triangles = std::move(sorted);
}

std::vector<Level> cluster_vertices(const Mesh& mesh) {
  constexpr std::array cell_sizes{2.5, 4.0, 7.0};  // In units of the vertex spacing.
  const VertexClusterer clusterer(mesh);
  if (clusterer.vertex_spacing() == 0) return {};
  std::array<Level, cell_sizes.size()> candidates;
  tbb::parallel_for(std::size_t{0}, cell_sizes.size(), [&](std::size_t i) {
    candidates[i] = clusterer.simplify(cell_sizes[i] * clusterer.vertex_spacing());
  });
  std::vector<Level> levels;
  for (Level& level : candidates) {
    const std::size_t finer_count = levels.empty() ? mesh.triangles.size() : levels.back().triangles.size();
    if (!level.triangles.empty() && 3 * level.triangles.size() <= 2 * finer_count)
      levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace orrery::detail::assets
