// The object graph of an FBX file. Each object has typed properties, and a connection attaches one object to
// another, or to one of its properties: a mesh to a node, a node to its parent, a curve to a translation.
#pragma once

#include "assets/fbx/record.hpp"

#include <glm/vec3.hpp>

#include <map>
#include <optional>
#include <string>

namespace orrery::detail::assets::fbx {

/// The "P" records of an object, over the defaults that the file defines for its type.
class Properties {
 public:
  Properties() = default;
  Properties(const Record& owner, const Properties* defaults);

  /// Returns the property `name`, or null if neither the object nor its defaults have a value for it.
  [[nodiscard]] const Record* find_record(std::string_view name) const;
  [[nodiscard]] double get_number(std::string_view name, double fallback) const;
  /// Returns three components. A property with one value has it in each.
  [[nodiscard]] glm::dvec3 get_vector(std::string_view name,
                                      const glm::dvec3& fallback = glm::dvec3(0)) const;
  [[nodiscard]] std::string_view get_string(std::string_view name) const;

 private:
  std::map<std::string_view, const Record*> records_;
  const Properties* defaults_ = nullptr;
};

struct Object {
  struct Connection {
    const Object* source;
    /// The property that `source` is attached to. Empty if it is attached to the object itself.
    std::string_view property;
  };

  /// Whether the object's record is named `type` and, unless `expected_subtype` is empty, has that subtype.
  [[nodiscard]] bool has_type(std::string_view type, std::string_view expected_subtype = {}) const;
  /// Returns the objects of a type that are attached to this object itself, in file order.
  [[nodiscard]] std::vector<const Object*> find_sources(std::string_view type,
                                                        std::string_view source_subtype = {}) const;

  const Record* record = nullptr;
  std::string name{};
  std::string_view subtype{};
  Properties properties{};
  std::vector<Connection> connections{};
};

class Document {
 public:
  /// `bytes` is the file, in UTF-8 if it is text, and must outlive the document. Throws Error if it is
  /// invalid.
  explicit Document(std::string_view bytes);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  /// The objects in file order.
  [[nodiscard]] const std::vector<Object>& get_objects() const { return objects_; }
  /// The implicit object that the top-level nodes are attached to.
  [[nodiscard]] const Object& get_scene_root() const { return scene_root_; }
  [[nodiscard]] const Properties& get_settings() const { return settings_; }
  [[nodiscard]] const Record& get_root_record() const { return root_record_; }
  /// Whether Blender wrote the file. It gives some records a meaning of its own.
  [[nodiscard]] bool is_from_blender() const { return is_from_blender_; }

 private:
  Record root_record_;
  /// The default properties for each object type.
  std::map<std::string_view, Properties> templates_;
  Properties settings_;
  std::vector<Object> objects_;
  Object scene_root_;
  bool is_from_blender_;
};

}  // namespace orrery::detail::assets::fbx
