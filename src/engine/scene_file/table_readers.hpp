// The readers of a scene file's tables. Each throws Error, with the line number, for invalid input.
#pragma once

#include <orrery/engine/scene_file.hpp>

#include "engine/scene_file/asset_cache.hpp"
#include "engine/scene_file/toml_table_reader.hpp"

namespace orrery::detail::engine {

using MaterialsByName = std::map<std::string, Material>;
/// A named object without a body has a default handle.
using BodiesByName = std::map<std::string, Body>;

/// The angular speeds that a World accepts, up to 1e7 rad/s, in degrees/s.
inline constexpr Interval angular_speed_range = Interval::closed(-572'957'795, 572'957'795);

/// Returns the [[material]] tables of `root`.
MaterialsByName read_materials(const TomlTableReader& root, AssetCache& assets);

/// Returns the material that the keys `material` and `color` of `object_table` describe, or `std::nullopt` if
/// both are absent.
std::optional<Material> read_object_material(const TomlTableReader& object_table,
                                             const MaterialsByName& materials, AssetCache& assets);

/// Adds the [[object]] tables of `root`, with their materials, to `scene_file`. Returns the named objects.
BodiesByName read_objects(const TomlTableReader& root, AssetCache& assets, const RobotOptions& robot_options,
                          SceneFile& scene_file);

/// Adds the [[joint]] tables of `root` to `world`, and returns them in file order.
std::vector<SceneJoint> read_joints(const TomlTableReader& root, const BodiesByName& bodies, World& world);

/// Adds the [[sprite]], [[emitter]] and [[backdrop]] tables of `root` to `scene`.
void read_sprites(const TomlTableReader& root, AssetCache& assets, Scene& scene);

}  // namespace orrery::detail::engine
