// The [[object]] tables of a scene file.
#include "engine/scene_file/prop_cache.hpp"
#include "engine/scene_file/table_readers.hpp"

namespace orrery::detail::engine {
namespace {

constexpr std::string_view object_keys =
    "name box sphere capsule cylinder model collider cover scale tile material color position rotation count "
    "spacing body clip";
/// The additional keys of an object that has a body.
constexpr std::string_view body_keys =
    "velocity angular_velocity density mass friction restitution rolling_resistance damping angular_damping "
    "gravity_scale layers mask sensor lock_translation lock_rotation";

/// Overlapping bodies generate a quadratic number of contacts, which would exhaust memory.
constexpr int max_overlapping_copies = 32;

/// Returns `std::nullopt` for an object without a body.
std::optional<BodyOptions> read_body_options(const TomlTableReader& table) {
  const int type_index = table.read_enum_index("body", "dynamic kinematic static", -1);
  if (type_index < 0) {
    if (table.has_any_key(body_keys))
      table.throw_key_error("body", "is missing, but the object has physics keys; add body = \"dynamic\"");
    return std::nullopt;
  }
  BodyOptions options{.type = static_cast<BodyType>(type_index)};
  table.read("velocity", options.velocity);
  table.read_in_range("angular_velocity", options.angular_velocity, angular_speed_range, "degrees/s");
  options.angular_velocity = glm::radians(options.angular_velocity);
  table.read("density", options.density);
  table.read("mass", options.mass);
  table.read("friction", options.friction);
  table.read("restitution", options.restitution);
  table.read("rolling_resistance", options.rolling_resistance);
  table.read("damping", options.damping);
  table.read("angular_damping", options.angular_damping);
  table.read("gravity_scale", options.gravity_scale);
  table.read("layers", options.filter.layers);
  table.read("mask", options.filter.mask);
  table.read("sensor", options.sensor);
  table.read("lock_translation", options.lock_translation);
  table.read("lock_rotation", options.lock_rotation);
  if (options.type != BodyType::dynamic)
    table.warn_if_present("lock_translation lock_rotation", "has no effect without body = \"dynamic\"");
  if (options.density <= 0) table.throw_invalid_value("density", "positive");
  return options;
}

/// Reads the key `rotation`: three Euler angles in degrees, or a quaternion [x, y, z, w].
glm::dquat read_rotation(const TomlTableReader& table) {
  glm::dvec4 numbers(0, 0, 0, NAN);
  table.read_numbers("rotation", numbers, 3, 4);
  const bool is_euler = std::isnan(numbers.w);
  return is_euler ? glm::dquat(glm::radians(glm::dvec3(numbers)))
                  : glm::dquat(numbers.w, numbers.x, numbers.y, numbers.z);
}

std::optional<std::string> read_clip(const TomlTableReader& table, const Prefab& prefab) {
  std::string clip;
  if (!table.read("clip", clip)) return std::nullopt;
  if (!prefab.rig)
    table.throw_key_error("clip", "needs a model with animations: a glTF, COLLADA or FBX file");
  return clip;
}

/// The positions of an object's copies, from the keys `position`, `spacing` and `count`.
struct CopyGrid {
  explicit CopyGrid(const TomlTableReader& table) {
    table.read("position", origin);
    table.read("spacing", spacing);
    table.read("count", counts);
    if (std::min({counts.x, counts.y, counts.z}) < 1)
      table.throw_invalid_value("count", "at least 1 along each axis");
  }

  /// Returns the number of copies as a double, because the product can overflow every integer type.
  [[nodiscard]] double copy_count() const { return static_cast<double>(counts.x) * counts.y * counts.z; }

  /// Returns the position of copy `index`. Copies are ordered along x first, then z, then y.
  [[nodiscard]] glm::dvec3 get_position(int index) const {
    const glm::ivec3 cell(index % counts.x, index / counts.x / counts.z, index / counts.x % counts.z);
    return origin + spacing * glm::dvec3(cell);
  }

  /// Whether more than `max_overlapping_copies` copies of `collider` have the same position, or their total
  /// volume exceeds that multiple of the grid's bounding box.
  [[nodiscard]] bool exceeds_overlap_limit(const Collider& collider) const {
    const glm::dvec3 box_size = glm::abs(spacing) * glm::dvec3(counts - 1) + 2 * collider.bounds().radius;
    const glm::dvec3 coincident_counts =
        glm::mix(glm::dvec3(1), glm::dvec3(counts), glm::equal(spacing, glm::dvec3(0)));
    return coincident_counts.x * coincident_counts.y * coincident_counts.z > max_overlapping_copies ||
           copy_count() * collider.mass().volume >
               max_overlapping_copies * box_size.x * box_size.y * box_size.z;
  }

