#pragma once

#include "core/assert.hpp"
#include "core/index.hpp"

#include <glm/vec3.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace orrery::detail::assets {

/// Compacts the vertices that one submesh uses from a shared array. One instance is reused for every submesh,
/// so that each costs time proportional to its own size.
class VertexSubset {
 public:
  /// Starts an empty subset of an array of `shared_count` vertices.
  void start(std::size_t shared_count) {
    for (const std::uint32_t vertex : vertices_) remap_[vertex] = no_index;
    vertices_.clear();
    if (remap_.size() < shared_count) remap_.resize(shared_count, no_index);
  }

  void add(std::uint32_t vertex) {
    ORRERY_ASSERT(vertex < remap_.size());
    if (remap_[vertex] == no_index) vertices_.push_back(vertex);
    remap_[vertex] = 0;
  }

  /// Returns the added vertices in increasing order, and remaps `triangles` to index them. Every vertex of
  /// `triangles` must have been added.
  std::span<const std::uint32_t> finish(std::span<glm::uvec3> triangles) {
    number_vertices();
    for (glm::uvec3& t : triangles) t = {remap_[t.x], remap_[t.y], remap_[t.z]};
    return vertices_;
  }

  /// Returns the distinct values of `indices` in increasing order, and remaps `indices` to index them. Each
  /// must be less than `shared_count`.
  std::span<const std::uint32_t> compact(std::span<std::uint32_t> indices, std::size_t shared_count) {
    start(shared_count);
    if (indices.size() >= shared_count) {
      // Marking without a branch is faster, and scanning the whole array costs no more than the indices do.
      for (const std::uint32_t index : indices) remap_[index] = 0;
      vertices_.reserve(shared_count);
      collect_marked_vertices(0, shared_count);
    } else {
      for (const std::uint32_t index : indices) add(index);
    }
    number_vertices();
    if (vertices_.size() < shared_count) {
      for (std::uint32_t& index : indices) index = remap_[index];
    }
    return vertices_;
  }

 private:
  void collect_marked_vertices(std::size_t begin, std::size_t end) {
    vertices_.clear();
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      if (remap_[vertex] != no_index) vertices_.push_back(static_cast<std::uint32_t>(vertex));
    }
  }

  /// Sorts `vertices_`, and stores the position of each in `remap_`.
  void number_vertices() {
    if (vertices_.empty()) return;
    const auto [min_vertex, max_vertex] = std::ranges::minmax(vertices_);
    // Scanning a dense index range is faster than sorting.
    if (max_vertex - min_vertex < 16 * vertices_.size()) {
      collect_marked_vertices(min_vertex, std::size_t{max_vertex} + 1);
    } else {
      std::ranges::sort(vertices_);
    }
    for (std::uint32_t i = 0; i < vertices_.size(); ++i) remap_[vertices_[i]] = i;
  }

  /// For each shared vertex, its index in the subset, or no_index.
  std::vector<std::uint32_t> remap_;
  std::vector<std::uint32_t> vertices_;
};

}  // namespace orrery::detail::assets
