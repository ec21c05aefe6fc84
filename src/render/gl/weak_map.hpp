#pragma once

#include <memory>
#include <unordered_map>

namespace orrery::detail::render {

/// A map with weak keys: an entry is valid while the object that its key points to is alive.
template <class Key, class Value>
class WeakMap {
 public:
  template <class Make>
  Value& find_or_create(const std::shared_ptr<const Key>& key, const Make& make) {
    if (Value* value = find(key.get())) return *value;
    return entries_.insert_or_assign(key.get(), Entry(key, make())).first->second.second;
  }

  /// Returns the value of `key`, or null if it has none.
  Value* find(const Key* key) {
    // A new object may have the address of a destroyed one.
    const auto iterator = entries_.find(key);
    return iterator == entries_.end() || iterator->second.first.expired() ? nullptr
                                                                          : &iterator->second.second;
  }

  void release_unused() {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.first.expired(); });
  }

 private:
  using Entry = std::pair<std::weak_ptr<const Key>, Value>;
  std::unordered_map<const Key*, Entry> entries_;
};

}  // namespace orrery::detail::render
