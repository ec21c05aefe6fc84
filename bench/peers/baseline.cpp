// Baselines for culling and lighting: efficient brute-force loops without an acceleration structure.
#include <orrery/scene/cameras.hpp>

#include "peers/render_peers.hpp"
#include "peers/shading.hpp"
#include "render/gl/programs.hpp"
#include "render/gl/render_target.hpp"

#include <bit>
#include <memory>
#include <string>

namespace orrery::bench {
namespace {

constexpr const char* floor_vertex_glsl = R"(
uniform mat4 view_projection;
uniform vec4 camera_and_extent;  // xyz: the camera's position. w: the floor's half extent.
out vec3 position;               // Relative to the camera.

// Generates the floor as a triangle strip of four vertices.
void main() {
  position = vec3(gl_VertexID / 2 * 2 - 1, 0, gl_VertexID % 2 * 2 - 1) * camera_and_extent.w - camera_and_extent.xyz;
  gl_Position = view_projection * vec4(position, 1.0);
})";

constexpr const char* light_loop_fragment_glsl = R"(
// Two elements per light: (position relative to the camera, 1 / range^2) and (colour * intensity, 0).
uniform vec4 lights[2 * LIGHT_COUNT];
in vec3 position;
out vec4 fragment_color;

void main() {
  initialize_surface(vec3(0, 1, 0), -position);
  vec3 radiance = compute_ambient();
  for (int i = 0; i < LIGHT_COUNT; ++i) {
    vec3 to_light = lights[2 * i].xyz - position;
    float distance_squared = dot(to_light, to_light);
    float range_fraction_squared = distance_squared * lights[2 * i].w;
    if (range_fraction_squared < 1.0) {
      radiance += compute_reflectance(to_light * inversesqrt(distance_squared)) * lights[2 * i + 1].rgb *
                  ((1.0 - range_fraction_squared * range_fraction_squared) / distance_squared);
    }
  }
  vec3 color = tone_map(radiance);
  // The same fit to the sRGB curve as in Orrery's shaders.
  vec3 root = sqrt(max(color - 0.001, 0.0));
  vec3 encoded = mix(1.275359 * root + color * (0.138512 * root - 0.395449) - 0.016973, 12.92 * color,
                     lessThan(color, vec3(0.0031308)));
  fragment_color = vec4(encoded, 1.0);
})";

}  // namespace

std::size_t cull_baseline(const Frustum& frustum, const SphereArrays& spheres,
                          std::uint8_t* __restrict visibility_flags,
                          std::uint32_t* __restrict visible_indices) {
  const std::array<glm::vec4, 6> planes = frustum.planes;
  const auto [x, y, z, radius] = spheres;
  for (std::size_t i = 0; i < x.size(); ++i) {
    // The sign bit is set if the sphere is entirely behind any plane.
    std::uint32_t sign_bits = 0;
    for (const glm::vec4& plane : planes)
      sign_bits |= std::bit_cast<std::uint32_t>(plane.x * x[i] + plane.y * y[i] + plane.z * z[i] + plane.w +
                                                radius[i]);
    visibility_flags[i] = static_cast<std::uint8_t>(~sign_bits >> 31);
  }
  std::size_t visible_count = 0;
  for (std::uint32_t i = 0; i < x.size(); ++i) {
    visible_indices[visible_count] = i;
    visible_count += visibility_flags[i];
  }
  return visible_count;
}

RenderBackend make_light_loop_backend(float floor_half_extent, const Material& material,
                                      std::span<const Light> lights, const Sky& sky, const Camera& camera,
                                      const glm::ivec2& viewport_size) {
  const std::string preamble =
      "#version 410 core\n#define LIGHT_COUNT " + std::to_string(lights.size()) + "\n";
  const auto program = std::make_shared<detail::render::Program>(
      detail::render::ProgramSource{preamble + floor_vertex_glsl,
                                    preamble + shading_glsl + light_loop_fragment_glsl},
      nullptr);
  program->use();
  const auto set_uniform = [&](const char* name, const glm::vec4& value) {
    glUniform4fv(program->locate(name), 1, &value.x);
  };
  set_shading_uniforms(material, sky, set_uniform);
  set_uniform("camera_and_extent", glm::vec4(camera.position, floor_half_extent));

  const glm::mat4 matrix = view_projection(camera, static_cast<double>(viewport_size.x) / viewport_size.y);
  glUniformMatrix4fv(program->locate("view_projection"), 1, GL_FALSE, &matrix[0].x);

  std::vector<glm::vec4> light_data;
  for (const Light& light : lights) {
    light_data.emplace_back(light.position - camera.position, 1 / (light.range * light.range));
    light_data.emplace_back(light.color * light.intensity, 0);
  }
  glUniform4fv(program->locate("lights"), static_cast<GLsizei>(light_data.size()), &light_data[0].x);

  constexpr int sample_count = 1;
  const auto render_target = std::make_shared<detail::render::Target>();
  render_target->reserve(viewport_size, sample_count, /*has_radiance=*/false);
  const auto vertex_array = std::make_shared<detail::render::gl::VertexArray>();
  const auto draw_frames = [program, render_target, vertex_array](int frame_count) {
    for (int i = 0; i < frame_count; ++i) {
      render_target->bind_scene();
      program->use();
      glBindVertexArray(*vertex_array);
      glClear(GL_COLOR_BUFFER_BIT);
      glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
      glFinish();
    }
  };
  return {.draw_frames = draw_frames, .read_image = [render_target] { return render_target->read(); }};
}

}  // namespace orrery::bench
