#pragma once

#include <orrery/engine/scene_file.hpp>

#include "engine/scene_file/asset_cache.hpp"
#include "engine/scene_file/toml_table_reader.hpp"

namespace orrery::detail::engine {

/// Creates the props of a scene file's objects. Objects whose shapes differ only by a uniform scale share
/// their meshes, and so are instanced together.
class PropCache {
 public:
  /// The warnings from loading models are appended to `warnings`. All arguments must outlive the cache.
  PropCache(AssetCache& assets, const RobotOptions& robot_options, std::vector<std::string>& warnings)
      : assets_(assets), robot_options_(robot_options), warnings_(warnings) {}

  /// Returns the prop that the shape keys of `object_table` describe. If `is_textured` is set, its meshes
  /// have UVs and tangents.
  const Prop& read_prop(const TomlTableReader& object_table, bool is_textured);

 private:
  enum class ShapeType : std::uint8_t { box, sphere, capsule, cylinder, model };

  /// An object's shape, independent of its scale.
  struct ShapeKey {
    ShapeType type{};
    /// A box's side lengths, a sphere's radius, or the radius and length of a capsule or a cylinder, divided
    /// by the largest.
    std::array<double, 3> dimensions{};
    std::filesystem::path model_file{};
    /// The length of one texture repeat at a scale of 1, or 0 for an untextured object.
    double tile_size = 0;
    DynamicCollider dynamic_collider{};

    friend auto operator<=>(const ShapeKey&, const ShapeKey&) = default;
  };

  /// Returns the shape of `object_table`, and the scale that gives it its actual size.
  std::pair<ShapeKey, double> read_shape(const TomlTableReader& object_table, bool is_textured);
  static Prop make_primitive_prop(const ShapeKey& shape, double scale);
  Prop load_model_prop(const TomlTableReader& object_table, const ShapeKey& shape, double scale);

  AssetCache& assets_;
  const RobotOptions& robot_options_;
  std::vector<std::string>& warnings_;
  /// By shape, and then by scale.
  std::map<ShapeKey, std::map<double, Prop>> props_;
  /// The first prop of each model and its scale, by shape without the tile size. Textured copies at other
  /// scales need their own UVs, but share its colliders.
  std::map<ShapeKey, std::pair<Prop, double>> collision_sources_;
};

}  // namespace orrery::detail::engine
