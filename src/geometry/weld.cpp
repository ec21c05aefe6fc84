#include "geometry/weld.hpp"

#include "core/assert.hpp"
#include "core/huge_pages.hpp"
#include "core/index.hpp"
#include "core/prefetch.hpp"
#include "geometry/numeric.hpp"

#include <numeric>

namespace orrery::detail {
namespace {

/// An xorshift-multiply integer hash.
std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 32U) * 0x9e3779b97f4a7c15U;
  return (bits ^ bits >> 29U) * 0xbf58476d1ce4e5b9U;
}

/// A linear-probing multimap from three integers to vertex indices. Keys are not stored, so the caller
/// supplies a predicate that tells a match from a collision. The high bits of each slot, which the index does
/// not use, hold a tag from the hash. That avoids most calls of the predicate, each of which is a random
/// memory access.
class VertexTable {
 public:
  /// Creates a table for at least `capacity` entries, whose indices must be below `vertex_count`.
  VertexTable(std::size_t capacity, std::size_t vertex_count)
      : slots_(make_huge_page_vector<std::uint32_t>(std::bit_ceil(2 * capacity + 2), no_index)),
        hash_shift_(64 - std::countr_zero(slots_.size())),
        index_mask_(static_cast<std::uint32_t>(std::bit_ceil(vertex_count + 1) - 1)) {}

  [[nodiscard]] std::size_t capacity() const { return slots_.size() / 2; }

  /// Returns a vertex stored under `key` for which `matches(vertex)` is true. If there is none, returns
  /// `new_vertex`, and inserts it unless it is `no_index`.
  template <class Predicate>
  std::uint32_t find(const glm::uvec3& key, const Predicate& matches, std::uint32_t new_vertex = no_index) {
    const std::uint64_t hash = hash_key(key);
    const std::uint32_t tag = static_cast<std::uint32_t>(hash) & ~index_mask_;
    std::size_t i = hash >> hash_shift_;
    for (; slots_[i] != no_index; i = (i + 1) & (slots_.size() - 1)) {
      // The XOR clears the high bits only if the tags are equal.
      if (const std::uint32_t vertex = slots_[i] ^ tag; vertex <= index_mask_ && matches(vertex))
        return vertex;
    }
    ORRERY_ASSERT(new_vertex == no_index || new_vertex < index_mask_);
    // The slot stays empty if new_vertex is no_index, which has every bit set.
    slots_[i] = new_vertex | tag;
    return new_vertex;
  }

  void insert(const glm::uvec3& key, std::uint32_t vertex) {
    find(key, [](std::uint32_t) { return false; }, vertex);
  }

  /// A large table does not fit in the cache, so callers prefetch each slot this many keys before they look
  /// it up.
  static constexpr std::size_t prefetch_distance = 16;
  void prefetch(const glm::uvec3& key) const { detail::prefetch(&slots_[hash_key(key) >> hash_shift_]); }

 private:
  static std::uint64_t hash_key(const glm::uvec3& key) {
    return mix_bits(mix_bits(key.x | std::uint64_t{key.y} << 32U) + key.z);
  }

  std::vector<std::uint32_t> slots_;
  int hash_shift_;
  std::uint32_t index_mask_;
};

/// Replaces each vertex index i in `triangles` with `remap[i]`.
void remap_indices(std::span<glm::uvec3> triangles, const std::vector<std::uint32_t>& remap) {
  for (glm::uvec3& triangle : triangles) {
    triangle = {remap[triangle.x], remap[triangle.y], remap[triangle.z]};
  }
}

/// Returns the distinct `positions` in order of first occurrence, and rewrites `triangles` to index them.
std::vector<glm::vec3> merge_equal_positions(const PointView& positions, std::span<glm::uvec3> triangles,
                                             const std::function<void(double)>& report_progress) {
  constexpr std::size_t vertices_per_report = 65'536;
  // Adding zero turns -0 into 0.
  const auto make_key = [](const glm::vec3& position) { return std::bit_cast<glm::uvec3>(position + 0.0F); };
  std::vector<glm::vec3> unique_positions;
  std::vector remap = make_huge_page_vector<std::uint32_t>(positions.size());
  // A closed mesh has half as many vertices as triangles.
  VertexTable table(std::min(positions.size(), triangles.size() * 5 / 8), positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if ((i + 1) % vertices_per_report == 0 && report_progress) [[unlikely]]
      report_progress(static_cast<double>(i) / static_cast<double>(positions.size()));
    if (unique_positions.size() == table.capacity()) {
      table = VertexTable(std::min(3 * unique_positions.size(), positions.size()), positions.size());
      for (std::uint32_t vertex = 0; vertex < unique_positions.size(); ++vertex)
        table.insert(make_key(unique_positions[vertex]), vertex);
    }
    table.prefetch(make_key(positions[std::min(i + VertexTable::prefetch_distance, positions.size() - 1)]));
    const glm::vec3 position = positions[i];
    const auto new_vertex = static_cast<std::uint32_t>(unique_positions.size());
    remap[i] = table.find(
        make_key(position), [&](std::uint32_t vertex) { return unique_positions[vertex] == position; },
        new_vertex);
    if (remap[i] == new_vertex) push_back_huge_pages(unique_positions, position);
  }
  remap_indices(triangles, remap);
  return unique_positions;
}

