#pragma once

#include "core/format.hpp"

#include <glm/glm.hpp>
#include <nlohmann/json_fwd.hpp>

#include <array>
#include <span>
#include <vector>

namespace orrery::detail::assets {

/// A reference to a possibly absent value in a glTF's JSON. Each getter returns a fallback for an absent
/// value. Except for `is_true` and the `is_` type tests, it throws Error for a value of the wrong type.
class GltfValue {
 public:
  /// `name` is the member's key, for error messages.
  explicit GltfValue(const nlohmann::json* json = nullptr, const char* name = "");

  explicit operator bool() const { return json_ != nullptr; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_true() const;

  GltfValue operator[](const char* key) const;
  [[nodiscard]] GltfValue extension(const char* name) const { return (*this)["extensions"][name]; }
  /// Returns the keys of an object in sorted order.
  [[nodiscard]] std::vector<std::string_view> keys() const;

  /// Returns the length of an array.
  [[nodiscard]] int size() const;
  /// Returns element `index` of an array. Throws Error, naming `item_name` if it is given, if there is no
  /// such element.
  [[nodiscard]] GltfValue item(int index, const char* item_name = nullptr) const;
  /// Returns the elements of an array.
  [[nodiscard]] std::vector<GltfValue> items() const;

  [[nodiscard]] double number_or(double fallback) const;
  [[nodiscard]] bool boolean_or(bool fallback) const;
  /// Returns the value as an array index or enum constant. -1 means none.
  [[nodiscard]] int index(int fallback = -1) const;
  /// Returns a count, offset or length, which is at most 2^48, or 0 if the value is absent.
  [[nodiscard]] std::size_t count_or_zero() const;
  /// Returns a count, offset or length, which is at most 2^48. Throws Error if the value is absent.
  [[nodiscard]] std::size_t required_count() const;
  [[nodiscard]] std::string_view text() const;

  /// Copies an array of exactly `numbers.size()` numbers into `numbers`, unless the value is absent or empty.
  void read_numbers(std::span<double> numbers) const;

  template <glm::length_t N, class T>
  [[nodiscard]] glm::vec<N, T> vector_or(const glm::vec<N, T>& fallback) const {
    std::array<double, N> numbers{};
    for (int i = 0; i < N; ++i) numbers[i] = fallback[i];
    read_numbers(numbers);
    glm::vec<N, T> result;
    for (int i = 0; i < N; ++i) result[i] = static_cast<T>(numbers[i]);
    return result;
  }

 private:
  void require(bool condition, const char* requirement) const;

  const nlohmann::json* json_;
  const char* name_;
};

}  // namespace orrery::detail::assets
