#include "render/gl/mesh_pool.hpp"

#include <algorithm>

namespace orrery::detail::render {
namespace {

/// Calls `visit(attribute, values)` for each vertex attribute that `mesh` has.
template <class Visitor>
void for_each_attribute(const Mesh& mesh, const Visitor& visit) {
  const auto visit_if_present = [&](Attribute attribute, const auto& values) {
    if (!values.empty()) visit(attribute, std::span(values));
  };
  visit_if_present(position_attribute, mesh.positions);
  visit_if_present(normal_attribute, mesh.normals);
  visit_if_present(uv_attribute, mesh.uvs);
  visit_if_present(second_uv_attribute, mesh.second_uvs);
  visit_if_present(color_attribute, mesh.colors);
  visit_if_present(tangent_attribute, mesh.tangents);
}

/// Returns a page for meshes with `layout` and with the attributes of `mesh`.
std::shared_ptr<MeshPage> make_page(std::uint32_t id, const MeshLayout& layout, const Mesh& mesh,
                                    std::size_t vertex_capacity, std::size_t index_capacity) {
  auto page = std::make_shared<MeshPage>(id, layout.index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                                         vertex_capacity, RangeAllocator(vertex_capacity),
                                         RangeAllocator(index_capacity));
  glBindVertexArray(page->array);
  glBindBuffer(GL_ARRAY_BUFFER, page->vertices);
  std::size_t bytes = 0;
  for_each_attribute(mesh, [&]<class T>(Attribute attribute, std::span<const T> /*values*/) {
    // UV set 0 is also bound as set 1. A second set, if the mesh has one, then overwrites that.
    for (GLuint slot = attribute; slot <= (attribute == uv_attribute ? second_uv_attribute : attribute);
         ++slot) {
      glVertexAttribPointer(slot, T::length(), GL_FLOAT, GL_FALSE, 0, gl::to_buffer_offset(bytes));
      glEnableVertexAttribArray(slot);
    }
    page->attribute_offsets[attribute] = std::exchange(bytes, bytes + vertex_capacity * sizeof(T));
  });
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_STATIC_DRAW);
  glEnableVertexAttribArray(instance_attribute);
  glVertexAttribDivisor(instance_attribute, 1);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, page->indices);
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, static_cast<GLsizeiptr>(index_capacity * layout.index_size), nullptr,
               GL_STATIC_DRAW);
  gl::check_memory("a mesh");
  return page;
}

/// Writes `items` to `buffer` at the byte `offset`. Earlier draws may still be reading other parts of it.
/// With glBufferSubData a driver may wait for them, whereas a copy between buffers is queued.
template <class T>
void write_buffer(GLuint buffer, std::size_t offset, std::span<const T> items) {
  constexpr std::size_t max_copy_count = (1 << 20) / sizeof(T);
  const gl::Buffer staging;
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  for (std::size_t first = 0; first < items.size(); first += max_copy_count) {
    const std::span<const T> part = items.subspan(first, std::min(max_copy_count, items.size() - first));
    gl::stream_buffer(GL_TEXTURE_BUFFER, staging, part);
    glCopyBufferSubData(GL_TEXTURE_BUFFER, GL_ARRAY_BUFFER, 0,
                        static_cast<GLintptr>(offset + first * sizeof(T)),
                        static_cast<GLsizeiptr>(part.size_bytes()));
  }
}

}  // namespace

DeviceMesh::DeviceMesh(std::shared_ptr<MeshPage> page, std::size_t vertex_count, std::size_t index_count)
    : page_(std::move(page)),
      vertex_count_(vertex_count),
      index_count_(index_count),
      first_vertex_(page_->vertex_ranges.allocate(vertex_count)),
      first_index_(page_->index_ranges.allocate(index_count)) {}

DeviceMesh::~DeviceMesh() {
  page_->vertex_ranges.release(first_vertex_, vertex_count_);
  page_->index_ranges.release(first_index_, index_count_);
}

void DeviceMesh::upload_vertices(const Geometry& geometry) const {
  for_each_attribute(*geometry.mesh(), [&]<class T>(Attribute attribute, std::span<const T> values) {
    const std::size_t offset = page_->attribute_offsets[attribute] + first_vertex_ * sizeof(T);
    write_buffer(page_->vertices, offset, values);
    // An LOD has its own positions, and copies its other attributes from the full-detail mesh.
    std::vector<T> lod_values;
    lod_values.reserve(vertex_count_ - values.size());
    for (const Level& level : geometry.levels()) {
      if constexpr (std::same_as<T, glm::vec3>) {
        if (attribute == position_attribute) {
          lod_values.append_range(level.positions);
          continue;
        }
      }
      for (const std::uint32_t source : level.sources) lod_values.push_back(values[source]);
    }
    write_buffer<T>(page_->vertices, offset + values.size_bytes(), lod_values);
  });
}

