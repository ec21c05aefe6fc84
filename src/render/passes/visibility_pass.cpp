#include "render/passes/visibility_pass.hpp"

#include <orrery/scene/cameras.hpp>

#include "render/passes/transparent_pass.hpp"

namespace orrery::detail::render {
namespace {

int select_sample_count(const Frame& frame) {
  // gl_SampleMask[0] has 32 bits.
  constexpr int max_samples = 32;
  const Device& device = frame.capabilities.device;
  const int samples = frame.context.settings.samples;
  if (samples == 0) return device.software ? 1 : std::clamp(device.limits.samples, 1, 4);
  return std::clamp(frame.capabilities.clamp_to_limit(&Limits::samples, samples, "used fewer samples"), 1,
                    max_samples);
}

/// Whether the rasteriser's depth is too coarse for the scene. Without clip control its resolution at the
/// distance d is d^2 / (2^24 z_near), which is 6e-5 d at 1,000 times `z_near`.
bool needs_fragment_depth(const Frame& frame) {
  constexpr double max_depth_ratio = 1000;
  if (frame.capabilities.has_clip_control || !frame.context.is_perspective()) return false;
  const Camera& camera = frame.context.camera;
  const DSphere extent = frame.context.get_scene_extent(frame.scene);
  return std::min(glm::distance(extent.center, camera.position) + extent.radius, camera.z_far) >
         max_depth_ratio * camera.z_near;
}

/// Whether `draws` has enough small triangles for `DeferredShading` to save more than its lighting pass
/// costs.
bool should_defer(const Frame& frame, std::span<const DrawList::Draw> draws) {
  constexpr std::size_t max_pixels_per_triangle = 8;
  const glm::ivec2 size = frame.context.size;
  return max_pixels_per_triangle * frame.meshes.count_deferrable_triangles(draws, frame.features) >
         static_cast<std::size_t>(size.x) * size.y;
}

}  // namespace

View make_camera_view(const FrameContext& context) {
  const double error_fraction = 2 * context.settings.detail_error / static_cast<float>(context.size.y);
  // At the viewport corners, distance exceeds depth by this factor, so a pixel subtends a smaller angle.
  const double corner_scale = std::hypot(1, context.half_height(1) * std::hypot(1, context.aspect()));
  const Camera& culling_camera = context.settings.cull_for.value_or(context.camera);
  return {
      .eye = context.camera.position,
      .frustum = make_frustum(view_projection(culling_camera, context.aspect()), culling_camera.position),
      .error = error_fraction * context.half_height(0),
      .error_slope = context.is_perspective() ? error_fraction * context.half_height(1) / corner_scale : 0,
      .ahead = context.to_world({0, 0, -1})};
}

void VisibilityPass::prepare_target(Frame& frame) {
  const RenderSettings& settings = frame.context.settings;
  const int samples = select_sample_count(frame);
  has_blended_ = has_blended_ || !frame.draws->blended.empty() || !sprites_.instances().empty() ||
                 !frame.scene.backdrops.empty() || !frame.scene.debug_lines.empty();
  // If nothing reads or blends the radiance, the surface shaders can tone-map it and give the same image.
  // That saves a software driver a pass over every pixel.
  const bool has_radiance = !frame.capabilities.device.software || samples > 1 || has_blended_ ||
                            settings.bloom > 0 || !settings.post_processing.empty();
  frame.target.reserve(frame.context.size, samples, has_radiance);
  frame.block.viewport.z = static_cast<float>(frame.target.samples());
  frame.features |= select_features(samples > 1, feature::multisample) |
                    select_features(!has_radiance, select_tone_mapping(settings) | feature::srgb_output);
}

void VisibilityPass::list_queries(Frame& frame, const View& culled_view) {
  const bool is_culling = frame.context.settings.culling;
  queries_.assign(1, {frame.view});
  if (!is_culling) queries_.push_back({culled_view});
  frame.first_shadow_view = queries_.size();
  if ((frame.features & feature::shadows) == 0) return;
  for (const auto* set : {&frame.lighting.directional_shadows, &frame.lighting.local_shadows}) {
    for (auto [matrix, view] : set->views) {
      if (!is_culling) view.frustum = view.second_frustum = {};
      queries_.push_back({view});
    }
  }
}

void VisibilityPass::execute(Frame& frame) {
  frame.view = make_camera_view(frame.context);
  const View culled_view = frame.view;
  if (!frame.context.settings.culling) frame.view.frustum = {};
  sprites_.collect(frame.scene.sprites, frame.view);
  frame.sprites = &sprites_;
  frame.view.separate_blended = !sprites_.instances().empty() && count_exact_layers(frame) == 0;
  list_queries(frame, culled_view);
  frame.meshes.collect(frame.scene, queries_);
  frame.draws = &frame.meshes.get_draws(0);
  prepare_target(frame);
  frame.features |= select_features(needs_fragment_depth(frame), feature::fragment_depth);

  const Device& device = frame.capabilities.device;
  // Disabling culling must not change the image, so this choice always uses the culled draws.
  frame.is_deferred = device.software && frame.target.samples() == 1 &&
                      DeferredShading::is_supported(device.limits) &&
                      should_defer(frame, frame.meshes.get_draws(frame.first_shadow_view - 1).opaque);
  frame.bind_camera();
}

}  // namespace orrery::detail::render
