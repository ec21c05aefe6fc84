// The options of `orrery render` and `orrery view`.
#pragma once

#include "options.hpp"

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>

namespace orrery::app {

inline void add_camera_options(CLI::App& command, RenderArguments& arguments) {
  const auto add_point_option = [&](const char* name, const char* help, std::optional<glm::dvec3>& point) {
    return add_parsed_option(command, name, "X,Y,Z", help, "three finite numbers x,y,z",
                             [&point](const std::string& text) {
                               const std::vector<double> numbers = parse_numbers(text);
                               if (numbers.size() == 3) point = {numbers[0], numbers[1], numbers[2]};
                               return point.has_value();
                             });
  };
  CLI::Option* eye = add_point_option("--eye", "Camera position", arguments.eye);
  CLI::Option* target = add_point_option(
      "--target", "Point that the camera looks at; by default the model's centre", arguments.target);
  command
      .add_option("--camera", arguments.camera_number,
                  "Use the file's Nth camera instead of its first; 0 frames the model")
      ->check(CLI::NonNegativeNumber)
      ->option_text("N")
      ->excludes(eye, target);
  command.add_flag("--orthographic", arguments.orthographic, "Use an orthographic projection");
  add_choice_option<std::optional<int>>(command, "--up", arguments.scene_options.up_axis,
                                        {{"x", 0}, {"y", 1}, {"z", 2}},
                                        "The file's up axis; by default y, or z for a robot");
}

/// Adds the options that draw spheres or hulls over the model.
inline void add_overlay_options(CLI::App& command, RenderArguments& arguments) {
  using enum ViewerScene::Overlay;
  const std::map<std::string, ViewerScene::Overlay> overlays_by_name{
      {"sphere", bounds}, {"parts", parts}, {"cover", cover}, {"hulls", hulls}, {"colliders", colliders}};
  const auto store_overlays = [&arguments, overlays_by_name](const std::vector<std::string>& names) {
    for (const std::string& name : names) arguments.overlays.push_back(overlays_by_name.at(name));
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--show", store_overlays,
          "Draw spheres, hulls or a scene's colliders; accepts a comma-separated list")
      ->check(CLI::IsMember(overlays_by_name))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("");
  CLI::Option* count =
      add_sphere_count_option(command, "Show a cover of N spheres; with --show hulls, at most N hulls",
                              arguments.scene_options.cover_count);
  command
      .add_option("--spheres", arguments.scene_options.cover_file,
                  "Show saved spheres: JSON, URDF, cuRobo or XRDF")
      ->option_text("FILE")
      ->excludes(count);
}

inline void add_effect_options(CLI::App& command, RenderArguments& arguments) {
  command
      .add_option("--environment", arguments.environment_file,
                  "Light the scene with an equirectangular image, which is also the background")
      ->option_text("FILE.hdr");
  add_choice_option<std::optional<ToneMapper>>(command, "--tone-mapper", arguments.tone_mapper,
                                               {{"neutral", ToneMapper::neutral}, {"agx", ToneMapper::agx}},
                                               "The tone mapping curve; by default neutral");
  const auto add_strength_option = [&](const char* name, const char* help, std::optional<float>& strength) {
    add_parsed_option(command, name, "S", help, "a number in [0, 100]", [&strength](const std::string& text) {
      const std::vector<double> numbers = parse_numbers(text);
      if (numbers.size() == 1 && numbers[0] >= 0 && numbers[0] <= 100)
        strength = static_cast<float>(numbers[0]);
      return strength.has_value();
    });
  };
  add_strength_option("--bloom", "Make bright surfaces glow, with a strength such as 0.5", arguments.bloom);
  add_strength_option("--ambient-occlusion", "Darken corners and crevices, with a strength such as 1",
                      arguments.ambient_occlusion);
}

/// Adds the options that `view` and `render` share.
inline void add_viewer_options(CLI::App& command, RenderArguments& arguments) {
  command.add_option("INPUT", arguments.input_file, "A model file, a robot's URDF, or a scene in TOML")
      ->required()
      ->type_name("");
  add_parsed_option(command, "--size", "WxH", "Image size in pixels; by default 1280x720",
                    "WIDTHxHEIGHT, each an integer in [1, 16384]", [&](std::string text) {
                      std::ranges::replace_if(text, [](char c) { return c == 'x' || c == 'X'; }, ',');
                      const std::vector<double> sides = parse_numbers(text);
                      const bool is_valid =
                          sides.size() == 2 && std::ranges::all_of(sides, [](double side) {
                            return side >= 1 && side <= Image::max_side && side == std::floor(side);
                          });
                      if (is_valid) arguments.image_size = {sides[0], sides[1]};
                      return is_valid;
                    });
  add_camera_options(command, arguments);
  add_parsed_option(command, "--exposure", "E", "Exposure multiplier", "a positive number",
                    [&](const std::string& text) {
                      arguments.settings.exposure = static_cast<float>(parse_positive_number(text));
                      return std::isnormal(arguments.settings.exposure);
                    });
  add_parsed_option(
      command, "--background", "R,G,B", "Replace the sky with a solid sRGB colour; channels are 0 to 255",
      "three numbers in [0, 255]", [&](const std::string& text) {
        const std::vector<double> rgb = parse_numbers(text);
        if (rgb.size() != 3 || std::ranges::min(rgb) < 0 || std::ranges::max(rgb) > 255) return false;
        arguments.background = glm::convertSRGBToLinear(glm::vec3(rgb[0], rgb[1], rgb[2]) / 255.0F);
        return true;
      });
  command.add_option("--samples", arguments.settings.samples, "Antialiasing samples per pixel; by default 4")
      ->check(CLI::Range(1, 64))
      ->option_text("N");
  command.add_flag_callback("--no-shadows", [&] { arguments.settings.shadow_size = 0; }, "Disable shadows");
  command.add_option("--clip", arguments.scene_options.clip, "Play this animation clip of a model")
      ->option_text("NAME");
  add_effect_options(command, arguments);
  add_overlay_options(command, arguments);
  add_robot_options(command, arguments.scene_options.robot);
  add_joint_values_option(command, "--joints", "Pose a robot, in radians or metres",
                          arguments.scene_options.joints);
  command
      .add_flag("--collision", arguments.draw_collision,
                "Draw the collision geometry, as under spheres or hulls, not the visual geometry")
      ->excludes("--visual")
      ->group("Robots");
}

inline void add_view_options(CLI::App& command, RenderArguments& arguments) {
  add_viewer_options(command, arguments);
  add_duration_option(command, "--time", "Hold the clip at S seconds", arguments.scene_options.clip_time)
      ->needs("--clip");
}

inline void add_render_options(CLI::App& command, RenderArguments& arguments) {
  add_png_output_option(command, arguments.output_file)->required();
  add_viewer_options(command, arguments);
  add_duration_option(command, "--time", "Render the clip at S seconds, or simulate a scene for that long",
                      arguments.scene_options.clip_time);
  command.footer(
      "No display is required. The file's own camera and lights are used if it has them.\n\n"
      "Examples:\n"
      "  orrery render helmet.glb -o helmet.png\n"
      "  orrery render knight.glb --clip Running_A --time 0.3 -o knight.png\n"
      "  orrery render panda.urdf --count 60 -o panda.png\n"
      "  orrery render chair.glb --show hulls -o chair.png");
}

}  // namespace orrery::app
