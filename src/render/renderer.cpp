// Validates the arguments of a frame, and executes its list of passes.
#include <orrery/scene/cameras.hpp>

#include "geometry/validate.hpp"
#include "render/gl/state_guard.hpp"
#include "render/passes/ambient_occlusion_pass.hpp"
#include "render/passes/backdrop_pass.hpp"
#include "render/passes/bloom_pass.hpp"
#include "render/passes/debug_line_pass.hpp"
#include "render/passes/environment_pass.hpp"
#include "render/passes/light_pass.hpp"
#include "render/passes/occlusion_culling_pass.hpp"
#include "render/passes/opaque_passes.hpp"
#include "render/passes/output_passes.hpp"
#include "render/passes/shadow_pass.hpp"
#include "render/passes/transparent_pass.hpp"
#include "render/passes/visibility_pass.hpp"
#include "scene/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::render;

namespace {

/// The number of frames between scans for OpenGL objects that can be freed.
constexpr unsigned release_interval = 16;

void validate_settings(const RenderSettings& settings) {
  validate_range("RenderSettings::exposure", settings.exposure, Interval::non_negative());
  validate_range("RenderSettings::detail_error", settings.detail_error, Interval::non_negative(), "pixels");
  validate_range("RenderSettings::samples", settings.samples, Interval::non_negative());
  validate_range("RenderSettings::shadow_size", settings.shadow_size, Interval::non_negative(), "texels");
  validate_range("RenderSettings::shadowed_lights", settings.shadowed_lights, Interval::non_negative());
  validate_range("RenderSettings::cascades", settings.cascades, Interval::closed(1, max_cascades));
  validate_range("RenderSettings::shadow_distance", settings.shadow_distance,
                 Interval::left_open(0, Interval::unbounded));
  if (!std::isfinite(settings.time)) throw_invalid_argument("RenderSettings::time", "finite", settings.time);
  validate_range("RenderSettings::bloom", settings.bloom, Interval::non_negative());
  validate_range("RenderSettings::ambient_occlusion", settings.ambient_occlusion, Interval::non_negative());
  validate_range("RenderSettings::ambient_occlusion_radius", settings.ambient_occlusion_radius,
                 Interval::positive());
  validate_range("RenderSettings::anisotropy", settings.anisotropy, Interval::closed(0, 16));
  validate_range("RenderSettings::transparent_layers", settings.transparent_layers, Interval::closed(0, 256));
  validate_range("RenderSettings::point_size", settings.point_size, Interval::closed(1, 64), "pixels");
  if (std::ranges::contains(settings.post_processing, nullptr))
    throw_invalid_argument("each element of RenderSettings::post_processing", "a Shader", "null");
}

DeviceCapabilities query_capabilities(const Limits& limits) {
  DeviceCapabilities capabilities(current_device(), limits);
  // The radiance and the occluders' depth are multisample textures, whose limits may be below that of
  // renderbuffers.
  int& max_samples = capabilities.device.limits.samples;
  max_samples = std::min({max_samples, gl::get_integer(GL_MAX_COLOR_TEXTURE_SAMPLES),
                          gl::get_integer(GL_MAX_DEPTH_TEXTURE_SAMPLES)});
  capabilities.has_clip_control = gl::has_clip_control();
  if (epoxy_has_gl_extension("GL_EXT_texture_filter_anisotropic"))
    capabilities.max_anisotropy = gl::get_integer(GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT);
  return capabilities;
}

int select_anisotropy(int requested, DeviceCapabilities& capabilities) {
  constexpr int gpu_default = 8;
  if (requested == 0)
    return capabilities.device.software ? 1 : std::min(gpu_default, capabilities.max_anisotropy);
  if (requested <= capabilities.max_anisotropy) return requested;
  capabilities.report_fallback(format_text(
      "used less anisotropic filtering: the device's largest degree is {}", capabilities.max_anisotropy));
  return capabilities.max_anisotropy;
}

/// Writes the fields of `block` that project positions. Depth is reversed, so that the density of floats near
/// 0 offsets the perspective division, and its relative precision is the same at every distance.
void set_projection(const FrameContext& context, bool has_clip_control, FrameBlock& block) {
  glm::dmat4 rows = glm::transpose(context.view_projection);
  const glm::dvec4 window_depth = (rows[3] - rows[2]) / 2.0;
  rows[2] = has_clip_control ? window_depth : -rows[2];
  block.view_projection = glm::transpose(rows);
  block.depth_projection = {glm::dot(glm::dvec3(window_depth), context.to_world({0, 0, -1})), window_depth.w,
                            context.is_perspective() ? 1 : 0, rows[3].w};
  block.clip_planes = {context.camera.z_near, has_clip_control ? 0 : -1, 0, 0};
}

/// Returns the camera, sky and fog fields of the frame block. The passes write the rest.
FrameBlock make_frame_block(const FrameContext& context, const Sky& sky, bool has_clip_control) {
  const float exposure = context.settings.exposure;
  const Camera& camera = context.camera;
  const View view = make_camera_view(context);
  FrameBlock block{};
  set_projection(context, has_clip_control, block);
  block.camera_right = {context.to_world({1, 0, 0}), context.aspect()};
  block.camera_up = {context.to_world({0, 1, 0}), context.settings.time};
  block.camera_forward = {context.to_world({0, 0, -1}),
                          1 / (context.is_perspective() ? camera.z_near : camera.orthographic_height)};
  block.camera_position = {camera.position, exposure};
  block.sky_zenith = {exposure * sky.zenith, context.is_perspective() ? context.half_height(1) : 0.4};
  block.sky_horizon = {exposure * sky.horizon, 0};
  block.sky_ground = {exposure * sky.ground, 0};
  block.shadow_bias = {view.error, view.error_slope, 0, 0};
  block.viewport = {1.0 / glm::dvec2(context.size), 1, 0};
  block.fog_color = {exposure * sky.fog.color, sky.fog.density};
  block.fog_shape = {sky.fog.falloff, camera.position.y - sky.fog.height, sky.fog.start, 0};
  return block;
}

}  // namespace