template <class Index>
void DeviceMesh::upload_indices(const Geometry& geometry) {
  std::vector<Index> indices;
  indices.reserve(index_count_);
  const auto append = [&]<class Primitive>(const std::vector<Primitive>& primitives, std::size_t base_vertex,
                                           GLenum mode) {
    const std::span source(reinterpret_cast<const std::uint32_t*>(primitives.data()),
                           std::span(primitives).size_bytes() / sizeof(std::uint32_t));
    const Range range{static_cast<GLuint>(first_index_ + indices.size()), static_cast<GLuint>(source.size()),
                      static_cast<GLint>(base_vertex), mode};
    indices.insert(indices.end(), source.begin(), source.end());
    return range;
  };
  const Mesh& mesh = *geometry.mesh();
  levels.push_back(append(mesh.triangles, first_vertex_, GL_TRIANGLES));
  std::size_t base_vertex = first_vertex_ + mesh.positions.size();
  for (const Level& level : geometry.levels()) {
    levels.push_back(append(level.triangles, base_vertex, GL_TRIANGLES));
    base_vertex += level.positions.size();
  }
  if (!mesh.lines.empty()) points_and_lines.push_back(append(mesh.lines, first_vertex_, GL_LINES));
  if (!mesh.points.empty()) points_and_lines.push_back(append(mesh.points, first_vertex_, GL_POINTS));
  write_buffer<Index>(page_->indices, first_index_ * sizeof(Index), indices);
}

void DeviceMesh::upload(const Geometry& geometry, const MeshLayout& layout) {
  attributes = layout.attributes | (geometry.mesh()->triangles.empty() ? 0 : 1U << instance_attribute);
  upload_vertices(geometry);
  layout.index_size == 2 ? upload_indices<std::uint16_t>(geometry) : upload_indices<std::uint32_t>(geometry);
  gl::check_memory("a mesh");
}

std::unique_ptr<const DeviceMesh> MeshPool::upload(const Geometry& geometry) {
  const Mesh& mesh = *geometry.mesh();
  MeshLayout layout{.index_size = mesh.positions.size() < 0xFFFF ? 2U : 4U};
  for_each_attribute(mesh,
                     [&](Attribute attribute, auto /*values*/) { layout.attributes |= 1U << attribute; });
  std::size_t vertex_count = mesh.positions.size();
  std::size_t index_count = 3 * mesh.triangles.size() + 2 * mesh.lines.size() + mesh.points.size();
  for (const Level& level : geometry.levels()) {
    vertex_count += level.positions.size();
    index_count += 3 * level.triangles.size();
  }

  std::vector<std::weak_ptr<MeshPage>>& pages = pages_[layout];
  std::erase_if(pages, [](const std::weak_ptr<MeshPage>& page) { return page.expired(); });
  std::shared_ptr<MeshPage> page;
  std::size_t total_capacity = 0;
  for (const std::weak_ptr<MeshPage>& weak_page : pages) {
    page = weak_page.lock();
    if (page->vertex_ranges.can_allocate(vertex_count) && page->index_ranges.can_allocate(index_count)) break;
    total_capacity += std::exchange(page, nullptr)->vertex_capacity;
  }
  if (!page) {
    // Doubling the capacity keeps both the page count and the unused memory low.
    constexpr std::size_t min_capacity = 1 << 12;
    constexpr std::size_t max_capacity = 1 << 20;
    const std::size_t capacity =
        std::max(std::clamp(total_capacity, min_capacity, max_capacity), vertex_count);
    // A closed mesh has six indices per vertex. A mesh that fills the page determines its size.
    page = make_page(next_page_id_++, layout, mesh, capacity,
                     capacity == vertex_count ? index_count : std::max(6 * capacity, index_count));
    pages.push_back(page);
  }
  auto device_mesh = std::make_unique<DeviceMesh>(page, vertex_count, index_count);
  device_mesh->upload(geometry, layout);
  return device_mesh;
}

}  // namespace orrery::detail::render
