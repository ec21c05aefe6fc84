#pragma once

#include "render/deferred_shading.hpp"
#include "render/frame_block.hpp"
#include "scene/visibility/visibility.hpp"

namespace orrery::detail::render {

/// Submits mesh draws, and changes only the OpenGL state that differs between consecutive ones. Those
/// with equal state are one multi-draw call where the device has it.
class MeshRenderer {
 public:
  enum class Order : std::uint8_t { unsorted, by_state };

  explicit MeshRenderer(Resources& resources) : resources_(resources) {}

  /// Finds the draws of `scene` in each of `queries`, and uploads their instances. It invalidates the draws
  /// of the previous call.
  void collect(const Scene& scene, std::span<const scene::ViewQuery> queries);
  /// Returns the draws of the query with `view_index` in the last `collect`.
  [[nodiscard]] const scene::ViewDraws& get_draws(std::size_t view_index) const {
    return visibility_.get_draws(view_index);
  }
  /// Uploads and binds `block`, with `eye` as its camera position.
  void upload_view(FrameBlock block, const glm::dvec3& eye);
  /// Binds the block of the last `upload_view` again.
  void bind_frame_block() const { glBindBufferBase(GL_UNIFORM_BUFFER, 0, frame_block_buffer_); }
  /// Submits `draws` in a pass with the features `pass`, and returns the triangle count. It sets face culling
  /// and blending; the caller sets the framebuffer and the depth test.
  std::size_t draw(std::span<const DrawList::Draw> draws, Features pass, Order order);
  /// Returns the number of triangles in `draws` that `DeferredShading` can shade.
  std::size_t count_deferrable_triangles(std::span<const DrawList::Draw> draws, Features pass);
  /// Clears `target` to `background` and submits the opaque `draws`, with deferred shading where possible. At
  /// least one must be deferrable. Returns the triangle count.
  std::size_t draw_deferred(std::span<const DrawList::Draw> draws, Features pass, const Target& target,
                            const glm::vec3& background);

 private:
  struct Call {
    const DrawList::Draw* draw;
    const MeshPage* page;
    const MaterialBinding* binding;
    const DeviceMesh::Range* range;
    /// Calls with equal values need the same state. The most expensive state is the most significant.
    std::pair<std::uint64_t, std::uint64_t> state_key;
  };

  /// The parameters of a draw, in the layout of GL_DRAW_INDIRECT_BUFFER.
  struct IndirectCommand {
    GLuint index_count;
    GLuint instance_count;
    GLuint first_index;
    GLint base_vertex;
    GLuint first_instance;
  };

  void collect_calls(std::span<const DrawList::Draw> draws, Features pass, Order order);
  /// Sets the state of `call` that differs from that of `previous`, which may be null.
  void apply_state(const Call& call, const Call* previous, bool deferred);
  /// Executes `count` elements of `commands_` from index `first`, which all have the state of `call`.
  void execute_commands(const Call& call, std::size_t first, std::size_t count) const;
  std::size_t submit(std::span<const Call> calls, bool deferred);

  Resources& resources_;
  DeferredShading deferred_{resources_};
  scene::Visibility visibility_;
  gl::StreamBuffer instances_;
  gl::Buffer command_buffer_;
  gl::Buffer frame_block_buffer_;
  /// The mesh of each batch that has been drawn since `collect`, which saves later views a hash lookup.
  std::vector<const DeviceMesh*> batch_meshes_;
  std::vector<Call> calls_;
  std::vector<IndirectCommand> commands_;
  /// Whether one call can execute many commands, each with a base instance (OpenGL 4.3).
  bool has_multi_draw_ = epoxy_gl_version() >= 43;
};

/// Returns the number of triangles in `draws`.
std::size_t count_triangles(std::span<const DrawList::Draw> draws);

}  // namespace orrery::detail::render
