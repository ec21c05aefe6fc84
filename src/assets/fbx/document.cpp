#include "assets/fbx/document.hpp"

#include <set>
#include <tuple>

namespace orrery::detail::assets::fbx {
namespace {

/// A property's values follow its name, its two type names and its flags.
constexpr std::size_t first_property_value = 4;

/// Returns the name of `object`, which the binary encoding stores as "name\0\1Class" and the text encoding as
/// "Class::name".
std::string read_object_name(const Record& object) {
  using namespace std::string_view_literals;
  const std::string_view label = object.get_string(1);
  if (const std::size_t end = label.find("\0\1"sv); end != std::string_view::npos)
    return std::string(label.substr(0, end));
  const std::size_t separator = label.find("::");
  std::string_view escaped = separator == std::string_view::npos ? label : label.substr(separator + 2);
  constexpr std::string_view escaped_quote = "&quot;";
  std::string name;
  for (std::size_t offset = 0; (offset = escaped.find(escaped_quote)) != std::string_view::npos;) {
    name.append(escaped.substr(0, offset)).push_back('"');
    escaped.remove_prefix(offset + escaped_quote.size());
  }
  return name.append(escaped);
}

}  // namespace

Properties::Properties(const Record& owner, const Properties* defaults) : defaults_(defaults) {
  for (const Record& property : owner.find_child("Properties70").children) {
    if (property.values.size() > first_property_value) records_[property.get_string()] = &property;
  }
}

const Record* Properties::find_record(std::string_view name) const {
  if (const auto entry = records_.find(name); entry != records_.end()) return entry->second;
  return defaults_ == nullptr ? nullptr : defaults_->find_record(name);
}

double Properties::get_number(std::string_view name, double fallback) const {
  const Record* record = find_record(name);
  return record == nullptr ? fallback : record->get_number(first_property_value);
}

glm::dvec3 Properties::get_vector(std::string_view name, const glm::dvec3& fallback) const {
  const Record* record = find_record(name);
  if (record == nullptr) return fallback;
  glm::dvec3 vector(record->get_number(first_property_value));
  if (record->values.size() > first_property_value + 1) {
    for (int i = 1; i < 3; ++i) vector[i] = record->get_number(first_property_value + i);
  }
  return vector;
}

std::string_view Properties::get_string(std::string_view name) const {
  const Record* record = find_record(name);
  return record == nullptr ? std::string_view() : record->get_string(first_property_value);
}

bool Object::has_type(std::string_view type, std::string_view expected_subtype) const {
  return record->name == type && (expected_subtype.empty() || subtype == expected_subtype);
}

std::vector<const Object*> Object::find_sources(std::string_view type,
                                                std::string_view source_subtype) const {
  std::vector<const Object*> sources;
  for (const auto& [source, property] : connections) {
    if (property.empty() && source->has_type(type, source_subtype)) sources.push_back(source);
  }
  return sources;
}

Document::Document(std::string_view bytes)
    : root_record_(has_binary_signature(bytes) ? parse_binary(bytes) : parse_text(bytes)),
      settings_(root_record_.find_child("GlobalSettings"), nullptr),
      scene_root_{&root_record_},
      is_from_blender_(root_record_.find_child("Creator").get_string().starts_with("Blender")) {
  for (const Record& type : root_record_.find_child("Definitions").children) {
    if (type.name == "ObjectType")
      templates_.try_emplace(type.get_string(), type.find_child("PropertyTemplate"), nullptr);
  }

  const std::vector<Record>& records = root_record_.find_child("Objects").children;
  objects_.reserve(records.size());  // The connections point into the vector.
  std::map<std::int64_t, Object*> objects_by_id{{0, &scene_root_}};
  for (const Record& record : records) {
    if (record.values.size() < 2) continue;
    const auto defaults = templates_.find(record.name);
    objects_.push_back({&record, read_object_name(record), record.get_string(2),
                        Properties(record, defaults == templates_.end() ? nullptr : &defaults->second)});
    objects_by_id.try_emplace(record.get_integer(), &objects_.back());
  }

  std::set<std::tuple<const Object*, const Object*, std::string_view>> distinct_connections;
  for (const Record& connection : root_record_.find_child("Connections").children) {
    const std::string_view kind = connection.get_string();
    if (kind != "OO" && kind != "OP") continue;  // The other kinds have a property as their source.
    const auto source = objects_by_id.find(connection.get_integer(1));
    const auto destination = objects_by_id.find(connection.get_integer(2));
    if (source == objects_by_id.end() || destination == objects_by_id.end()) continue;
    const std::string_view property = kind == "OP" ? connection.get_string(3) : std::string_view();
    // A node's materials are identified by their order, and one material may fill several slots.
    if (distinct_connections.emplace(source->second, destination->second, property).second ||
        source->second->has_type("Material"))
      destination->second->connections.push_back({source->second, property});
  }
}

}  // namespace orrery::detail::assets::fbx
