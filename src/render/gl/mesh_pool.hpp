// Vertex and index buffers that meshes share, so that consecutive draws need no state change.
#pragma once

#include <orrery/scene/prefab.hpp>

#include "core/range_allocator.hpp"
#include "render/frame_block.hpp"
#include "render/gl/gl.hpp"

namespace orrery::detail::render {

/// The properties that the meshes of a `MeshPage` have in common.
struct MeshLayout {
  /// Bit `i` is set if the meshes have `Attribute` `i`.
  std::uint32_t attributes = 0;
  /// The size of an index in bytes: 2 or 4.
  std::uint32_t index_size = 2;

  friend auto operator<=>(const MeshLayout&, const MeshLayout&) = default;
};

/// A vertex array with its two buffers. Each attribute has a contiguous part of the vertex buffer, so a
/// depth-only pass reads only positions.
struct MeshPage {
  /// A deterministic sort key.
  std::uint32_t id;
  GLenum index_type;
  std::size_t vertex_capacity;
  RangeAllocator vertex_ranges;
  RangeAllocator index_ranges;
  /// The offset in bytes of each attribute's part of `vertices`.
  std::array<std::size_t, instance_attribute> attribute_offsets{};
  gl::VertexArray array{};
  gl::Buffer vertices{};
  gl::Buffer indices{};
};

/// A geometry's part of a page, which it frees on destruction.
class DeviceMesh {
 public:
  struct Range {
    GLuint first_index;
    GLuint index_count;
    GLint base_vertex;
    GLenum mode;
  };

  /// Allocates `vertex_count` vertices and `index_count` indices in `page`, which must have them free.
  DeviceMesh(std::shared_ptr<MeshPage> page, std::size_t vertex_count, std::size_t index_count);
  DeviceMesh(const DeviceMesh&) = delete;
  DeviceMesh& operator=(const DeviceMesh&) = delete;
  ~DeviceMesh();

  /// Writes the vertices and indices of `geometry`, and sets the ranges.
  void upload(const Geometry& geometry, const MeshLayout& layout);
  [[nodiscard]] const MeshPage& page() const { return *page_; }

  /// The triangles, indexed by `DrawList::Draw::level`.
  std::vector<Range> levels;
  /// The lines and the points, if the mesh has them. They have no levels of detail.
  std::vector<Range> points_and_lines;
  /// `MeshLayout::attributes`, and bit `instance_attribute` if the mesh has triangles. Meshes with equal
  /// values select the same features for a material.
  std::uint32_t attributes = 0;

 private:
  void upload_vertices(const Geometry& geometry) const;
  template <class Index>
  void upload_indices(const Geometry& geometry);

  std::shared_ptr<MeshPage> page_;
  std::size_t vertex_count_;
  std::size_t index_count_;
  std::size_t first_vertex_;
  std::size_t first_index_;
};

/// Assigns meshes to pages. A page is freed with its last mesh.
class MeshPool {
 public:
  /// Uploads `geometry` with its LODs. It changes the bound vertex array and buffers. Throws Error if
  /// the device is out of memory.
  std::unique_ptr<const DeviceMesh> upload(const Geometry& geometry);

 private:
  std::map<MeshLayout, std::vector<std::weak_ptr<MeshPage>>> pages_;
  std::uint32_t next_page_id_ = 0;
};

}  // namespace orrery::detail::render