/// Merges each boundary vertex into an earlier one that is within the tolerance, using a spatial hash.
void merge_nearby_boundary_vertices(WeldedVertices& mesh, std::span<glm::uvec3> triangles) {
  std::vector<glm::vec3>& positions = mesh.positions;
  const std::vector<std::uint32_t> boundary_vertices = find_boundary_vertices(positions.size(), triangles);
  if (boundary_vertices.empty()) return;

  glm::dvec3 box_min(infinity<double>);
  glm::dvec3 box_max(-infinity<double>);
  for (const glm::dvec3 position : positions) {
    box_min = glm::min(box_min, position);
    box_max = glm::max(box_max, position);
  }
  const double tolerance = 0x1p-20 * max_component(box_max - box_min);
  // A cell is 8 tolerances wide. Larger cells would need fewer probes, but would contain many vertices each
  // if one outlier dominates the bounding box.
  const auto get_cell = [&](const glm::dvec3& point) {
    return glm::uvec3((point - box_min) / (8 * tolerance) + 1.0);
  };

  std::vector<std::uint32_t> remap(positions.size());
  std::ranges::iota(remap, 0);
  VertexTable table(boundary_vertices.size(), positions.size());
  for (std::size_t i = 0; i < boundary_vertices.size(); ++i) {
    table.prefetch(get_cell(positions[boundary_vertices[std::min(i + VertexTable::prefetch_distance,
                                                                 boundary_vertices.size() - 1)]]));
    const std::uint32_t vertex = boundary_vertices[i];
    const glm::dvec3 point = positions[vertex];
    const auto distance_to = [&](std::uint32_t other) {
      return glm::distance(glm::dvec3(positions[other]), point);
    };
    // The tolerance box around the point overlaps at most two cells on each axis.
    const glm::uvec3 first_cell = get_cell(point - tolerance);
    const glm::uvec3 max_cell_offset = get_cell(point + tolerance) - first_cell;
    std::uint32_t match = no_index;
    for (unsigned neighbor = 0; neighbor < 8 && match == no_index; ++neighbor) {
      const glm::uvec3 cell_offset(neighbor & 1U, neighbor >> 1U & 1U, neighbor >> 2U);
      if (glm::any(glm::greaterThan(cell_offset, max_cell_offset))) continue;
      match = table.find(first_cell + cell_offset,
                         [&](std::uint32_t other) { return distance_to(other) <= tolerance; });
    }
    if (match == no_index) {
      table.insert(get_cell(point), vertex);
    } else {
      remap[vertex] = match;
      mesh.max_displacement = std::max(mesh.max_displacement, round_up<float>(distance_to(match)));
    }
  }

  // Compact the vertices in place. A vertex merges only into an earlier one, whose new index is already
  // known.
  std::uint32_t retained_count = 0;
  for (std::uint32_t vertex = 0; vertex < remap.size(); ++vertex) {
    if (remap[vertex] == vertex) positions[retained_count] = positions[vertex];
    remap[vertex] = remap[vertex] == vertex ? retained_count++ : remap[remap[vertex]];
  }
  positions.resize(retained_count);
  remap_indices(triangles, remap);
}

}  // namespace

std::vector<std::uint32_t> assign_key_ids(std::span<const glm::uvec3> keys) {
  std::vector ids = make_huge_page_vector<std::uint32_t>(keys.size());
  VertexTable table(keys.size(), keys.size());
  std::uint32_t id_count = 0;
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    table.prefetch(keys[std::min(i + VertexTable::prefetch_distance, keys.size() - 1)]);
    const std::uint32_t first =
        table.find(keys[i], [&](std::uint32_t other) { return keys[other] == keys[i]; }, i);
    ids[i] = first == i ? id_count++ : ids[first];
  }
  return ids;
}

// At an interior vertex, each neighbour has as many incoming as outgoing edges, so the neighbours' signed
// hashes sum to 0.
std::vector<std::uint32_t> find_boundary_vertices(std::size_t vertex_count,
                                                  std::span<const glm::uvec3> triangles) {
  std::vector<std::uint64_t> hash_sums(vertex_count);
  for (const glm::uvec3& triangle : triangles) {
    const glm::vec<3, std::uint64_t> vertex_hashes(mix_bits(triangle.x), mix_bits(triangle.y),
                                                   mix_bits(triangle.z));
    for (int i = 0; i < 3; ++i)
      hash_sums[triangle[i]] += vertex_hashes[(i + 1) % 3] - vertex_hashes[(i + 2) % 3];
  }
  std::vector<std::uint32_t> boundary_vertices;
  for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) {
    if (hash_sums[vertex] != 0) boundary_vertices.push_back(vertex);
  }
  return boundary_vertices;
}

WeldedVertices weld_vertices(const PointView& positions, std::span<glm::uvec3> triangles,
                             const std::function<void(double)>& report_progress) {
  WeldedVertices mesh{merge_equal_positions(positions, triangles, report_progress)};
  merge_nearby_boundary_vertices(mesh, triangles);
  return mesh;
}

}  // namespace orrery::detail
