#pragma once

#include "assets/gltf/document.hpp"
#include "core/assert.hpp"
#include "core/huge_pages.hpp"
#include "io/binary_reader.hpp"

#include <glm/mat4x4.hpp>

namespace orrery::detail::assets {

/// Tightly packed elements that a decompressor supplies in place of an accessor's buffer view.
struct DecodedElements {
  std::string_view bytes;
  NumberType type;
  int component_count;
};

/// Returns the number of elements that accessor `index` declares. Throws Error if it exceeds
/// `model_limits::vertices`.
std::size_t get_accessor_count(const GltfDocument& document, int index);

/// Random access to a glTF accessor of any component type, including normalised and sparse ones. The
/// constructor throws Error unless every element lies inside its buffer.
class GltfAccessor {
 public:
  /// Opens accessor `index` of `document`, which must have `component_count` components in an element. With
  /// `decoded`, those are its elements.
  GltfAccessor(GltfDocument& document, int index, int component_count,
               const std::optional<DecodedElements>& decoded = {});

  [[nodiscard]] std::size_t size() const { return count_; }
  /// Whether a float represents every component exactly.
  [[nodiscard]] bool is_exact_in_float() const {
    return normalization_divisor_ == 0 && (type_ == NumberType::float32 || get_byte_size(type_) < 4);
  }

  /// Throws Error unless the accessor has at least `count` elements.
  void require_size(std::size_t count) const;
  /// Throws Error unless the components are unsigned integers that are not normalised.
  void require_indices() const;

  [[nodiscard]] glm::dvec3 vec3(std::size_t i) const { return read_element<3>(i); }
  [[nodiscard]] glm::dvec4 vec4(std::size_t i) const { return read_element<4>(i); }
  [[nodiscard]] glm::dmat4 mat4(std::size_t i) const {
    return {read_element<4>(i, 0), read_element<4>(i, 4), read_element<4>(i, 8), read_element<4>(i, 12)};
  }

  /// Returns the components of every element.
  [[nodiscard]] std::vector<float> read_floats() const;
  /// Copies the first `output.size()` elements of an index accessor to `output`.
  void read_indices(std::span<std::uint32_t> output) const;

  /// Returns the elements at `indices`, which must increase and not be empty. Throws Error if one is out of
  /// range.
  template <int N>
  [[nodiscard]] std::vector<glm::vec<N, float>> read_vectors(std::span<const std::uint32_t> indices) const {
    require_size(std::size_t{indices.back()} + 1);
    auto values = make_huge_page_vector<glm::vec<N, float>>(indices.size());
    if (type_ == NumberType::float32 && is_dense()) {
      for (std::size_t i = 0; i < values.size(); ++i)
        std::memcpy(&values[i].x, data_ + indices[i] * stride_, sizeof values[i]);
    } else {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = read_element<N>(indices[i]);
    }
    return values;
  }

 private:
  template <int N>
  [[nodiscard]] glm::vec<N, double> read_element(std::size_t i, std::size_t first_component = 0) const {
    ORRERY_ASSERT(i < count_);
    glm::vec<N, double> value(0);
    const char* bytes = sparse_count_ == 0 ? get_dense_element(i) : find_sparse_element(i);
    if (bytes == nullptr) return value;
    for (int c = 0; c < N; ++c)
      value[c] = load_number(type_, bytes + (first_component + c) * get_byte_size(type_));
    return normalization_divisor_ == 0 ? value : glm::max(value / normalization_divisor_, -1.0);
  }

  void open_dense_data(GltfDocument& document, const GltfValue& accessor);
  void open_sparse_data(GltfDocument& document, const GltfValue& sparse);
  /// Returns the address of `length` bytes at the bufferView and byteOffset of `source`.
  const char* find_bytes(GltfDocument& document, const GltfValue& source, std::size_t length) const;

  [[nodiscard]] bool is_dense() const { return data_ != nullptr && sparse_count_ == 0; }
  /// Returns the address of element `i` in the dense data, or null if the elements are implicit zeros.
  [[nodiscard]] const char* get_dense_element(std::size_t i) const {
    return data_ == nullptr ? nullptr : data_ + i * stride_;
  }
  /// Returns the address of the sparse override of element `i`, found by binary search, or else its dense
  /// address.
  [[nodiscard]] const char* find_sparse_element(std::size_t i) const;
  [[nodiscard]] std::size_t read_sparse_index(std::size_t i) const;
  [[noreturn]] void throw_accessor_error(const std::string& cause) const;

  int index_;
  NumberType type_{};
  /// The largest value of a normalised integer component, or 0 if the components are not normalised.
  double normalization_divisor_ = 0;
  std::size_t count_ = 0;
  std::size_t element_size_ = 0;
  std::size_t stride_ = 0;
  const char* data_ = nullptr;

  std::size_t sparse_count_ = 0;
  NumberType sparse_type_{};
  const char* sparse_indices_ = nullptr;
  const char* sparse_values_ = nullptr;
};

}  // namespace orrery::detail::assets
