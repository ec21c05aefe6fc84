#include "render/overlay/overlay_renderer.hpp"

#include "render/gl/programs.hpp"
#include "render/gl/state_guard.hpp"
#include "render/gl/weak_map.hpp"

namespace orrery::detail::render {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): the size of each array is deduced from its file
constexpr char overlay_vert[] = {
#embed "../shaders/overlay.vert"
    , 0};
constexpr char overlay_frag[] = {
#embed "../shaders/overlay.frag"
    , 0};
// NOLINTEND(modernize-avoid-c-arrays)

/// Uploads `image` to the bound texture. Alpha is premultiplied, so that filtering does not bring in the
/// colour of transparent pixels.
void upload_premultiplied(const Image& image) {
  std::vector<glm::u8vec4> pixels = image.pixels;
  for (glm::u8vec4& pixel : pixels) pixel = {(glm::uvec3(pixel) * unsigned{pixel.a} + 127U) / 255U, pixel.a};
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               pixels.data());
  gl::check_memory("a HUD image");
}

}  // namespace

ProgramSource get_overlay_program_source() { return {overlay_vert, overlay_frag}; }

class OverlayRenderer::Resources {
 public:
  struct CachedTexture {
    gl::Texture texture;
    bool is_uploaded = false;
    bool has_mipmaps = false;
  };

  /// Binds the texture of `batch` to unit 0, and uploads it if necessary.
  void bind_texture(const Batch& batch) {
    CachedTexture& entry = textures.find_or_create(batch.image, [] { return CachedTexture(); });
    gl::bind(0, GL_TEXTURE_2D, entry.texture);
    if (!entry.is_uploaded) {
      entry.has_mipmaps = false;
      upload_premultiplied(*batch.image);
      gl::set_bilinear_clamped();
      entry.is_uploaded = true;
    }
    const bool is_linear = batch.filter == Filter::linear;
    if (is_linear && !std::exchange(entry.has_mipmaps, true)) glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, is_linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, is_linear ? GL_LINEAR : GL_NEAREST);
  }

  bool has_clip_control = gl::has_clip_control();
  Program program{get_overlay_program_source(), nullptr};
  gl::VertexArray vertex_array;
  gl::Buffer quad_buffer;
  WeakMap<Image, CachedTexture> textures;
};

OverlayRenderer::OverlayRenderer() = default;
OverlayRenderer::~OverlayRenderer() = default;

void OverlayRenderer::clear() {
  quads_.clear();
  batches_.clear();
}

void OverlayRenderer::add_quad(const Quad& quad, const std::shared_ptr<const Image>& image, Filter filter) {
  if (batches_.empty() || batches_.back().image != image || batches_.back().filter != filter)
    batches_.push_back({image, filter, 0});
  quads_.push_back(quad);
  ++batches_.back().quad_count;
}

void OverlayRenderer::invalidate_image(const Image& image) {
  if (!resources_) return;
  if (auto* entry = resources_->textures.find(&image)) entry->is_uploaded = false;
}

void OverlayRenderer::draw(const glm::ivec2& framebuffer_size, bool restores_gl_state) {
  if (resources_) resources_->textures.release_unused();
  if (quads_.empty()) return;
  if (!resources_) resources_ = std::make_unique<Resources>();

  const GlStateGuard state_guard(restores_gl_state, resources_->has_clip_control);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  gl::set_viewport(framebuffer_size.x, framebuffer_size.y);
  gl::set_blending(gl::Blending::unlit);
  resources_->program.use();
  resources_->program.set_vector("viewport", {framebuffer_size, 0, 0});
  glBindVertexArray(resources_->vertex_array);
  gl::stream_buffer<Quad>(GL_ARRAY_BUFFER, resources_->quad_buffer, quads_);
  std::size_t first_quad = 0;
  for (const Batch& batch : batches_) {
    resources_->bind_texture(batch);
    // OpenGL 4.1 has no base instance, so the attributes point at the batch's first quad.
    for (GLuint attribute = 0; attribute < 4; ++attribute) {
      glEnableVertexAttribArray(attribute);
      glVertexAttribDivisor(attribute, 1);
      glVertexAttribPointer(attribute, attribute < 3 ? 4 : 1, GL_FLOAT, GL_FALSE, sizeof(Quad),
                            gl::to_buffer_offset(first_quad * sizeof(Quad) + attribute * sizeof(glm::vec4)));
    }
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(batch.quad_count));
    first_quad += batch.quad_count;
  }
}

}  // namespace orrery::detail::render
