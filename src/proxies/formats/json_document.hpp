// The JSON structure that sphere files and hull files share. A robot has an array of items for each link. A
// model has one array, in which each item names its part.
#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <string>

namespace orrery::detail::proxies {

/// An insertion-ordered JSON object whose `operator[]` always appends. The base class first searches for the
/// key, which makes building or parsing a large object quadratic.
template <class Key, class Value, class... Rest>
struct AppendOnlyMap : nlohmann::ordered_map<Key, Value, Rest...> {
  using nlohmann::ordered_map<Key, Value, Rest...>::ordered_map;

  Value& operator[](const Key& key) { return this->emplace_back(key, nullptr).second; }
};

using ProxyJson = nlohmann::basic_json<AppendOnlyMap>;

inline constexpr int json_format_version = 1;

struct JsonFormat {
  /// The value of "format".
  const char* name;
  /// The key of a model's array.
  const char* items_key;
  /// The name of one item in error messages.
  const char* item_noun;
};

/// Returns the approximate number of values in the JSON `text`. A limit on it bounds the parser's memory, at
/// up to 100 bytes for each value.
std::size_t count_json_values(std::string_view text);

/// Parses `text`, validates its version and its top-level keys, and calls `convert(document)`. Throws Error
/// if the text is malformed, or if `convert` accesses a value that is missing or has another type.
void parse_json_document(const std::string& text, const JsonFormat& format,
                         const std::function<void(const ProxyJson&)>& convert);

/// Serialises `document` as one line that ends in a newline. Invalid UTF-8 becomes U+FFFD.
std::string dump_json_line(const ProxyJson& document);

/// Reads the common fields of `model`, a SphereModel or a HullModel, from `document`, and calls
/// `add_item(group, item)` for each item.
template <class ProxyModel, class AddItem>
void parse_json_groups(const ProxyJson& document, const JsonFormat& format, ProxyModel& model,
                       const AddItem& add_item) {
  model.source = document.value("file", "");
  model.robot = document.contains("links");
  if (document.contains("overshoot")) model.overshoot = document["overshoot"].get<double>();
  if (model.robot) {
    for (const auto& [link_name, items] : document["links"].get_ref<const ProxyJson::object_t&>()) {
      model.groups.push_back({link_name, {}});
      for (const ProxyJson& item : items.get_ref<const ProxyJson::array_t&>())
        add_item(model.groups.back(), item);
    }
    return;
  }
  // Each run of items with the same "part" is one group.
  for (const ProxyJson& item : document[format.items_key].get_ref<const ProxyJson::array_t&>()) {
    const std::string part_name = item.value("part", "");
    if (model.groups.empty() || model.groups.back().name != part_name)
      model.groups.push_back({part_name, {}});
    add_item(model.groups.back(), item);
  }
}

/// Returns the document of `model`, a SphereModel or a HullModel. `make_items(group)` returns a group's
/// array.
template <class ProxyModel, class MakeItems>
ProxyJson make_json_document(const JsonFormat& format, const ProxyModel& model, const MakeItems& make_items) {
  ProxyJson content = model.robot ? ProxyJson::object() : ProxyJson::array();
  for (const auto& group : model.groups) {
    if (model.robot) {
      content.get_ref<ProxyJson::object_t&>()[group.name] = make_items(group);
      continue;
    }
    for (ProxyJson& item : make_items(group)) {
      if (!group.name.empty()) item["part"] = group.name;
      content.push_back(std::move(item));
    }
  }
  ProxyJson document{{"format", format.name}, {"version", json_format_version}, {"file", model.source}};
  document[model.robot ? "links" : format.items_key] = std::move(content);
  if (model.overshoot) document["overshoot"] = *model.overshoot;
  return document;
}

}  // namespace orrery::detail::proxies
