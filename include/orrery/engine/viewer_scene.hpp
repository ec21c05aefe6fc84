// The scene that the `orrery view` and `orrery render` commands display.
#pragma once

#include <orrery/engine/engine.hpp>
#include <orrery/proxies/posed_subject.hpp>

namespace orrery {

/// How a ViewerScene loads its file and obtains its sphere cover and its hulls.
struct ViewerSceneOptions {
  /// The file's up axis: 0 for X, 1 for Y or 2 for Z. The default is Z for a robot, and otherwise Y.
  std::optional<int> up_axis{};
  /// The options for reading a URDF robot.
  RobotOptions robot{};
  /// Whether to generate levels of detail for a model or robot.
  bool generate_lods = true;
  /// The number of spheres in the cover. 0 selects 32 for a model, or 5 per link for a robot.
  std::size_t cover_count = 0;
  /// A sphere file to display as the cover. If it is empty, a cover is computed.
  std::filesystem::path cover_file{};
  /// The maximum number of hulls for a model, or for each link of a robot. 0 selects the default goal of
  /// `decompose_convex`.
  std::size_t hull_count = 0;
  /// The pose of a robot, for `Kinematics::make_configuration`. If it is empty, every joint is at zero.
  JointValues joints{};
  /// The method that generates the levels of detail. For one image, `LodMethod::clustering` is the faster.
  LodMethod lod_method = LodMethod::edge_collapse;
  /// The name or the index of a model's clip. It loops as the engine advances, unless `clip_time` is set.
  std::optional<std::string> clip{};
  /// The time in seconds at which `clip` is held. The overlays are then those of that pose. Otherwise the
  /// spheres enclose the whole clip, and a cover or a decomposition is that of its first pose.
  std::optional<double> clip_time{};
};

/// A model, URDF robot or scene file loaded into an Engine, with optional overlays.
class ViewerScene {
 public:
  /// The overlays. For a scene file, `parts` and `cover` both control `Engine::show_spheres`, and `hulls`
  /// controls `Engine::show_hulls`.
  enum class Overlay : std::uint8_t {
    bounds,     ///< The bounding sphere of the whole model or scene.
    parts,      ///< The bounding sphere of each part of the model.
    cover,      ///< The model's sphere cover.
    hulls,      ///< The model's convex decomposition.
    colliders,  ///< The colliders of a scene file's bodies, as in `Engine::show_colliders`.
  };

  /// Loads `file` with `options`. A `.toml` extension selects a scene file, and `is_robot_file` a robot.
  /// Throws Error if `file` cannot be loaded, `options.up_axis` is out of range, or `options` sets a cover,
  /// a hull count or an up axis other than Y for a scene file; and if `options.joints` is invalid, or is set
  /// for a file that is not a robot; and if the file has no clip `options.clip`.
  explicit ViewerScene(const std::filesystem::path& file, ViewerSceneOptions options = {});

  /// Sets whether `overlay` is `shown`. It is computed when it is first shown.
  /// Throws Error if it cannot be computed, or the cover file is invalid or does not match the model.
  void show(Overlay overlay, bool shown);
  /// Returns whether `overlay` is currently shown.
  [[nodiscard]] bool is_shown(Overlay overlay) const { return shown_[static_cast<std::size_t>(overlay)]; }

  /// Returns a world-space sphere that encloses the contents. For a model or robot, it also encloses every
  /// overlay that has been shown.
  [[nodiscard]] const DSphere& bounds() const { return bounds_; }
  /// Returns the rotation from the file's coordinates to world space, in which Y is up.
  [[nodiscard]] const glm::dquat& up_rotation() const { return up_rotation_; }

  /// Adds lights oriented to `camera` if the file has none and the sky has no environment image, and returns
  /// the exposure to render with. A scene file keeps its sky and has an exposure of 1.
  float add_default_lighting(const Camera& camera);

  /// The loaded scene and world.
  Engine engine;
  /// A scene file's render settings. For a model, the ambient occlusion radius suits its size.
  RenderSettings render_settings;
  /// The file's cameras, in world space.
  std::vector<Camera> cameras;
  /// The warnings from loading the file.
  std::vector<std::string> warnings;
  /// Every input file, starting with the constructor's `file`.
  std::vector<std::filesystem::path> files;

 private:
  void load_scene_file(const std::filesystem::path& file);
  void load_model_or_robot(const std::filesystem::path& file);
  /// Plays `clip` on `object`, the instance of `model`, and poses `subject_`. Returns the sphere of the whole
  /// clip in the file's coordinates, so that every time has the same camera.
  DSphere start_clip(Model model, Object object, const std::string& clip);
  /// Returns the spheres of `overlay`, in the file's coordinates.
  [[nodiscard]] std::vector<DSphere> compute_spheres(Overlay overlay) const;
  /// Returns the convex decomposition, in the file's coordinates.
  [[nodiscard]] std::vector<Collider::Part> compute_hulls() const;
  /// Adds the object of `overlay` to the scene, and extends `bounds_` to enclose it.
  Object add_overlay(Overlay overlay);

  ViewerSceneOptions options_;
  bool is_scene_file_ = false;
  /// Its model has only positions and triangles.
  PosedSubject subject_;
  /// The model with its clips, if one of them loops.
  std::optional<Model> animated_model_;
  glm::dquat up_rotation_{1, 0, 0, 0};
  DSphere bounds_;
  /// The group that applies `up_rotation_`.
  Object root_;
  /// Indexed by Overlay. An overlay that has never been shown has a default handle.
  std::array<Object, 5> overlay_objects_{};
  std::array<bool, 5> shown_{};
};

}  // namespace orrery