  glm::dvec3 origin{0};
  glm::dvec3 spacing{1};
  glm::ivec3 counts{1};
};

bool has_textures(const Material& material) {
  return std::ranges::any_of(material.maps(), [](const Texture* map) { return map->image != nullptr; });
}

double count_mesh_instances(const Prefab& prefab) {
  double count = 0;
  for (const Prefab::Piece& piece : prefab.pieces) count += static_cast<double>(piece.transforms.size());
  return count;
}

/// Adds [[object]] tables to a SceneFile, and enforces `SceneFile::max_objects`.
class ObjectReader {
 public:
  ObjectReader(AssetCache& assets, const RobotOptions& robot_options, SceneFile& scene_file)
      : assets_(assets), scene_file_(scene_file), props_(assets, robot_options, scene_file.warnings) {}

  /// Counts `count` more objects for `table`. Throws LineError if the total exceeds the limit.
  void reserve_objects(const TomlTableReader& table, double count) {
    object_count_ += count;
    if (object_count_ <= SceneFile::max_objects) return;
    const std::string problem = format_text("raises the number of objects to {:.0f}, above the limit of {}",
                                            object_count_, SceneFile::max_objects);
    if (table.has_key("count")) table.throw_key_error("count", problem);
    table.throw_table_error("the object " + problem);
  }

  /// Adds every copy of the object `table`, and records the named ones in `bodies`. One object per copy must
  /// already be reserved.
  void add_object(const TomlTableReader& table, const MaterialsByName& materials, BodiesByName& bodies) {
    const std::optional<Material> material = read_object_material(table, materials, assets_);
    const Prop& prop = props_.read_prop(table, material && has_textures(*material));
    const CopyGrid grid(table);
    reserve_objects(table, (count_mesh_instances(prop.prefab()) - 1) * grid.copy_count());
    std::optional<BodyOptions> body_options = read_body_options(table);
    const bool is_dynamic = body_options && body_options->type == BodyType::dynamic;
    if (!is_dynamic && table.has_key("model"))
      table.warn_if_present("collider", "has no effect without body = \"dynamic\"");
    if (is_dynamic && grid.exceeds_overlap_limit(prop.collider(/*dynamic=*/true))) {
      table.throw_key_error("spacing", format_text("makes more than {} dynamic copies overlap; set it to at "
                                                   "least the object's size",
                                                   max_overlapping_copies));
    }

    std::string name;
    table.read("name", name);
    const std::optional<std::string> clip = read_clip(table, prop.prefab());
    const glm::dquat rotation = read_rotation(table);
    Engine& engine = scene_file_.engine;
    for (int i = 0; i < grid.copy_count(); ++i) {
      const glm::dvec3 position = grid.get_position(i);
      if (body_options) {
        body_options->position = position;
        body_options->rotation = rotation;
      }
      const Entity entity =
          body_options ? engine.add(prop, *body_options) : engine.place(prop, {position, rotation});
      if (material) engine.scene.set_material(entity.object, *material);
      if (clip)
        table.with_line_context("clip", [&] { engine.scene.get_animator(entity.object).play(*clip); });
      const std::string copy_name =
          grid.copy_count() > 1 && !name.empty() ? format_text("{}.{}", name, i) : name;
      if (!copy_name.empty() && !bodies.emplace(copy_name, entity.body).second)
        table.throw_invalid_value("name", "unique among the objects");
      scene_file_.objects.emplace_back(copy_name, entity);
    }
  }

 private:
  AssetCache& assets_;
  SceneFile& scene_file_;
  PropCache props_;
  double object_count_ = 0;
};

}  // namespace

BodiesByName read_objects(const TomlTableReader& root, AssetCache& assets, const RobotOptions& robot_options,
                          SceneFile& scene_file) {
  ObjectReader reader(assets, robot_options, scene_file);
  const std::string allowed_keys = format_text("{} {}", object_keys, body_keys);
  // A first pass counts the copies, so that a file over the limit is rejected before any are created.
  root.for_each_table("object", allowed_keys, [&](const TomlTableReader& table) {
    reader.reserve_objects(table, CopyGrid(table).copy_count());
  });
  const MaterialsByName materials = read_materials(root, assets);
  BodiesByName bodies;
  root.for_each_table("object", allowed_keys,
                      [&](const TomlTableReader& table) { reader.add_object(table, materials, bodies); });
  scene_file.engine.scene.advance_animations(0);
  return bodies;
}

}  // namespace orrery::detail::engine
