#include <orrery/animation/clips.hpp>
#include <orrery/engine/scene_file.hpp>
#include <orrery/engine/viewer_scene.hpp>
#include <orrery/proxies.hpp>
#include <orrery/scene/cameras.hpp>
#include <orrery/scene/studio.hpp>

#include "core/validate.hpp"
#include "engine/hull_overlay.hpp"
#include "io/text_scanner.hpp"
#include "scene/overlay_colors.hpp"

#include <ranges>
#include <utility>

namespace orrery {

using namespace detail;

namespace {

// A value of ViewerSceneOptions::up_axis.
constexpr int y_axis = 1;

constexpr double empty_scene_radius = 5;

constexpr std::size_t default_spheres_per_model = 32;
constexpr std::size_t default_spheres_per_link = 5;

}  // namespace

ViewerScene::ViewerScene(const std::filesystem::path& file, ViewerSceneOptions options)
    : files{file},
      options_(std::move(options)),
      is_scene_file_(equals_ignoring_case(file.extension().string(), ".toml")) {
  if (is_scene_file_) {
    load_scene_file(file);
  } else {
    load_model_or_robot(file);
  }
}

void ViewerScene::load_scene_file(const std::filesystem::path& file) {
  if (const int up_axis = options_.up_axis.value_or(y_axis); up_axis != y_axis)
    throw_error("{}: up_axis must be 1 (y) for a scene file, got {}", file.string(), up_axis);
  if (options_.cover_count != 0 || !options_.cover_file.empty()) {
    throw_error(
        "{}: cover_count and cover_file must be unset, because a scene file defines its own covers; got {} "
        "and \"{}\"",
        file.string(), options_.cover_count, options_.cover_file.string());
  }
  if (options_.hull_count != 0) {
    throw_error("{}: hull_count must be 0, because a scene file defines its own colliders; got {}",
                file.string(), options_.hull_count);
  }
  if (!options_.joints.empty())
    throw_error("{}: joints must be empty, because a scene file is not a URDF robot; got {} values",
                file.string(), options_.joints.size());
  if (options_.clip) {
    throw_error(
        "{}: clip (--clip) must be unset, because each object of a scene file has its own key `clip`; got {}",
        file.string(), quote_for_message(*options_.clip));
  }
  SceneFile scene_file = read_scene(file, options_.robot);
  engine = std::move(scene_file.engine);
  render_settings = std::move(scene_file.render_settings);
  cameras = std::move(scene_file.cameras);
  warnings = std::move(scene_file.warnings);
  files = std::move(scene_file.files);
  bounds_ = merge(engine.scene.bounds(), engine.scene.sprites.bounds());
  if (bounds_.empty()) bounds_ = {{}, empty_scene_radius};
}

void ViewerScene::load_model_or_robot(const std::filesystem::path& file) {
  subject_ = read_subject(file, {options_.robot, options_.joints, /*animation=*/options_.clip.has_value()});
  if (subject_.robot) files.append_range(subject_.robot->mesh_files);
  Model model = std::move(subject_.model);
  files.append_range(model.image_files);
  files.append_range(model.auxiliary_files);
  if (!options_.cover_file.empty()) files.push_back(options_.cover_file);

  up_rotation_ = make_up_rotation(options_.up_axis.value_or(subject_.up_axis));
  root_ = engine.scene.add_group({.rotation = up_rotation_});
  subject_.model = geometry_of(model);
  try {
    Model clip_model = options_.clip ? model : Model();
    Prefab prefab = make_prefab(std::move(model), options_.generate_lods, options_.lod_method);
    const Object object = engine.scene.add(prefab, {}, root_);
    const DSphere sphere = options_.clip ? start_clip(std::move(clip_model), object, *options_.clip)
                                         : enclosing_sphere(subject_.model);
    bounds_ = transformed(sphere, engine.scene.world_transform(root_));
    cameras = std::move(prefab.cameras);
    warnings = std::move(prefab.warnings);
  } catch (const Error& error) {
    throw_error("{}: {}", file.string(), error.what());
  }
  if (bounds_.empty()) bounds_ = {{}, empty_scene_radius};
  if (bounds_.radius > 0) render_settings.ambient_occlusion_radius = static_cast<float>(bounds_.radius / 4);
  for (Camera& camera : cameras) {
    camera.position = up_rotation_ * camera.position;
    camera.rotation = up_rotation_ * camera.rotation;
  }
}

DSphere ViewerScene::start_clip(Model model, Object object, const std::string& clip) {
  const DSphere sphere = compute_clip_bounds(model, clip);
  const bool loops = !options_.clip_time;
  const double time = options_.clip_time.value_or(0);
  Animator& animator = engine.scene.get_animator(object);
  animator.play(clip, {.speed = loops ? 1.0 : 0.0, .loop = loops});
  animator.set_time(clip, time);
  engine.scene.advance_animations(0);
  if (loops) animated_model_ = model;
  subject_.model = geometry_of(pose_model(std::move(model), clip, time));
  return sphere;
}

std::vector<DSphere> ViewerScene::compute_spheres(Overlay overlay) const {
  if (animated_model_ && options_.clip) {
    if (overlay == Overlay::bounds) return {compute_clip_bounds(*animated_model_, *options_.clip)};
    if (overlay == Overlay::parts) return compute_clip_part_bounds(*animated_model_, *options_.clip);
  }
  if (overlay == Overlay::bounds) return {is_scene_file_ ? bounds_ : enclosing_sphere(subject_.model)};
  if (overlay == Overlay::parts) return part_spheres(subject_.model);
  SphereModel sphere_model;
  // Outside the try block, because its errors already name the cover file.
  if (!options_.cover_file.empty()) sphere_model = read_spheres(options_.cover_file);
  try {
    if (options_.cover_file.empty()) {
      const std::size_t default_count =
          subject_.robot ? std::min(default_spheres_per_link * subject_.model.parts.size(), max_cover_spheres)
                         : default_spheres_per_model;
      const CoverGoal goal{.count = options_.cover_count == 0 ? default_count : options_.cover_count};
      sphere_model = subject_.robot ? cover(*subject_.robot, goal, {.find_sufficient_count = false})
                                    : cover(subject_.model, goal);
    }
    return subject_.pose_spheres(sphere_model);
  } catch (const Error& error) {
    throw_error("{}: {}", (options_.cover_file.empty() ? files[0] : options_.cover_file).string(),
                error.what());
  }
}

std::vector<Collider::Part> ViewerScene::compute_hulls() const {
  const CoverGoal goal{.count = options_.hull_count};
  HullModel hull_model;
  try {
    hull_model =
        subject_.robot ? decompose_convex(*subject_.robot, goal) : decompose_convex(subject_.model, goal);
  } catch (const Error& error) {
    throw_error("{}: {}", files[0].string(), error.what());
  }
  std::map<std::string, Transform> link_poses;
  if (subject_.robot) {
    for (const auto& [link, pose] : std::views::zip(subject_.robot->links, subject_.link_poses))
      link_poses[link.name] = pose;
  }
  std::vector<Collider::Part> parts;
  for (const auto& [name, hulls] : hull_model.groups) {
    for (const ConvexHull& hull : hulls)
      parts.push_back({Shape::hull(hull.vertices).translated(hull_model.origin), link_poses[name]});
  }
  return parts;
}

float ViewerScene::add_default_lighting(const Camera& camera) {
  if (!is_scene_file_) return light_subject(engine.scene, bounds_, camera);
  if (engine.scene.lights().empty() && !engine.scene.sky.environment)
    add_key_and_fill_lights(engine.scene, camera);
  return 1;
}

Object ViewerScene::add_overlay(Overlay overlay) {
  // Indexed by Overlay.
  constexpr std::array colors{scene::bounds_overlay_color, scene::parts_overlay_color,
                              scene::cover_overlay_color};
  if (overlay == Overlay::hulls) {
    const Object object = detail::engine::add_hull_overlay(engine.scene, compute_hulls(), root_);
    bounds_ = merge(bounds_, engine.scene.bounds());
    return object;
  }
  const std::vector<DSphere> spheres = compute_spheres(overlay);
  if (!is_scene_file_)
    bounds_ = merge(bounds_, transformed(enclosing_sphere(spheres), engine.scene.world_transform(root_)));
  return show_spheres(engine.scene, spheres, colors[std::to_underlying(overlay)], root_);
}

void ViewerScene::show(Overlay overlay, bool shown) {
  const std::size_t index = std::to_underlying(overlay);
  Object& object = overlay_objects_[index];
  if (overlay == Overlay::colliders) {
    engine.show_colliders(shown);
  } else if (is_scene_file_ && overlay == Overlay::hulls) {
    engine.show_hulls(shown);
  } else if (is_scene_file_ && overlay != Overlay::bounds) {
    // For a scene file, `parts` and `cover` are the same overlay, which the engine owns.
    engine.show_spheres(shown);
    shown_[std::to_underlying(Overlay::parts)] = shown;
    shown_[std::to_underlying(Overlay::cover)] = shown;
  } else if (shown && object == Object()) {
    object = add_overlay(overlay);
  }
  if (object != Object()) engine.scene.set_hidden(object, !shown);
  shown_[index] = shown;
}

}  // namespace orrery
