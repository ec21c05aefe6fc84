#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/engine/engine.hpp>
#include <orrery/scene/cameras.hpp>
#include <orrery/scene/studio.hpp>
#include <orrery/window/controls.hpp>

#include "engine/collider_wireframe.hpp"
#include "engine/hull_overlay.hpp"
#include "geometry/validate.hpp"
#include "physics/validate.hpp"
#include "scene/overlay_colors.hpp"

namespace orrery {

using namespace detail;

namespace {

/// Whether `prefab` is one untransformed mesh instance, which needs no group object.
bool is_single_mesh(const Prefab& prefab) {
  return prefab.pieces.size() == 1 && prefab.lights.empty() && prefab.pieces[0].transforms.size() == 1 &&
         prefab.pieces[0].transforms[0] == glm::dmat4(1);
}

}  // namespace

Entity Engine::place(const Prop& prop, const Pose& pose) {
  const Prefab& prefab = prop.prefab();
  const Object object = is_single_mesh(prefab)
                            ? scene.add(prefab.pieces[0].geometry, prefab.pieces[0].material, pose)
                            : scene.add(prefab, pose);
  return {object, {}};
}

Entity Engine::add(const Prop& prop, const BodyOptions& options) {
  const bool is_dynamic = options.type == BodyType::dynamic;
  Entity entity = place(prop, {options.position, options.rotation});
  try {
    entity.body = world.add(prop.collider(is_dynamic), options);
  } catch (const Error&) {
    scene.remove(entity.object);
    throw;
  }
  if (records_.size() <= entity.body.index) records_.resize(entity.body.index + 1);
  EntityRecord& record = records_[entity.body.index];
  // The slot's previous body may have been removed through `world`, which leaves its overlays in the scene.
  remove_overlay(record.sphere_overlay);
  remove_overlay(record.hull_overlay);
  remove_overlay(record.collider_overlay);
  record = {entity};
  return entity;
}

void Engine::remove(const Entity& entity) {
  const bool has_object = scene.contains(entity.object);
  const bool has_body = world.contains(entity.body);
  if (!has_object && !has_body) {
    throw_error("entity is stale (object index {}, body index {}): neither its object nor its body exists",
                entity.object.index, entity.body.index);
  }
  if (has_object) scene.remove(entity.object);
  if (entity.body != Body() && entity_of(entity.body).body == entity.body) records_[entity.body.index] = {};
  if (has_body) world.remove(entity.body);
}

Entity Engine::entity_of(Body body) const {
  const bool has_record = body.index < records_.size() && records_[body.index].entity.body == body;
  return has_record ? records_[body.index].entity : Entity();
}

void Engine::sync_object_poses(bool interpolate) {
  for (const Body body : world.moved()) {
    const Object object = entity_of(body).object;
    if (!scene.contains(object) || !world.contains(body)) continue;
    const Transform pose = interpolate ? world.smooth_pose(body) : world.pose(body);
    scene.set_pose(object, {pose.position, pose.rotation});
  }
}

Voice Engine::play(const Sound& sound, Object object, PlayOptions options) {
  const glm::dvec3 local_position = options.position.value_or(glm::dvec3(0));
  options.position = scene.world_transform(object) * glm::dvec4(local_position, 1);
  sync_audio();
  const Voice voice = audio.play(sound, options);
  attached_voices_.push_back({voice, object, local_position, options.loop});
  return voice;
}

void Engine::sync_audio() {
  if (camera) audio.set_listener({camera->position, camera->rotation});
  std::erase_if(attached_voices_, [&](const AttachedVoice& attached) {
    return !audio.is_playing(attached.voice) || (!scene.contains(attached.object) && !attached.is_looping);
  });
  for (const AttachedVoice& attached : attached_voices_) {
    if (scene.contains(attached.object)) {
      audio.set_position(attached.voice,
                         scene.world_transform(attached.object) * glm::dvec4(attached.local_position, 1));
    } else {
      audio.stop(attached.voice);
    }
  }
}

void Engine::set_paused(bool paused) {
  if (paused == is_paused_) return;
  is_paused_ = paused;
  paused ? audio.pause_voices() : audio.resume_voices();
}

void Engine::advance(double seconds) {
  validate_range("seconds", seconds, Interval::non_negative());
  if (is_paused_) seconds = 0;
  world.advance(seconds);
  sync_object_poses(/*interpolate=*/true);
  // The world clamps a long frame. Clamping the scene's time too keeps the two synchronised.
  const double scene_seconds =
      std::min(seconds, std::max(detail::physics::max_frame_duration, world.settings().step));
  scene.advance_animations(scene_seconds);
  scene.sprites.advance(scene_seconds);
  sync_audio();
}

void Engine::simulate(double seconds) {
  validate_range("seconds", seconds, Interval::closed(0, 1e9));
  // Replaces the interpolated poses from `advance`, even if no step follows.
  sync_object_poses(/*interpolate=*/false);
  for (auto steps_left = std::llround(seconds / world.settings().step); steps_left > 0; --steps_left) {
    world.step();
    sync_object_poses(/*interpolate=*/false);
    if (world.awake_count() == 0 && !world.has_step_callback()) break;
  }
  scene.advance_animations(seconds);
  scene.sprites.advance(seconds);
}

bool Engine::is_dynamic_entity(const Entity& entity) const {
  return scene.contains(entity.object) && world.contains(entity.body) &&
         std::isfinite(world.mass(entity.body));
}

void Engine::remove_overlay(Object overlay) {
  if (scene.contains(overlay)) scene.remove(overlay);
}

void Engine::show_spheres(bool shown) {
  // Prevents z-fighting between a spherical prop and its overlay.
  constexpr double radius_inflation = 1.02;
  for (EntityRecord& record : records_) {
    remove_overlay(record.sphere_overlay);
    const Entity& entity = record.entity;
    if (!shown || !is_dynamic_entity(entity)) continue;
    const Collider collider = world.collider(entity.body);
    const auto& [shape, transform] = collider.parts()[0];
    std::vector<DSphere> spheres = shape.balls();
    for (DSphere& sphere : spheres) sphere = {transform(sphere.center), transform.scale * sphere.radius};
    if (spheres.empty()) spheres.push_back(collider.bounds());
    for (DSphere& sphere : spheres) sphere.radius *= radius_inflation;
    record.sphere_overlay =
        orrery::show_spheres(scene, spheres, detail::scene::cover_overlay_color, entity.object);
  }
}

void Engine::show_hulls(bool shown) {
  for (EntityRecord& record : records_) {
    remove_overlay(record.hull_overlay);
    if (!shown || !is_dynamic_entity(record.entity)) continue;
    const Collider collider = world.collider(record.entity.body);
    record.hull_overlay = detail::engine::add_hull_overlay(scene, collider.parts(), record.entity.object);
  }
}

void Engine::show_colliders(bool shown) {
  constexpr glm::vec4 dynamic_color{0.05F, 1, 0.15F, 1};
  constexpr glm::vec4 static_color{1, 0.35F, 0.02F, 1};
  // Bodies that share a collider share its wireframe, so that it is instanced.
  std::map<const Collider::Part*, std::optional<Geometry>> wireframes;
  for (EntityRecord& record : records_) {
    remove_overlay(record.collider_overlay);
    const Entity& entity = record.entity;
    if (!shown || !scene.contains(entity.object) || !world.contains(entity.body)) continue;
    const Collider collider = world.collider(entity.body);
    const glm::dvec3 origin = collider.bounds().center;
    const auto [entry, inserted] = wireframes.try_emplace(collider.parts().data());
    std::optional<Geometry>& wireframe = entry->second;
    if (inserted) {
      if (Mesh mesh = detail::engine::make_collider_wireframe(collider, origin); !mesh.lines.empty())
        wireframe.emplace(std::move(mesh));
    }
    if (!wireframe) continue;
    const Material material{.color = is_dynamic_entity(entity) ? dynamic_color : static_color, .unlit = true};
    record.collider_overlay = scene.add(*wireframe, material, {.position = origin}, entity.object);
  }
}

void Engine::run(const WindowOptions& options, const std::function<void(Window&)>& each_frame) {
  Window window(options);
  run(window, each_frame);
}

void Engine::run(Window& window, const std::function<void(Window&)>& each_frame) {
  const DSphere bounds = merge(scene.bounds(), scene.sprites.bounds());
  const glm::dvec2 viewport_size = glm::max(window.size(), 1);
  CameraControls controls{camera ? *camera : frame(bounds, viewport_size.x / viewport_size.y)};
  // The orbit pivot is at the distance of the scene's centre, but well beyond the near plane.
  controls.distance =
      std::max(glm::distance(controls.camera.position, bounds.center), 10 * controls.camera.z_near);
  // The near plane from `frame` suits a fixed viewpoint, and would clip objects that the user flies up to.
  if (!camera) controls.camera.z_near = controls.distance / 300;
  camera = controls.camera;

  while (window.next_frame()) {
    const Input& input = window.input();
    if (quit_on_escape && input.pressed(Key::escape)) window.close();
    advance(input.seconds);
    if (!is_paused_) window.renderer().settings.time += input.seconds;
    if (each_frame) {
      each_frame(window);
    } else {
      controls.update(input, window.size().y);
      camera = controls.camera;
    }
    sync_audio();
    window.draw(scene, camera.value_or(controls.camera));
  }
}

}  // namespace orrery
