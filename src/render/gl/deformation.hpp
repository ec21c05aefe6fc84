// The device's copies of the data that deformation.glsl reads.
#pragma once

#include "render/gl/device_capabilities.hpp"
#include "render/gl/gl.hpp"
#include "scene/animation/model_table.hpp"

namespace orrery::detail::render {

/// The joint influences and the morph targets of a geometry and its LODs. A buffer texture, unlike vertex
/// attributes, has no limit on the number of either.
class DeviceDeformation {
 public:
  /// Throws Error if the device is out of memory, or its buffer textures are too small.
  DeviceDeformation(const Geometry& geometry, const DeviceCapabilities& capabilities);

  /// Binds the texture, and sets the uniform `orrery_binding`, which is at `location`. `base_vertex` is the
  /// index of the geometry's first vertex in its page.
  void apply(const AttachmentBinding& binding, GLint base_vertex, GLint location) const;

 private:
  gl::BufferTexture texels_;
  GLint vertex_count_ = 0;
  GLint joint_set_count_;
  GLint morph_target_count_;
  /// The number of leading attributes that are morphed, of the position, the normal and the tangent.
  GLint morphed_attribute_count_ = 1;
};

/// The matrices and morph weights of one scene's animated models.
class DevicePoses {
 public:
  /// Uploads the poses of `models` if they have changed, and binds the texture to `poses_unit`. Throws Error
  /// if the device is out of memory, or its buffer textures are too small.
  void update(const scene::ModelTable& models, const DeviceCapabilities& capabilities);

 private:
  gl::StreamBuffer buffer_;
  gl::Texture texture_;
  std::uint64_t uploaded_version_ = 0;
};

}  // namespace orrery::detail::render
