#include "engine/scene_file/prop_cache.hpp"

#include <orrery/assets/surface.hpp>

#include "engine/load_y_up.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::engine {
namespace {

/// Reads the keys `collider` and `cover` of a model.
DynamicCollider read_dynamic_collider(const TomlTableReader& object_table) {
  // In the order of ColliderKind.
  const auto kind =
      static_cast<ColliderKind>(object_table.read_enum_index("collider", "decomposition hull spheres", 0));
  std::uint32_t sphere_count = 0;
  if (!object_table.read("cover", sphere_count)) return kind;
  const DynamicCollider selection(sphere_count);
  if (object_table.has_key("collider") && kind != selection.kind) {
    object_table.throw_key_error(
        "collider", format_text("contradicts cover = {}, which selects \"{}\"; remove one of the two keys",
                                sphere_count, sphere_count == 0 ? "hull" : "spheres"));
  }
  return selection;
}

}  // namespace

const Prop& PropCache::read_prop(const TomlTableReader& object_table, bool is_textured) {
  const auto [shape, scale] = read_shape(object_table, is_textured);
  std::map<double, Prop>& props_by_scale = props_[shape];
  if (props_by_scale.empty()) {
    Prop prop = shape.type == ShapeType::model ? load_model_prop(object_table, shape, scale)
                                               : make_primitive_prop(shape, scale);
    return props_by_scale.emplace(scale, std::move(prop)).first->second;
  }
  if (const auto iterator = props_by_scale.find(scale); iterator != props_by_scale.end())
    return iterator->second;
  const auto& [base_scale, base_prop] = *props_by_scale.begin();
  return props_by_scale.emplace(scale, base_prop.scaled(scale / base_scale)).first->second;
}

std::pair<PropCache::ShapeKey, double> PropCache::read_shape(const TomlTableReader& object_table,
                                                             bool is_textured) {
  // In the order of ShapeType.
  constexpr std::array<std::string_view, 5> shape_keys{"box", "sphere", "capsule", "cylinder", "model"};
  const auto is_present = [&](std::string_view key) { return object_table.has_key(key); };
  if (const std::ptrdiff_t count = std::ranges::count_if(shape_keys, is_present); count != 1) {
    object_table.throw_table_error(format_text(
        "an object must have exactly one of the keys box, sphere, capsule, cylinder and model, got {}",
        count));
  }
  const auto* const shape_key = std::ranges::find_if(shape_keys, is_present);
  ShapeKey shape{static_cast<ShapeType>(shape_key - shape_keys.begin())};

  glm::dvec3 dimensions(1, 0, 0);
  object_table.read("box", dimensions);
  object_table.read("sphere", dimensions.x);
  if (glm::dvec2 radius_and_length(0);
      object_table.read("capsule", radius_and_length) || object_table.read("cylinder", radius_and_length))
    dimensions = {radius_and_length, 0};
  const double max_dimension = max_component(dimensions);
  if (max_dimension <= 0 || min_component(dimensions) < 0)
    object_table.throw_invalid_value(*shape_key, "a positive size");
  shape.dimensions = {dimensions.x / max_dimension, dimensions.y / max_dimension,
                      dimensions.z / max_dimension};

  double scale = 1;
  double tile_size = 1;
  if (object_table.read("scale", scale) && scale <= 0) object_table.throw_invalid_value("scale", "positive");
  if (object_table.read("tile", tile_size) && tile_size <= 0)
    object_table.throw_invalid_value("tile", "positive");
  if (is_textured) shape.tile_size = tile_size / (scale * max_dimension);
  if (shape.type == ShapeType::model) {
    shape.model_file = assets_.resolve_file(object_table, "model");
    shape.dynamic_collider = read_dynamic_collider(object_table);
  } else {
    object_table.warn_if_present("collider cover", "has no effect without a model");
  }
  return {shape, scale * max_dimension};
}

Prop PropCache::make_primitive_prop(const ShapeKey& shape, double scale) {
  const bool is_textured = shape.tile_size > 0;
  // A flat normal map makes `make_prefab` generate tangents. The object's material then replaces this one.
  Material placeholder;
  if (is_textured) placeholder.normal_map = make_texture({1, 1, {{128, 128, 255, 255}}});
  const glm::dvec3 dimensions =
      scale * glm::dvec3(shape.dimensions[0], shape.dimensions[1], shape.dimensions[2]);
  const auto tile_size = static_cast<float>(is_textured ? shape.tile_size * scale : 1);
  if (shape.type == ShapeType::box) return Prop::box(dimensions, placeholder, tile_size);
  if (shape.type == ShapeType::sphere) return Prop::ball(dimensions.x, placeholder, tile_size);
  if (shape.type == ShapeType::cylinder)
    return Prop::cylinder(dimensions.x, dimensions.y, placeholder, tile_size);
  return Prop::capsule(dimensions.x, dimensions.y, placeholder, tile_size);
}

Prop PropCache::load_model_prop(const TomlTableReader& object_table, const ShapeKey& shape, double scale) {
  LoadedModel loaded;
  object_table.with_line_context("model", [&] { loaded = load_y_up(shape.model_file, robot_options_); });
  warnings_.append_range(loaded.model.warnings);
  for (const std::filesystem::path& file : loaded.referenced_files) assets_.record_dependency(file);
  for (std::vector<Mesh>* meshes : {&loaded.model.meshes, &loaded.model.bind_meshes}) {
    if (shape.tile_size == 0) break;
    for (Mesh& mesh : *meshes) {
      if (mesh.normals.empty()) add_normals(mesh);
      if (mesh.uvs.empty()) add_box_uvs(mesh, static_cast<float>(shape.tile_size));
      if (mesh.tangents.empty()) add_tangents(mesh);
    }
  }
  Prop prop(std::move(loaded.model), scale, shape.dynamic_collider);
  ShapeKey untextured_shape = shape;
  untextured_shape.tile_size = 0;
  if (const auto [entry, is_new] = collision_sources_.try_emplace(untextured_shape, prop, scale); !is_new) {
    const auto& [source_prop, source_scale] = entry->second;
    prop.share_colliders(source_prop.scaled(scale / source_scale));
  }
  return prop;
}

}  // namespace orrery::detail::engine
