#pragma once

#include <orrery/scene/sprite_list.hpp>

#include "render/frame_context.hpp"
#include "render/gl/resources.hpp"

namespace orrery::detail::render {

/// Draws sprites. All flipbooks share one 3D texture with a slice per frame, so any range of sprites is one
/// draw call. Mipmaps of a 3D texture would blend frames, so each slice stores its own mip chain beside level
/// 0.
class SpriteRenderer {
 public:
  SpriteRenderer(DeviceCapabilities& capabilities, ProgramCache& programs)
      : capabilities_(capabilities), programs_(programs) {}

  /// Uploads the instances and flipbooks of `list`, for a pass with the features `pass`. Returns
  /// false, and reports a fallback, if the device's limits are too low for sprites.
  bool prepare(const SpriteList& list, const FrameContext& frame, Features pass);
  /// Draws the instances in [`first`, `last`) of the prepared list. A copy of the depth buffer must be bound
  /// to `depth_unit`.
  void draw(std::size_t first, std::size_t last) const;

 private:
  /// The frame size and slice range of a flipbook in the texture.
  struct FlipbookSlot {
    std::weak_ptr<const std::vector<Image>> frames;
    glm::ivec2 size{0};
    int first_slice = 0;
    int slices = 0;
  };
  using Frames = std::shared_ptr<const std::vector<Image>>;

  [[nodiscard]] std::vector<Frames> select_flipbooks(
      std::span<const std::optional<Animation>> animations) const;
  void fill_texture(std::span<const Frames> selected);

  DeviceCapabilities& capabilities_;
  ProgramCache& programs_;
  const Program* program_ = nullptr;
  std::map<const void*, FlipbookSlot> slots_;
  std::vector<glm::vec4> table_;
  gl::Texture frames_;
  gl::BufferTexture table_texture_;
  /// A ring of instance buffers.
  std::array<gl::StreamBuffer, 3> instances_;
  gl::VertexArray array_;
};

}  // namespace orrery::detail::render