class Renderer::State {
 public:
  explicit State(DeviceCapabilities initial) : capabilities(std::move(initial)) {
    add_pass<LightPass>();
    add_pass<EnvironmentPass>();
    add_pass<VisibilityPass>();
    add_pass<ShadowPass>();
    add_pass<OcclusionCullingPass>();
    add_pass<AmbientOcclusionPass>();
    add_pass<OpaquePass>();
    add_pass<SkyPass>();
    add_pass<BackdropPass>();
    add_pass<TransparentPass>(capabilities, resources_.programs);
    add_pass<DebugLinePass>();
    add_pass<BloomPass>();
    add_pass<ToneMapPass>();
    add_pass<PostProcessPass>();
  }

  FrameStats draw(Scene& scene, const FrameContext& context) {
    const RenderSettings& frame_settings = context.settings;
    if (const int side = std::max(context.size.x, context.size.y);
        side > capabilities.device.limits.texture_size) {
      throw_error("size {}x{} is too large: {}", context.size.x, context.size.y,
                  capabilities.describe_shortfall(&Limits::texture_size, side));
    }
    scene.settle();
    resources_.set_anisotropy(select_anisotropy(frame_settings.anisotropy, capabilities));
    glPointSize(frame_settings.point_size);

    Frame frame{scene, context, capabilities, resources_, meshes_, lighting_, target_};
    frame.block = make_frame_block(context, scene.sky, capabilities.has_clip_control);
    // Every program has the frame block. With only `depth_only`, this checks nothing else.
    fit_features_to_device(feature::depth_only, nullptr, capabilities);
    frame.features = select_features(!context.is_perspective(), feature::orthographic) |
                     select_features(frame_settings.parallax_occlusion, feature::parallax_occlusion) |
                     select_features(frame_settings.ambient_occlusion > 0, feature::ambient_occlusion) |
                     select_features(scene.sky.fog.density > 0, feature::fog);
    frame.stats.objects = scene.drawable_count();
    for (const std::unique_ptr<Pass>& pass : passes_) {
      if (pass->is_enabled(frame)) pass->execute(frame);
    }
    if (is_srgb_texture_used()) update_srgb_texture();
    // Only now do the materials that are new in this frame reference the programs of those that they
    // replaced.
    if (++frame_count_ % release_interval == 0) resources_.release_unused();
    return frame.stats;
  }

  [[nodiscard]] const Target& get_target() const {
    if (!target_.is_allocated()) throw Error("the renderer has no frame: call Renderer::draw first");
    return target_;
  }

  /// Whether `Renderer::texture` has been called. The caller may keep the name, so every later frame updates
  /// it.
  [[nodiscard]] bool is_srgb_texture_used() const { return srgb_texture.size().x > 0; }

  /// Copies the output to `srgb_texture`. GL_FRAMEBUFFER_SRGB is off, so the values are stored unchanged.
  void update_srgb_texture() {
    srgb_texture.begin_drawing(get_target().size());
    target_.output.bind(source_unit);
    meshes_.bind_frame_block();
    resources_.programs.use_program(ProgramKind::copy);
    resources_.draw_fullscreen();
  }

  DeviceCapabilities capabilities;
  RenderTexture srgb_texture{GL_SRGB8_ALPHA8, GL_LINEAR};

 private:
  template <class PassType, class... Arguments>
  void add_pass(Arguments&... arguments) {
    passes_.push_back(std::make_unique<PassType>(arguments...));
  }

  Resources resources_{capabilities};
  MeshRenderer meshes_{resources_};
  Lighting lighting_;
  Target target_;
  std::vector<std::unique_ptr<Pass>> passes_;
  unsigned frame_count_ = 0;
};

// NOLINTNEXTLINE(modernize-pass-by-value): this is the released signature
Renderer::Renderer(const RenderSettings& initial, const Limits& limits)
    : settings(initial), state_(std::make_unique<State>(query_capabilities(limits))) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

FrameStats Renderer::draw(Scene& scene, const Camera& camera, const glm::ivec2& size) {
  validate_components("size", size, Interval::right_open(1, Interval::unbounded), "pixels");
  validate_settings(settings);
  detail::scene::validate_sky(scene.sky);
  const GlStateGuard state_guard(restores_gl_state, state_->capabilities.has_clip_control);
  return state_->draw(
      scene, {camera, size, view_projection(camera, static_cast<double>(size.x) / size.y), settings});
}

void Renderer::wait() { glFinish(); }

Image Renderer::read() const {
  const GlStateGuard state_guard(restores_gl_state, state_->capabilities.has_clip_control);
  return state_->get_target().read();
}

void Renderer::present(unsigned framebuffer, const glm::ivec2& size) const {
  const GlStateGuard state_guard(restores_gl_state, state_->capabilities.has_clip_control);
  state_->get_target().present(framebuffer, size);
}

unsigned Renderer::texture() const {
  if (!state_->is_srgb_texture_used()) {
    const GlStateGuard state_guard(restores_gl_state, state_->capabilities.has_clip_control);
    state_->update_srgb_texture();
  }
  return state_->srgb_texture.texture();
}

std::vector<std::string> Renderer::take_reductions() { return state_->capabilities.take_fallbacks(); }
const Device& Renderer::device() const { return state_->capabilities.device; }

}  // namespace orrery
