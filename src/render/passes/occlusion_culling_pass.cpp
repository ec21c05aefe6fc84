#include "render/passes/occlusion_culling_pass.hpp"

namespace orrery::detail::render {
namespace {

/// The number of frames that skip the pass after one in which it saved no time.
constexpr int retry_interval = 60;

/// Returns the number of triangles that take as long to draw as the pass takes, apart from the occluders.
std::size_t estimate_cost_in_triangles(const Frame& frame) {
  constexpr std::size_t gpu_cost = 2'000'000;
  constexpr std::size_t min_software_cost = 10'000;
  constexpr std::size_t software_samples_per_triangle = 24;
  if (!frame.capabilities.device.software) return gpu_cost;
  const glm::ivec2 size = frame.context.size;
  return min_software_cost +
         static_cast<std::size_t>(size.x) * size.y * frame.target.samples() / software_samples_per_triangle;
}

}  // namespace

void OcclusionCullingPass::collect_occluders(Frame& frame) {
  // An occluder's radius is at least this fraction of half the height of the view at its distance.
  constexpr double min_size = 0.2;
  const FrameContext& context = frame.context;
  const scene::ViewQuery query{frame.view, [&context](const Sphere& sphere) {
                                 const double distance =
                                     glm::distance(glm::dvec3(sphere.center), context.camera.position);
                                 return sphere.radius > min_size * context.half_height(distance);
                               }};
  frame.meshes.collect(frame.scene, {&query, 1});
  occluders_.clear();
  std::ranges::copy_if(frame.meshes.get_draws(0).opaque, std::back_inserter(occluders_),
                       [](const DrawList::Draw& draw) {
                         // Alpha masks and shaders can discard fragments.
                         return (*draw.material)->alpha == AlphaMode::opaque && !(*draw.material)->shader;
                       });
}

void OcclusionCullingPass::draw_occluders(Frame& frame) {
  const int samples = frame.target.samples();
  depth_.begin_drawing(frame.context.size, samples);
  gl::clear_depth();
  gl::set_depth_test(GL_GEQUAL, true);
  frame.meshes.draw(occluders_, feature::depth_only, MeshRenderer::Order::by_state);

  const glm::ivec2 tile_count = DepthPyramid::count_tiles(frame.context.size);
  tiles_.begin_drawing(tile_count);
  depth_.bind(source_unit);
  frame.resources.programs.use_program(ProgramKind::farthest_depth,
                                       select_features(samples > 1, feature::multisample));
  frame.resources.draw_fullscreen();
  tile_depths_.resize(static_cast<std::size_t>(tile_count.x) * tile_count.y);
  glReadPixels(0, 0, tile_count.x, tile_count.y, GL_RED, GL_FLOAT, tile_depths_.data());
  pyramid_.build(frame.context, frame.block, tile_depths_);
}

void OcclusionCullingPass::execute(Frame& frame) {
  if (frames_until_retry_ > 0) {
    --frames_until_retry_;
    return;
  }
  const auto count_camera_triangles = [&] {
    return count_triangles(frame.draws->opaque) + count_triangles(frame.draws->blended);
  };
  const std::size_t triangle_count = count_camera_triangles();
  std::size_t cost = estimate_cost_in_triangles(frame);
  if (triangle_count < 2 * cost) return;

  collect_occluders(frame);
  cost += count_triangles(occluders_);
  scene::ViewQuery query{frame.view};
  if (!occluders_.empty() && triangle_count >= 2 * cost) {
    draw_occluders(frame);
    query.filter = [this](const Sphere& sphere) { return !pyramid_.is_occluded(sphere); };
  }
  frame.meshes.collect(frame.scene, {&query, 1});
  frame.draws = &frame.meshes.get_draws(0);
  if (triangle_count - count_camera_triangles() < cost) frames_until_retry_ = retry_interval;
}

}  // namespace orrery::detail::render
