#include "animation/lookup.hpp"

#include "core/format.hpp"
#include "io/text_scanner.hpp"

#include <charconv>

namespace orrery::detail::animation {
namespace {

/// Returns the names of `items`, with the index in place of an empty name.
template <class Item>
std::string list_names(std::span<const Item> items) {
  constexpr std::size_t max_listed_names = 500;
  std::string list;
  for (std::size_t i = 0; i < std::min(items.size(), max_listed_names); ++i) {
    if (i > 0) list += ", ";
    list += items[i].name.empty() ? format_text("{} (unnamed)", i) : quote_for_message(items[i].name);
  }
  if (items.size() > max_listed_names) list += format_text(" and {} more", items.size() - max_listed_names);
  return list;
}

template <class Item>
std::uint32_t find_item(std::span<const Item> items, NameOrIndex key, const char* item_kind) {
  std::int64_t index = key.index.value_or(-1);
  if (!key.index) {
    const auto iterator = std::ranges::find(items, key.name, &Item::name);
    if (iterator != items.end()) return static_cast<std::uint32_t>(iterator - items.begin());
    const char* const begin = std::to_address(key.name.begin());
    const char* const end = std::to_address(key.name.end());
    if (std::from_chars(begin, end, index).ptr != end) index = -1;
  }
  if (index >= 0 && index < std::ssize(items)) return static_cast<std::uint32_t>(index);
  const std::string requested = key.index ? format_text("{}", index) : quote_for_message(key.name);
  if (items.empty()) throw_error("unknown {} {}: the model has no {}s", item_kind, requested, item_kind);
  throw_error("unknown {} {}: the {}s are {}", item_kind, requested, item_kind, list_names(items));
}

}  // namespace

std::uint32_t find_node(std::span<const ModelNode> nodes, NameOrIndex node) {
  return find_item(nodes, node, "node");
}

}  // namespace orrery::detail::animation

namespace orrery {

std::uint32_t find_clip(std::span<const AnimationClip> clips, NameOrIndex clip) {
  return detail::animation::find_item(clips, clip, "clip");
}

}  // namespace orrery
