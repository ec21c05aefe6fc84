#include "render/gl/state_guard.hpp"

namespace orrery::detail::render {
namespace {

constexpr std::array<GLenum, 27> guarded_capabilities{
    GL_MULTISAMPLE,         GL_COLOR_LOGIC_OP,      GL_CULL_FACE,
    GL_DEPTH_CLAMP,         GL_DEPTH_TEST,          GL_DITHER,
    GL_FRAMEBUFFER_SRGB,    GL_POLYGON_OFFSET_FILL, GL_POLYGON_SMOOTH,
    GL_PRIMITIVE_RESTART,   GL_RASTERIZER_DISCARD,  GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE,     GL_SAMPLE_MASK,
    GL_SAMPLE_SHADING,      GL_STENCIL_TEST,        GL_CLIP_DISTANCE0,
    GL_CLIP_DISTANCE1,      GL_CLIP_DISTANCE2,      GL_CLIP_DISTANCE3,
    GL_CLIP_DISTANCE4,      GL_CLIP_DISTANCE5,      GL_CLIP_DISTANCE6,
    GL_CLIP_DISTANCE7,      GL_LINE_SMOOTH,         GL_PROGRAM_POINT_SIZE};

constexpr std::array<GLenum, 14> pixel_store{
    GL_PACK_ALIGNMENT,   GL_UNPACK_ALIGNMENT,  GL_PACK_ROW_LENGTH,   GL_UNPACK_ROW_LENGTH,
    GL_PACK_SKIP_ROWS,   GL_UNPACK_SKIP_ROWS,  GL_PACK_SKIP_PIXELS,  GL_UNPACK_SKIP_PIXELS,
    GL_PACK_SWAP_BYTES,  GL_UNPACK_SWAP_BYTES, GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT,
    GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES};

constexpr std::array<std::pair<GLenum, GLenum>, 6> buffers{
    {{GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
     {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING},
     {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
     {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
     {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER},
     {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING}}};

GlState query_state(bool has_clip_control) {
  GlState state{.blending = {glIsEnabledi(GL_BLEND, 0) == GL_TRUE, glIsEnabledi(GL_BLEND, 1) == GL_TRUE},
                .scissoring = glIsEnabledi(GL_SCISSOR_TEST, 0) == GL_TRUE,
                .draw_framebuffer = gl::get_integer(GL_DRAW_FRAMEBUFFER_BINDING),
                .read_framebuffer = gl::get_integer(GL_READ_FRAMEBUFFER_BINDING),
                .renderbuffer = gl::get_integer(GL_RENDERBUFFER_BINDING),
                .program = gl::get_integer(GL_CURRENT_PROGRAM),
                .vertex_array = gl::get_integer(GL_VERTEX_ARRAY_BINDING),
                .active_texture = gl::get_integer(GL_ACTIVE_TEXTURE),
                .depth_function = gl::get_integer(GL_DEPTH_FUNC),
                .depth_mask = gl::get_integer(GL_DEPTH_WRITEMASK),
                .front_face = gl::get_integer(GL_FRONT_FACE),
                .cull_face = gl::get_integer(GL_CULL_FACE_MODE),
                .blend = {gl::get_integer(GL_BLEND_SRC_RGB), gl::get_integer(GL_BLEND_DST_RGB),
                          gl::get_integer(GL_BLEND_SRC_ALPHA), gl::get_integer(GL_BLEND_DST_ALPHA),
                          gl::get_integer(GL_BLEND_EQUATION_RGB), gl::get_integer(GL_BLEND_EQUATION_ALPHA)}};
  for (std::size_t i = 0; i < guarded_capabilities.size(); ++i)
    state.enabled[i] = glIsEnabled(guarded_capabilities[i]) == GL_TRUE;
  for (std::size_t i = 0; i < pixel_store.size(); ++i) state.pixel_store[i] = gl::get_integer(pixel_store[i]);
  for (std::size_t i = 0; i < buffers.size(); ++i) state.buffers[i] = gl::get_integer(buffers[i].second);
  glGetFloatv(GL_VIEWPORT, state.viewport.emplace(std::array<GLfloat, 4>()).data());
  for (GLuint i = 0; i < state.color_masks.size(); ++i)
    glGetIntegeri_v(GL_COLOR_WRITEMASK, i, state.color_masks[i].data());
  glGetIntegerv(GL_POLYGON_MODE, state.polygon_mode.data());
  glGetDoublev(GL_DEPTH_RANGE, state.depth_range.data());
  glGetFloatv(GL_POINT_SIZE, &state.point_size);
  glGetFloatv(GL_LINE_WIDTH, &state.line_width);
  if (has_clip_control)
    state.clip_control = {gl::get_integer(GL_CLIP_ORIGIN), gl::get_integer(GL_CLIP_DEPTH_MODE)};
  return state;
}

void apply_state(const GlState& state, bool has_clip_control) {
  for (std::size_t i = 0; i < guarded_capabilities.size(); ++i)
    gl::enable(guarded_capabilities[i], state.enabled[i]);
  for (std::size_t i = 0; i < pixel_store.size(); ++i) glPixelStorei(pixel_store[i], state.pixel_store[i]);
  for (std::size_t i = 0; i < buffers.size(); ++i) glBindBuffer(buffers[i].first, state.buffers[i]);
  if (has_clip_control) glClipControl(state.clip_control[0], state.clip_control[1]);
  for (GLuint i = 0; i < state.color_masks.size(); ++i) {
    (state.blending[i] ? glEnablei : glDisablei)(GL_BLEND, i);
    const auto [red, green, blue, alpha] = state.color_masks[i];
    glColorMaski(i, red, green, blue, alpha);
  }
  (state.scissoring ? glEnablei : glDisablei)(GL_SCISSOR_TEST, 0);
  if (state.viewport) glViewportIndexedfv(0, state.viewport->data());
  glPolygonMode(GL_FRONT_AND_BACK, state.polygon_mode[0]);
  glPointSize(state.point_size);
  glLineWidth(state.line_width);
  glDepthRangeIndexed(0, state.depth_range[0], state.depth_range[1]);
  glDepthFunc(state.depth_function);
  glDepthMask(state.depth_mask);
  glFrontFace(state.front_face);
  glCullFace(state.cull_face);
  glBlendFuncSeparatei(0, state.blend[0], state.blend[1], state.blend[2], state.blend[3]);
  glBlendEquationSeparatei(0, state.blend[4], state.blend[5]);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, state.draw_framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, state.read_framebuffer);
  glBindRenderbuffer(GL_RENDERBUFFER, state.renderbuffer);
  // If the caller deleted its program while it was in use, switching programs has destroyed it.
  glUseProgram(state.program != 0 && glIsProgram(state.program) == GL_TRUE ? state.program : 0);
  glBindVertexArray(state.vertex_array);
  glActiveTexture(state.active_texture);
}

}  // namespace

GlStateGuard::GlStateGuard(bool restores_state, bool has_clip_control)
    : final_state_(restores_state ? query_state(has_clip_control) : GlState()),
      has_clip_control_(has_clip_control) {
  apply_state({}, has_clip_control);
}

GlStateGuard::~GlStateGuard() { apply_state(final_state_, has_clip_control_); }

}  // namespace orrery::detail::render
