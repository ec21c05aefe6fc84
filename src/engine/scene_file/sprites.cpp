// The [[sprite]], [[emitter]] and [[backdrop]] tables of a scene file.
#include "engine/scene_file/table_readers.hpp"
#include "scene/validate.hpp"

namespace orrery::detail::engine {
namespace {

/// The keys that sprites and emitters have in common.
constexpr std::string_view billboard_keys =
    "image sheet frames fps loop additive axis softness position color size";
constexpr std::string_view emitter_keys =
    "preset scale burst rate duration lifetime radius direction spread speed acceleration drag spin "
    "end_color";

void read_animation_settings(const TomlTableReader& table, Animation& animation) {
  table.read("fps", animation.frames_per_second);
  table.read("loop", animation.loop);
  table.read("axis", animation.axis);
  table.read("softness", animation.softness);
  if (animation.frames_per_second < 0) table.throw_invalid_value("fps", "non-negative");
  // `additive` is either a number or a boolean.
  if (table.has_key("additive") && table.find_value("additive")->is_number()) {
    table.read("additive", animation.additive);
  } else if (bool is_additive = false; table.read("additive", is_additive)) {
    animation.additive = is_additive ? 1 : 0;
  }
}

Sprite read_sprite(const TomlTableReader& table, AssetCache& assets) {
  Sprite sprite{.animation = {.flipbook = assets.read_flipbook(table), .frames_per_second = 24}};
  read_animation_settings(table, sprite.animation);
  table.read("position", sprite.position);
  table.read_pair("size", sprite.size);
  table.read_color("color", sprite.color);
  table.read_angle("rotation", sprite.rotation);
  return sprite;
}

/// Returns the emitter that the keys `preset`, `scale` and `image` describe. The other keys override it.
Emitter read_base_emitter(const TomlTableReader& table, AssetCache& assets) {
  constexpr std::array presets{Emitter::explosion, Emitter::fire, Emitter::smoke, Emitter::debris};
  constexpr float default_rate = 10;
  const int preset_index = table.read_enum_index("preset", "explosion fire smoke debris", -1);
  const bool has_preset = preset_index >= 0;
  const bool has_image = table.has_key("image");
  if (!has_preset && !has_image)
    table.throw_table_error("an emitter needs an image, or a preset such as \"fire\"");
  if (!has_preset) table.warn_if_present("scale", "has no effect without a preset; use size");
  if (!has_image) table.warn_if_present("sheet frames", "has no effect without an image");
  float scale = 1;
  if (table.read("scale", scale) && scale < 0) table.throw_invalid_value("scale", "non-negative");

  if (!has_preset)
    return {.animation = {assets.read_flipbook(table)}, .rate = table.has_key("burst") ? 0 : default_rate};
  Emitter emitter = presets[preset_index]({}, scale);
  if (has_image) emitter.animation.flipbook = assets.read_flipbook(table);
  return emitter;
}

Emitter read_emitter(const TomlTableReader& table, AssetCache& assets) {
  Emitter emitter = read_base_emitter(table, assets);
  read_animation_settings(table, emitter.animation);
  table.read("position", emitter.position);
  table.read("burst", emitter.burst);
  table.read("rate", emitter.rate);
  table.read("duration", emitter.duration);
  table.read("radius", emitter.radius);
  table.read("direction", emitter.direction);
  table.read("acceleration", emitter.acceleration);
  table.read("drag", emitter.drag);
  table.read_angle("spread", emitter.spread);
  table.read_angle("spin", emitter.spin);
  table.read_pair("lifetime", emitter.lifetime);
  table.read_pair("speed", emitter.speed);
  table.read_pair("size", emitter.size);
  table.read_color("color", emitter.color);
  table.read_color("end_color", emitter.end_color);
  return emitter;
}

Backdrop read_backdrop(const TomlTableReader& table, AssetCache& assets) {
  Backdrop backdrop;
  assets.read_texture(table, "image", backdrop.texture);
  if (!backdrop.texture) table.throw_key_error("image", "is missing; set it to a file path");
  table.read_pair("rate", backdrop.rate);
  table.read("height", backdrop.height);
  table.read("offset", backdrop.offset);
  table.read_color("color", backdrop.color);
  if (!(backdrop.height > 1e-6F)) table.throw_invalid_value("height", "greater than 1e-6");
  return backdrop;
}

/// Reads every emitter before adding any, so that a file over the particle limit allocates no particles.
void add_emitters(const TomlTableReader& root, AssetCache& assets, Sprites& sprites) {
  struct PendingEmitter {
    TomlTableReader table;
    Emitter emitter;
  };
  std::vector<PendingEmitter> pending_emitters;
  double particle_count = 0;
  const std::string allowed_keys = format_text("{} {}", billboard_keys, emitter_keys);
  root.for_each_table("emitter", allowed_keys, [&](const TomlTableReader& table) {
    pending_emitters.push_back({table, read_emitter(table, assets)});
    // The emitter is not validated yet, so its count can be negative.
    particle_count += std::max(scene::count_max_live_particles(pending_emitters.back().emitter), 0.0);
    if (particle_count > SceneFile::max_particles) {
      table.throw_table_error(
          format_text("the emitter raises the particle count to {:.0f}, above the limit of {}",
                      particle_count, SceneFile::max_particles));
    }
  });
  for (const PendingEmitter& pending : pending_emitters)
    pending.table.with_line_context([&] { sprites.add(pending.emitter); });
}

}  // namespace

void read_sprites(const TomlTableReader& root, AssetCache& assets, Scene& scene) {
  root.for_each_table("sprite", format_text("{} rotation", billboard_keys),
                      [&](const TomlTableReader& table) { scene.sprites.add(read_sprite(table, assets)); });
  add_emitters(root, assets, scene.sprites);
  root.for_each_table("backdrop", "image rate height offset color", [&](const TomlTableReader& table) {
    scene.backdrops.push_back(read_backdrop(table, assets));
  });
}

}  // namespace orrery::detail::engine
