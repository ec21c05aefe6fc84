#include "render/passes/depth_layers.hpp"

namespace orrery::detail::render {
namespace {

/// The number of layers that are peeled without waiting for a GPU, and without accumulating transmittance.
/// Later ones wait once in this many layers.
constexpr int layer_batch_size = 5;

/// Waits for the occlusion `query`, and returns whether any sample passed.
bool read_occupancy(GLuint query) {
  GLuint is_occupied = GL_FALSE;
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, &is_occupied);
  return is_occupied != GL_FALSE;
}

}  // namespace

void DepthLayers::bind_keys(int index, int unit) const {
  if (index < 0) return near_key_.bind(unit);
  (index < count_ ? layers_[index].keys : far_key_).bind(unit);
}

void DepthLayers::begin_layer(const glm::ivec2& size, int samples, int index) {
  const bool is_accumulating = kind_ == Kind::blended && index >= layer_batch_size;
  RenderTexture& transmittance = transmittances_[index % 2];
  if (is_accumulating) {
    transmittance.reserve(size, samples);
    // The previous frame's attachment may have another sample count, which would make the framebuffer
    // incomplete.
    glBindFramebuffer(GL_FRAMEBUFFER, layers_[index].keys.framebuffer());
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 0, 0);
  }
  layers_[index].keys.begin_drawing(size, samples);
  if (is_accumulating) {
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, transmittance.texture(), 0);
    glDrawBuffer(GL_COLOR_ATTACHMENT0);
    // Blending would keep a NaN in uninitialised storage.
    glClearBufferfv(GL_COLOR, 0, std::array<GLfloat, 4>{}.data());
  }
  gl::clear_depth();
  if (kind_ == Kind::transmissive) {
    bind_keys(index - 1, slab_front_unit);
    far_key_.bind(slab_back_unit);
  } else {
    bind_keys(index - 1, layer_front_unit);
    // `near_key_` is a constant 1.
    (index > layer_batch_size ? transmittances_[(index + 1) % 2] : near_key_).bind(layer_transmittance_unit);
  }
}

void DepthLayers::peel(Frame& frame, std::span<const DrawList::Draw> draws, Features pass, int max_count) {
  const int samples = frame.target.samples();
  // Mesa's software driver recompiles a shader when a texture's sides change to powers of 2.
  constexpr glm::ivec2 constant_size(3);
  near_key_.begin_drawing(constant_size, samples);
  gl::clear_depth(1);
  far_key_.begin_drawing(constant_size, samples);
  gl::clear_depth();
  layers_.resize(max_count);
  gl::set_depth_test(GL_GEQUAL, true);
  const Features features = feature::depth_only | feature::depth_peeling |
                            select_features(kind_ == Kind::transmissive, feature::slab_peeling) |
                            (pass & (feature::orthographic | feature::multisample | feature::slab_test));
  for (count_ = 0; count_ < max_count;) {
    const int index = count_++;
    begin_layer(frame.context.size, samples, index);
    {
      const gl::OcclusionScope occlusion(layers_[index].occupancy);
      // A GPU skips the layers after an empty one without stalling the CPU.
      const gl::ConditionalRender condition(index == 0 ? 0 : GLuint{layers_[index - 1].occupancy});
      frame.meshes.draw(draws, features, MeshRenderer::Order::unsorted);
    }
    // A software driver has no pipeline to stall, and would allocate and clear the rest of a batch.
    const bool is_batch_end = count_ % layer_batch_size == 0 && count_ < max_count;
    if (!frame.capabilities.device.software && !is_batch_end) continue;
    if (read_occupancy(layers_[index].occupancy)) continue;
    while (count_ > 1 && !read_occupancy(layers_[count_ - 1].occupancy)) --count_;
    return;
  }
}

}  // namespace orrery::detail::render
