#include "render/passes/backdrop_pass.hpp"

#include "geometry/validate.hpp"
#include "scene/validate.hpp"

namespace orrery::detail::render {
namespace {

void validate_backdrop(const Backdrop& backdrop) {
  scene::validate_texture(backdrop.texture);
  if (!backdrop.texture) throw_invalid_argument("Backdrop::texture", "a texture with an image", "none");
  if (!std::isnormal(backdrop.height))
    throw_invalid_argument("Backdrop::height", "finite, nonzero and not subnormal", backdrop.height);
  // One sum tests all eight components.
  const glm::vec4 sum = glm::vec4(backdrop.rate, backdrop.offset) + backdrop.color;
  if (is_finite(sum)) return;
  validate_finite("Backdrop::rate", backdrop.rate);
  validate_finite("Backdrop::offset", backdrop.offset);
  validate_finite("Backdrop::color", backdrop.color);
  throw_invalid_vector("the sum of Backdrop::color and (rate, offset)", "finite", sum);
}

}  // namespace

void BackdropPass::execute(Frame& frame) {
  const FrameContext& context = frame.context;
  frame.target.bind_scene();
  gl::set_depth_test(GL_GEQUAL, false);
  gl::set_blending(gl::Blending::unlit);
  const Program& program = frame.resources.programs.use_program(ProgramKind::backdrop);
  const glm::dvec3 forward = context.to_world({0, 0, -1});
  const double view_angle = 2 * (context.is_perspective() ? context.half_height(1) : 0.4);
  for (const Backdrop& backdrop : frame.scene.backdrops) {
    validate_backdrop(backdrop);
    const auto& [texture, rate, height, offset, color] = backdrop;
    const glm::dvec2 size(double{height} * texture.image->width / texture.image->height, height);
    // A full rotation scrolls by an integer number of repeats, so there is no seam where the yaw wraps.
    const double full_rotation = 2 * glm::pi<double>();
    const double repeats = std::max(std::round(full_rotation / view_angle / std::abs(size.x)), 1.0);
    const glm::dvec2 rotation_scroll(
        std::atan2(forward.x, -forward.z) / full_rotation * repeats * size.x,
        forward.y / std::max(std::hypot(forward.x, forward.z), 1e-3) / view_angle);
    const glm::dvec2 center =
        glm::dvec2(offset) - glm::dvec2(rate) * glm::dvec2(context.camera.position) - rotation_scroll;
    const glm::vec4 uv_transform(context.aspect() / 2 / size.x, -0.5 / size.y,
                                 glm::fract(0.5 - center.x / size.x), 0.5 + center.y / size.y);
    const glm::vec2 y_range = glm::clamp(2 * center.y + glm::dvec2(-size.y, size.y), -1.0, 1.0);
    const glm::vec4 tint = glm::vec4(glm::vec3(color), 1) * color.a;

    Texture clamped = texture;
    clamped.sampler.wrap_v = Sampler::Wrap::clamp;
    const MaterialBinding::TextureBinding binding =
        frame.resources.get_texture_binding(0, clamped, Encoding::premultiplied);
    gl::bind(0, GL_TEXTURE_2D, binding.texture, binding.sampler);
    program.set_vector("uv_transform", uv_transform);
    program.set_vector("tint", tint);
    glUniform2fv(program.locate("y_range"), 1, &y_range.x);
    frame.resources.draw_generated_vertices(GL_TRIANGLE_STRIP, 4);
    glBindSampler(0, 0);
  }
}

}  // namespace orrery::detail::render
