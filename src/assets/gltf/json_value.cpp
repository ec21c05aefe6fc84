#include "assets/gltf/json_value.hpp"

#include "io/text_scanner.hpp"

#include <nlohmann/json.hpp>

#include <climits>

namespace orrery::detail::assets {

GltfValue::GltfValue(const nlohmann::json* json, const char* name)
    : json_(json != nullptr && json->is_null() ? nullptr : json), name_(name) {}

bool GltfValue::is_object() const { return *this && json_->is_object(); }
bool GltfValue::is_array() const { return *this && json_->is_array(); }
bool GltfValue::is_string() const { return *this && json_->is_string(); }
bool GltfValue::is_true() const { return *this && json_->is_boolean() && json_->get<bool>(); }

GltfValue GltfValue::operator[](const char* key) const {
  if (!*this) return GltfValue(nullptr, key);
  require(json_->is_object(), "an object");
  const auto iterator = json_->find(std::string_view(key));
  return GltfValue(iterator == json_->end() ? nullptr : &*iterator, key);
}

std::vector<std::string_view> GltfValue::keys() const {
  std::vector<std::string_view> result;
  if (!*this) return result;
  require(json_->is_object(), "an object");
  for (const auto& member : json_->get_ref<const nlohmann::json::object_t&>())
    result.emplace_back(member.first);
  return result;
}

int GltfValue::size() const {
  if (!*this) return 0;
  require(json_->is_array() && json_->size() <= INT_MAX, "a list");
  return static_cast<int>(json_->size());
}

GltfValue GltfValue::item(int index, const char* item_name) const {
  if (index >= 0 && index < size()) return GltfValue(&(*json_)[index], name_);
  if (item_name == nullptr) throw_error("index {} into {} is out of range", index, quote_for_message(name_));
  throw_error("{} index {} is out of range: there are {}", item_name, index, size());
}

std::vector<GltfValue> GltfValue::items() const {
  std::vector<GltfValue> result;
  result.reserve(size());
  for (int i = 0; i < size(); ++i) result.push_back(item(i));
  return result;
}

double GltfValue::number_or(double fallback) const {
  if (!*this) return fallback;
  require(json_->is_number(), "a number");
  return json_->get<double>();
}

bool GltfValue::boolean_or(bool fallback) const {
  if (!*this) return fallback;
  require(json_->is_boolean(), "true or false");
  return json_->get<bool>();
}

int GltfValue::index(int fallback) const {
  const double value = number_or(fallback);  // The specification allows 1.0 and 1e3 for an integer.
  require(value >= -1 && value <= INT_MAX && value == std::floor(value), "an index");
  return static_cast<int>(value);
}

std::size_t GltfValue::count_or_zero() const { return *this ? required_count() : 0; }

std::size_t GltfValue::required_count() const {
  const double value = number_or(-1);
  require(value >= 0 && value <= 0x1p48 && value == std::floor(value), "an integer in [0, 2^48]");
  return static_cast<std::size_t>(value);
}

std::string_view GltfValue::text() const {
  if (!*this) return {};
  require(json_->is_string(), "a string");
  return json_->get_ref<const std::string&>();
}

void GltfValue::read_numbers(std::span<double> numbers) const {
  if (!*this || (json_->is_array() && json_->empty())) return;
  if (!json_->is_array() || json_->size() != numbers.size())
    throw_error("{} must be a list of {} numbers", quote_for_message(name_), numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    require((*json_)[i].is_number(), "a list of numbers");
    numbers[i] = (*json_)[i].get<double>();
  }
}

void GltfValue::require(bool condition, const char* requirement) const {
  if (condition) return;
  std::string actual = *this ? json_->type_name() : "nothing";
  if (*this && json_->is_number()) actual = format_text("{}", json_->get<double>());
  throw_error("{} must be {}, got {}", quote_for_message(name_), requirement, actual);
}

}  // namespace orrery::detail::assets
