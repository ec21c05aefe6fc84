// The data layout and binding points that the C++ code and the shaders share.
#pragma once

#include <glm/mat4x4.hpp>

#include <array>

namespace orrery::detail::render {

inline constexpr int max_cascades = 4;

/// The std140 block `Frame` in shaders/common.glsl, which describes each member. Positions are relative to
/// the camera, and light is premultiplied by the exposure.
struct FrameBlock {
  glm::mat4 view_projection;
  glm::vec4 camera_right;
  glm::vec4 camera_up;
  glm::vec4 camera_forward;
  glm::vec4 camera_position;
  glm::vec4 camera_position_low;
  glm::vec4 sky_zenith;
  glm::vec4 sky_horizon;
  glm::vec4 sky_ground;
  glm::vec4 main_light_direction;
  glm::vec4 main_light_color;
  glm::vec4 main_light_right;
  std::array<glm::vec4, max_cascades> main_light_cascades;
  glm::vec4 cluster_depth;
  glm::ivec4 cluster_grid;
  glm::vec4 shadow_bias;
  glm::vec4 depth_projection;
  glm::vec4 clip_planes;
  glm::vec4 viewport;
  std::array<glm::vec4, 3> environment_colors;
  glm::vec4 environment;
  glm::vec4 fog_color;
  glm::vec4 fog_shape;
};

/// The texture unit of each sampler: see `Program`. The maps of a material have the units from 0, in the
/// order of `Material::maps`. OpenGL 4.1 has at least 80 units, of which a stage may use only 16.
enum TextureUnit : std::uint8_t {
  coverage_unit = 15,
  directional_shadow_unit,
  local_shadow_unit,
  lights_unit,
  clusters_unit,
  table_unit,
  environment_unit,
  ambient_occlusion_unit,
  refraction_unit,
  refraction_mask_unit,
  depth_unit,
  layer_previous_unit,
  layer_front_unit,
  layer_back_unit,
  layer_transmittance_unit,
  slab_front_unit,
  slab_back_unit,
  instances_unit,
  poses_unit,
  deformation_unit,
  first_user_unit
};

/// The inputs of a pass that draws no material.
inline constexpr int source_unit = 0;
inline constexpr int second_source_unit = 1;

/// The attribute locations of shaders/surface.vert.
enum Attribute : std::uint8_t {
  position_attribute,
  normal_attribute,
  uv_attribute,
  second_uv_attribute,
  color_attribute,
  tangent_attribute,
  instance_attribute
};

}  // namespace orrery::detail::render
