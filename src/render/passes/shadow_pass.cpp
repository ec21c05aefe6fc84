#include "render/passes/shadow_pass.hpp"

namespace orrery::detail::render {

void ShadowPass::MapArray::reserve(int new_size, int min_layer_count) {
  if (new_size == size && min_layer_count <= layer_count) return;
  size = 0;  // Forces another attempt if the allocation throws.
  gl::bind(unit, GL_TEXTURE_2D_ARRAY, texture);
  glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, static_cast<GLint>(format), new_size, new_size, min_layer_count, 0,
               GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
  gl::check_memory("the shadow maps");
  for (const auto& [name, value] : {std::pair(GL_TEXTURE_MIN_FILTER, GL_LINEAR),
                                    {GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE},
                                    {GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE},
                                    {GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE}})
    glTexParameteri(GL_TEXTURE_2D_ARRAY, name, value);
  size = new_size;
  layer_count = min_layer_count;
}

void ShadowPass::execute(Frame& frame) {
  // Shadow maps store fixed-point depth, which gains nothing from being reversed.
  gl::set_depth_test(GL_LEQUAL, true);
  if (frame.capabilities.has_clip_control) glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
  draw_set(frame, frame.lighting.directional_shadows, directional_maps_);
  draw_set(frame, frame.lighting.local_shadows, local_maps_);
  frame.bind_camera();
}

void ShadowPass::draw_set(Frame& frame, const Lighting::ShadowSet& set, MapArray& maps) {
  if (set.views.empty()) return;
  maps.reserve(set.size, static_cast<int>(set.views.size()));
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glDrawBuffer(GL_NONE);
  glReadBuffer(GL_NONE);
  gl::set_viewport(set.size, set.size);
  glEnable(GL_DEPTH_CLAMP);
  FrameBlock block = frame.block;
  for (int layer = 0; const auto& [matrix, view] : set.views) {
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps.texture, 0, layer++);
    gl::clear_depth(1);
    block.view_projection = matrix;
    frame.meshes.upload_view(block, view.eye);
    const scene::ViewDraws& draws =
        frame.meshes.get_draws(frame.first_shadow_view + frame.stats.shadow_maps++);
    constexpr Features features = feature::depth_only | feature::shadow_map;
    frame.meshes.draw(draws.opaque, features, MeshRenderer::Order::by_state);
    frame.meshes.draw(draws.blended, features | (frame.features & feature::soft_shadows),
                      MeshRenderer::Order::by_state);
    frame.stats.shadow_draw_calls += draws.opaque.size() + draws.blended.size();
  }
  glDisable(GL_DEPTH_CLAMP);
  gl::bind(maps.unit, GL_TEXTURE_2D_ARRAY, maps.texture);
}

}  // namespace orrery::detail::render
