#include "render/passes/transparent_pass.hpp"

#include "geometry/numeric.hpp"

namespace orrery::detail::render {
namespace {

/// The two bounds of a layer, the two of a slab, and the two textures of a sprite.
constexpr int min_layer_texture_units = 6;

/// Binds the target, with a depth test that does not write.
void bind_target(const Frame& frame) {
  frame.target.bind_scene();
  gl::set_depth_test(GL_GEQUAL, false);
}

/// Whether the transmissive `draw` may read other pixels than its own. A smooth, thin wall does not.
bool needs_snapshot(const DrawList::Draw& draw) {
  const Material& material = **draw.material;
  return material.thickness > 0 || material.roughness > 0 || material.shader != nullptr;
}

}  // namespace

int count_exact_layers(const Frame& frame) {
  return frame.capabilities.device.limits.texture_units < min_layer_texture_units
             ? 0
             : frame.context.settings.transparent_layers;
}

void TransparentPass::draw_by_object(Frame& frame, Features features) {
  if (std::ranges::any_of(transmissive_draws_, needs_snapshot)) {
    snapshots_.begin_frame(frame, 1);
    snapshots_.capture_layer(frame, 0, features);
  }
  bind_target(frame);
  std::span<const DrawList::Draw> draws = frame.draws->blended;
  const std::span<const SpriteList::Instance> sprites = frame.sprites->instances().first(frame.stats.sprites);
  for (auto next_sprite = sprites.begin(); next_sprite != sprites.end() || !draws.empty();) {
    const float next_mesh_key = draws.empty() ? -infinity<float> : draws[0].sort_key;
    const auto sprites_end =
        std::partition_point(next_sprite, sprites.end(), [&](const SpriteList::Instance& sprite) {
          return frame.view.sort_key(sprite.position) >= next_mesh_key;
        });
    sprites_.draw(next_sprite - sprites.begin(), sprites_end - sprites.begin());
    frame.stats.draw_calls += next_sprite == sprites_end ? 0 : 1;
    next_sprite = sprites_end;
    const float next_sprite_key =
        next_sprite == sprites.end() ? -infinity<float> : frame.view.sort_key(next_sprite->position);
    // Always consume one mesh draw, so that rounding in the sprite order cannot stall the loop.
    const auto end =
        std::find_if(draws.begin() + (draws.empty() ? 0 : 1), draws.end(),
                     [&](const DrawList::Draw& draw) { return draw.sort_key < next_sprite_key; });
    frame.meshes.draw({draws.begin(), end}, features, MeshRenderer::Order::unsorted);
    draws = {end, draws.end()};
  }
}

void TransparentPass::draw_layers(Frame& frame, Features features, int max_count) {
  if (blended_draws_.empty()) {
    bind_target(frame);
    return sprites_.draw(0, frame.stats.sprites);
  }
  blended_layers_.peel(frame, blended_draws_, features, max_count);
  bind_target(frame);
  const auto bind_layer = [&](int index) {
    blended_layers_.bind_keys(index - 1, layer_previous_unit);
    blended_layers_.bind_keys(index, layer_front_unit);
    blended_layers_.bind_keys(index + 1, layer_back_unit);
  };
  for (int i = blended_layers_.count() - 1; i >= 0; --i) {
    const gl::ConditionalRender condition(blended_layers_.get_draw_condition(i));
    bind_layer(i);
    sprites_.draw(0, frame.stats.sprites);
    frame.meshes.draw(blended_draws_, features, MeshRenderer::Order::unsorted);
  }
  bind_layer(-1);
  sprites_.draw(0, frame.stats.sprites);
}

void TransparentPass::draw_slabs(Frame& frame, Features features, int max_count) {
  transmissive_layers_.peel(frame, transmissive_draws_, features, max_count);
  const int count = transmissive_layers_.count();
  const bool has_snapshots = std::ranges::any_of(transmissive_draws_, needs_snapshot);
  if (has_snapshots) snapshots_.begin_frame(frame, count);
  for (int i = count; i >= 0; --i) {
    if (i < count) {
      const gl::ConditionalRender condition(transmissive_layers_.get_draw_condition(i));
      transmissive_layers_.bind_keys(i, slab_front_unit);
      transmissive_layers_.bind_keys(i + 1, slab_back_unit);
      if (has_snapshots) snapshots_.capture_layer(frame, i, features);
      bind_target(frame);
      transmissive_layers_.bind_keys(i - 1, slab_front_unit);
      // The last layer also has the surfaces beyond `max_count`.
      transmissive_layers_.bind_keys(i + 1 < count ? i : count, slab_back_unit);
      frame.meshes.draw(transmissive_draws_, features & ~feature::layer_test, MeshRenderer::Order::unsorted);
    }
    transmissive_layers_.bind_keys(i - 1, slab_front_unit);
    transmissive_layers_.bind_keys(i, slab_back_unit);
    draw_layers(frame, features, max_count);
  }
}

void TransparentPass::execute(Frame& frame) {
  blended_draws_.clear();
  transmissive_draws_.clear();
  for (const DrawList::Draw& draw : frame.draws->blended) {
    const Material& material = **draw.material;
    (material.transmission > 0 && !material.unlit ? transmissive_draws_ : blended_draws_).push_back(draw);
  }
  const bool has_meshes = !frame.draws->blended.empty();
  if (has_meshes && frame.context.settings.transparent_layers > 0)
    frame.capabilities.clamp_to_limit(&Limits::texture_units, min_layer_texture_units,
                                      "sorted transparent surfaces by object");
  const int exact_count = has_meshes ? count_exact_layers(frame) : 0;
  // The occlusion at a pixel is that of the opaque surface behind.
  const Features features =
      (frame.features & ~feature::ambient_occlusion) |
      select_features(exact_count > 0 && !blended_draws_.empty(), feature::layer_test) |
      select_features(exact_count > 0 && !transmissive_draws_.empty(), feature::slab_test);
  if (!frame.sprites->instances().empty() && sprites_.prepare(*frame.sprites, frame.context, features)) {
    frame.stats.sprites = frame.sprites->instances().size();
    frame.target.bind_depth_copy();
  }
  frame.stats.triangles += count_triangles(frame.draws->blended);
  if (exact_count == 0) return draw_by_object(frame, features);
  frame.stats.draw_calls += frame.stats.sprites > 0 ? 1 : 0;
  if (transmissive_draws_.empty()) return draw_layers(frame, features, exact_count + 1);
  draw_slabs(frame, features, exact_count + 1);
}

}  // namespace orrery::detail::render
