// The parsed arguments and the entry point of each subcommand.
#pragma once

#include <orrery/bounds/enclosing_sphere.hpp>
#include <orrery/engine/viewer_scene.hpp>
#include <orrery/proxies/collision_shape.hpp>
#include <orrery/proxies/file_formats.hpp>
#include <orrery/proxies/input_files.hpp>
#include <orrery/proxies/robot_cover.hpp>
#include <orrery/render/renderer.hpp>
#include <orrery/robot/self_collision.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace orrery::app {

enum ExitStatus : std::uint8_t { success = 0, input_error = 1, usage_error = 2 };

/// The values of `--method`.
inline const std::vector<std::pair<std::string, FitMethod>> fit_method_names{{"exact", FitMethod::exact},
                                                                             {"bubble", FitMethod::bubble},
                                                                             {"ritter", FitMethod::ritter},
                                                                             {"box", FitMethod::box}};

struct BoundsArguments {
  std::vector<std::string> model_files;
  FitMethod method = FitMethod::exact;
  std::optional<std::string> clip;
  /// Seconds into `clip`. With no value, the sphere encloses the whole clip.
  std::optional<double> time;
  bool fit_parts = false;
  bool print_timing = false;
};

/// The values of `--precision`, apart from `all`.
inline const std::vector<std::pair<std::string, Precision>> precision_names{
    {"sphere", Precision::sphere}, {"parts", Precision::parts}, {"spheres", Precision::spheres},
    {"hull", Precision::hull},     {"hulls", Precision::hulls}, {"triangles", Precision::triangles}};

/// The values of `--interior`.
inline const std::vector<std::pair<std::string, Interior>> interior_names{
    {"closed-parts", Interior::closed_parts}, {"winding", Interior::winding}, {"hollow", Interior::hollow}};

struct CollideArguments {
  std::array<std::string, 2> files;
  std::array<Transform, 2> poses;
  /// Empty for `--precision all`, which runs the query at every precision.
  std::optional<Precision> precision = Precision::triangles;
  Interior interior = Interior::closed_parts;
};

struct CoverArguments {
  std::vector<std::string> input_files;
  CoverGoal goal;
  CoverOptions options;
  bool cover_parts = false;
  /// The coefficients of the plane ax + by + cz + d = 0.
  std::optional<glm::dvec4> floor_plane;
  RobotOptions robot;
  /// Overrides of `goal`, by link name.
  std::map<std::string, CoverGoal> link_goals;
  CoverObjective objective = CoverObjective::self_collision;
  std::string srdf_file;
  /// Joint values, or the name of a pose in `srdf_file`.
  std::optional<std::string> home;
  /// Has the locked joints, the skipped links, and an attached object without its model.
  RobotSetup setup;
  std::string attached_file;
  PlannerOptions planner;
  std::string output_file;
  std::optional<SphereFormat> format;
  /// If not empty, the spheres in this file are measured, and none are fitted.
  std::string check_file;
  bool require_covered = false;
};

struct DecomposeArguments {
  std::vector<std::string> input_files;
  CoverGoal goal;
  DecompositionOptions options;
  /// In kg/m^3.
  double density = default_hull_density;
  RobotOptions robot;
  std::string output_file;
  std::optional<HullFormat> format;
};

/// The arguments of `render` and `view`.
struct RenderArguments {
  std::string input_file;
  std::string output_file;
  glm::ivec2 image_size{1280, 720};
  /// The camera's position, in the input file's coordinates.
  std::optional<glm::dvec3> eye;
  /// The point that the camera looks at, in the input file's coordinates.
  std::optional<glm::dvec3> target;
  /// The 1-based index of a camera in the input file, or 0 to frame the model.
  std::optional<std::size_t> camera_number;
  bool orthographic = false;
  /// Linear RGB.
  std::optional<glm::vec3> background;
  std::vector<ViewerScene::Overlay> overlays;
  /// Draws a robot's collision geometry, even without an overlay.
  bool draw_collision = false;
  ViewerSceneOptions scene_options;
  /// Only the exposure, the samples, the shadow size and the time are used.
  RenderSettings settings;
  std::string environment_file;
  // Each of these overrides a scene file's setting.
  std::optional<ToneMapper> tone_mapper;
  std::optional<float> bloom;
  std::optional<float> ambient_occlusion;
};

/// Each pose is text for `parse_pose`.
struct SelfCollisionArguments {
  std::string urdf_file;
  std::string srdf_file;
  std::string output_file;
  /// If set, this pose is checked, and the pairs are not listed.
  std::optional<std::string> joints;
  std::optional<std::string> home;
  std::string locked_joints;
  SelfCollisionOptions options;
  RobotOptions robot;
};

struct SimulateArguments {
  std::string scene_file;
  double seconds = 0;
  RobotOptions robot;
};

struct DemoArguments {
  bool headless = false;
  bool autopilot = false;
  bool benchmark = false;
  std::string output_file = "orrery-demo.png";
};

/// The arguments of the subcommands that need the engine layer.
struct EngineArguments {
  const RenderArguments& render;
  const SimulateArguments& simulate;
  const DemoArguments& demo;
};

/// Returns the extension of `file` in lower case, including the dot.
std::string get_lowercase_extension(const std::string& file);

// Each function runs one subcommand. `json` selects JSON Lines instead of text on standard output.
ExitStatus run_bounds(const BoundsArguments& arguments, bool json);
ExitStatus run_cover(const CoverArguments& arguments, bool json);
ExitStatus run_cover_check(const CoverArguments& arguments, bool json);
ExitStatus run_decompose(const DecomposeArguments& arguments, bool json);
ExitStatus run_collide(const CollideArguments& arguments, bool json);
ExitStatus run_self_collision(const SelfCollisionArguments& arguments, bool json);
ExitStatus run_render(const RenderArguments& arguments, bool json);
ExitStatus run_view(const RenderArguments& arguments, bool json);
ExitStatus run_doctor(bool json);
ExitStatus run_simulate(const SimulateArguments& arguments, bool json);
ExitStatus run_demo(const DemoArguments& arguments, bool json);

/// Runs the subcommand `name`, which is render, view, simulate, demo or doctor. The program orrery does so by
/// replacing itself with orrery-engine, which receives the command line `argv`.
ExitStatus run_engine_command(std::string_view name, const EngineArguments& arguments, bool json,
                              char** argv);

}  // namespace orrery::app
