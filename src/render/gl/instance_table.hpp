#pragma once

#include "render/gl/device_capabilities.hpp"
#include "render/gl/gl.hpp"
#include "scene/state.hpp"

namespace orrery::detail::render {

/// The device's copy of the transforms of one scene: a buffer texture with an `InstanceRecord` for each
/// position in the scene's `SphereIndex`. The moving objects are contiguous there, so updating them is one
/// copy, and static objects cost nothing.
class InstanceTable {
 public:
  /// Uploads the segments of `scene` that have changed, and binds the texture to `instances_unit`. Throws
  /// Error if the device is out of memory, or its buffer textures are too small.
  void update(const scene::SceneState& scene, const DeviceCapabilities& capabilities);

 private:
  using SphereIndex = bounds::SphereIndex;

  /// Reallocates the buffer if `record_count` exceeds its capacity, or is far below it.
  void reserve(std::size_t record_count, const DeviceCapabilities& capabilities);

  gl::BufferTexture table_;
  /// Copying from this buffer is ordered after the draws that read `table_`, without waiting for them.
  gl::StreamBuffer staging_;
  std::size_t capacity_ = 0;
  std::array<SphereIndex::Segment, SphereIndex::container_count> uploaded_segments_{};
};

}  // namespace orrery::detail::render
