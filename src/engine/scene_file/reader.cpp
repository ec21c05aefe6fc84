// The top level of a scene file: its version, physics settings, sky, lights and cameras.
#include <orrery/scene/cameras.hpp>

#include "engine/scene_file/table_readers.hpp"
#include "engine/scene_file/toml_parser.hpp"
#include "io/text_file.hpp"
#include "io/text_scanner.hpp"
#include "scene/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::engine;

namespace {

constexpr std::string_view root_keys =
    "version physics render sky material object joint light camera sprite emitter backdrop";

void validate_version(const TomlTableReader& root) {
  if (!root.has_key("version"))
    root.throw_key_error("version", "is missing; begin the file with: version = 1");
  if (!root.find_value("version")->is_number()) root.throw_invalid_value("version", "1, without quotes");
  int version = 0;
  root.read("version", version);
  if (version != SceneFile::version)
    root.throw_key_error("version",
                         format_text("is {}, but this release of Orrery reads version 1", version));
}

WorldSettings read_world_settings(const TomlTableReader& table) {
  WorldSettings settings;
  table.read("gravity", settings.gravity);
  table.read("step", settings.step);
  table.read("substeps", settings.substeps);
  table.read("sleep_speed", settings.sleep_speed);
  return settings;
}

void read_render_settings(const TomlTableReader& table, RenderSettings& settings) {
  constexpr int no_tone_mapper = 2;
  // Every value is stored as a float.
  constexpr double max_value = 1e30;
  const int tone_mapper = table.read_enum_index("tone_mapper", "neutral agx none", 0);
  settings.tone_mapping = tone_mapper != no_tone_mapper;
  if (settings.tone_mapping) settings.tone_mapper = static_cast<ToneMapper>(tone_mapper);
  table.read_in_range("exposure", settings.exposure, Interval::closed(0, max_value), "");
  table.read_in_range("bloom", settings.bloom, Interval::closed(0, max_value), "");
  table.read_in_range("ambient_occlusion", settings.ambient_occlusion, Interval::closed(0, max_value), "");
  table.read_in_range("ambient_occlusion_radius", settings.ambient_occlusion_radius,
                      Interval::closed(1 / max_value, max_value), "m");
  table.read_in_range("anisotropy", settings.anisotropy, Interval::closed(0, 16), "");
  table.read_in_range("transparent_layers", settings.transparent_layers, Interval::closed(0, 256), "");
  table.read_in_range("point_size", settings.point_size, Interval::closed(1, 64), "pixels");
}

void read_fog(const TomlTableReader& table, Fog& fog) {
  if (!table.read("density", fog.density))
    table.throw_key_error("density", "is missing; fog needs one, such as 0.02");
  table.read_color("color", fog.color);
  table.read("start", fog.start);
  table.read("height", fog.height);
  table.read("falloff", fog.falloff);
  table.with_line_context([&] { scene::validate_sky({.fog = fog}); });
}

void read_sky(const TomlTableReader& table, AssetCache& assets, Sky& sky) {
  table.read_color("zenith", sky.zenith);
  table.read_color("horizon", sky.horizon);
  table.read_color("ground", sky.ground);
  if (table.has_key("background")) table.read_color("background", sky.background.emplace());
  if (table.has_key("environment")) {
    const std::filesystem::path file = assets.resolve_file(table, "environment");
    table.with_line_context(
        "environment", [&] { sky.environment = std::make_shared<const HdrImage>(read_hdr_image(file)); });
  } else {
    table.warn_if_present("environment_intensity environment_rotation shows_environment",
                          "has no effect without environment");
  }
  table.read("environment_intensity", sky.environment_intensity);
  table.read_angle("environment_rotation", sky.environment_rotation);
  table.read("shows_environment", sky.shows_environment);
  sky.fog.color = sky.horizon;
  table.for_each_table("fog", "density color start height falloff",
                       [&](const TomlTableReader& fog_table) { read_fog(fog_table, sky.fog); });
  table.with_line_context([&] { scene::validate_sky(sky); });
}

Light read_light(const TomlTableReader& table) {
  Light light{.type = static_cast<Light::Type>(table.read_enum_index("type", "directional point spot", 0))};
  if (light.type == Light::Type::directional)
    table.warn_if_present("position range", "has no effect on a directional light; add type = \"point\"");
  if (light.type != Light::Type::spot)
    table.warn_if_present("inner_angle outer_angle", "has no effect without type = \"spot\"");
  table.read("position", light.position);
  table.read("direction", light.direction);
  table.read_color("color", light.color);
  table.read("intensity", light.intensity);
  table.read("range", light.range);
  table.read("shadows", light.shadows);
  table.read_angle("inner_angle", light.inner_angle, 90);
  table.read_angle("outer_angle", light.outer_angle, 90);
  return light;
}

Camera read_camera(const TomlTableReader& table) {
  glm::dvec3 position(0, 2, 10);
  glm::dvec3 target(0);
  table.read("position", position);
  table.read("target", target);
  Camera camera = look_at(position, target);
  table.read_angle("field_of_view", camera.field_of_view);
  table.read("orthographic_height", camera.orthographic_height);
  if (camera.orthographic_height == 0 &&
      !(camera.field_of_view > 0 && camera.field_of_view < glm::radians(180.0)))
    table.throw_invalid_value("field_of_view", "in (0, 180) degrees");
  table.read("near", camera.z_near);
  table.read("far", camera.z_far);
  // Validates the camera while its line number is still known.
  static_cast<void>(view_projection(camera, 1));
  return camera;
}

void read_root_table(const TomlTableReader& root, const RobotOptions& robot_options, SceneFile& scene_file) {
  validate_version(root);
  Engine& engine = scene_file.engine;
  root.for_each_table("physics", "gravity step substeps sleep_speed", [&](const TomlTableReader& table) {
    engine.world = World(read_world_settings(table));
  });
  root.for_each_table(
      "render",
      "exposure tone_mapper bloom ambient_occlusion ambient_occlusion_radius anisotropy transparent_layers "
      "point_size",
      [&](const TomlTableReader& table) { read_render_settings(table, scene_file.render_settings); });
  AssetCache assets(scene_file);
  root.for_each_table("sky",
                      "zenith horizon ground background environment environment_intensity "
                      "environment_rotation shows_environment fog",
                      [&](const TomlTableReader& table) { read_sky(table, assets, engine.scene.sky); });
  root.for_each_table("light",
                      "type position direction color intensity range inner_angle outer_angle shadows",
                      [&](const TomlTableReader& table) { engine.scene.add(read_light(table)); });
  root.for_each_table(
      "camera", "position target field_of_view orthographic_height near far",
      [&](const TomlTableReader& table) { scene_file.cameras.push_back(read_camera(table)); });
  if (!scene_file.cameras.empty()) engine.camera = scene_file.cameras[0];

  read_sprites(root, assets, engine.scene);
  const BodiesByName bodies = read_objects(root, assets, robot_options, scene_file);
  scene_file.joints = read_joints(root, bodies, engine.world);
}

/// Reads and parses `file`. If the extension is not .toml, a parse error also names the expected format.
toml::table parse_scene_file(const std::filesystem::path& file) {
  const std::string text = read_text_file(file, SceneFile::max_bytes);
  try {
    return parse_toml(text);
  } catch (const Error& error) {
    if (equals_ignoring_case(file.extension().string(), ".toml")) throw;
    throw_error("{}; expected a scene file in TOML", error.what());
  }
}

}  // namespace

SceneFile read_scene(const std::filesystem::path& file, const RobotOptions& robot_options) {
  const std::string file_name = file.string();
  try {
    const toml::table document = parse_scene_file(file);
    SceneFile scene_file;
    scene_file.files.push_back(file);
    std::vector<std::string> warnings;
    read_root_table(TomlTableReader(document, root_keys, warnings), robot_options, scene_file);
    for (const std::string& warning : warnings)
      scene_file.warnings.push_back(format_text("{}: {}", file_name, warning));
    return scene_file;
  } catch (const Error& error) {
    throw_error("{}: {}", file_name, error.what());
  } catch (const std::bad_alloc&) {
    throw_error("{}: there is not enough memory for this scene", file_name);
  }
}

}  // namespace orrery
