#include "assets/gltf/accessor.hpp"

namespace orrery::detail::assets {
namespace {

/// Converts OpenGL's type constant `component_type`.
NumberType to_number_type(int component_type) {
  switch (component_type) {
    case 5120: return NumberType::int8;
    case 5121: return NumberType::uint8;
    case 5122: return NumberType::int16;
    case 5123: return NumberType::uint16;
    case 5125: return NumberType::uint32;
    case 5126: return NumberType::float32;
    default: throw_error("{} is not a glTF component type", component_type);
  }
}

std::string_view get_type_name(int component_count) {
  constexpr std::array<std::string_view, 4> vector_names{"SCALAR", "VEC2", "VEC3", "VEC4"};
  return component_count == 16 ? "MAT4" : vector_names.at(component_count - 1);
}

bool is_unsigned(NumberType type) {
  return type == NumberType::uint8 || type == NumberType::uint16 || type == NumberType::uint32;
}

template <class T>
void copy_indices(const char* data, std::span<std::uint32_t> output) {
  for (std::size_t i = 0; i < output.size(); ++i) output[i] = load_number<T>(data + i * sizeof(T));
}

}  // namespace

std::size_t get_accessor_count(const GltfDocument& document, int index) {
  const std::size_t count = document.root()["accessors"].item(index, "accessor")["count"].required_count();
  if (count > model_limits::vertices)
    throw_error("accessor {} declares {} elements; the limit is {}", index, count, model_limits::vertices);
  return count;
}

GltfAccessor::GltfAccessor(GltfDocument& document, int index, int component_count,
                           const std::optional<DecodedElements>& decoded)
    : index_(index), count_(get_accessor_count(document, index)) {
  const GltfValue accessor = document.root()["accessors"].item(index);
  if (accessor["type"].text() != get_type_name(component_count) ||
      (decoded && decoded->component_count != component_count))
    throw_accessor_error("has the wrong type for its use");
  type_ = decoded ? decoded->type : to_number_type(accessor["componentType"].index());
  element_size_ = get_byte_size(type_) * component_count;
  if (accessor["normalized"].is_true() && is_integer(type_)) {
    normalization_divisor_ =
        std::ldexp(1.0, static_cast<int>(8 * get_byte_size(type_)) - (is_unsigned(type_) ? 0 : 1)) - 1;
  }
  if (decoded) {
    data_ = decoded->bytes.data();
    stride_ = element_size_;
    count_ = decoded->bytes.size() / element_size_;
    return;
  }
  if (const GltfValue sparse = accessor["sparse"]) open_sparse_data(document, sparse);
  open_dense_data(document, accessor);
}

const char* GltfAccessor::find_bytes(GltfDocument& document, const GltfValue& source,
                                     std::size_t length) const {
  const std::size_t offset = source["byteOffset"].count_or_zero();
  const std::optional<std::string_view> view = document.view_bytes(source["bufferView"].index());
  if (!view) throw_accessor_error("has a view that runs past the end of its buffer");
  if (offset > view->size() || length > view->size() - offset)
    throw_accessor_error("runs past the end of its buffer view");
  return view->data() + offset;
}

void GltfAccessor::open_dense_data(GltfDocument& document, const GltfValue& accessor) {
  const int view = accessor["bufferView"].index();
  if (view < 0) {
    // Implicit zeros occupy no bytes in the file, so a tiny file could declare gigabytes of them.
    if (count_ > std::max<std::size_t>(1'000'000, document.max_data_size()))
      throw_accessor_error(format_text("declares {} elements, but has no data", count_));
    return;
  }
  constexpr std::size_t max_stride = 252;
  const std::size_t stride =
      document.root()["bufferViews"].item(view, "buffer view")["byteStride"].count_or_zero();
  if (stride > max_stride)
    throw_accessor_error(format_text("has a stride of {} bytes; the limit is {}", stride, max_stride));
  if (stride != 0 && stride < element_size_) throw_accessor_error("has a stride shorter than its elements");
  stride_ = std::max(stride, element_size_);
  data_ = find_bytes(document, accessor, count_ == 0 ? 0 : (count_ - 1) * stride_ + element_size_);
}

void GltfAccessor::open_sparse_data(GltfDocument& document, const GltfValue& sparse) {
  sparse_count_ = sparse["count"].required_count();
  sparse_type_ = to_number_type(sparse["indices"]["componentType"].index());
  if (!is_unsigned(sparse_type_)) throw_accessor_error("has sparse indices that are not unsigned integers");
  sparse_indices_ = find_bytes(document, sparse["indices"], sparse_count_ * get_byte_size(sparse_type_));
  sparse_values_ = find_bytes(document, sparse["values"], sparse_count_ * element_size_);
  for (std::size_t i = 0; i < sparse_count_; ++i) {
    if (read_sparse_index(i) >= count_) throw_accessor_error("has a sparse index out of range");
    if (i > 0 && read_sparse_index(i) <= read_sparse_index(i - 1))
      throw_accessor_error("has sparse indices that do not increase");
  }
}

std::vector<float> GltfAccessor::read_floats() const {
  const std::size_t component_count = element_size_ / get_byte_size(type_);
  std::vector<float> values;
  values.reserve(count_ * component_count);
  for (std::size_t i = 0; i < count_; ++i) {
    for (std::size_t c = 0; c < component_count; ++c)
      values.push_back(static_cast<float>(read_element<1>(i, c).x));
  }
  return values;
}

void GltfAccessor::read_indices(std::span<std::uint32_t> output) const {
  ORRERY_ASSERT(output.size() <= count_ && is_unsigned(type_));
  const bool is_packed = is_dense() && stride_ == element_size_;
  if (is_packed && type_ == NumberType::uint32) return copy_indices<std::uint32_t>(data_, output);
  if (is_packed && type_ == NumberType::uint16) return copy_indices<std::uint16_t>(data_, output);
  for (std::size_t i = 0; i < output.size(); ++i)
    output[i] = static_cast<std::uint32_t>(read_element<1>(i).x);
}

void GltfAccessor::require_size(std::size_t count) const {
  if (count_ < count)
    throw_accessor_error(format_text("has {} elements, but {} are required", count_, count));
}

void GltfAccessor::require_indices() const {
  if (!is_unsigned(type_) || normalization_divisor_ != 0)
    throw_accessor_error("must contain unsigned integers");
}

std::size_t GltfAccessor::read_sparse_index(std::size_t i) const {
  return static_cast<std::size_t>(
      load_number(sparse_type_, sparse_indices_ + i * get_byte_size(sparse_type_)));
}

const char* GltfAccessor::find_sparse_element(std::size_t i) const {
  std::size_t low = 0;
  for (std::size_t high = sparse_count_; high - low > 1;) {
    const std::size_t middle = (low + high) / 2;
    (read_sparse_index(middle) <= i ? low : high) = middle;
  }
  return read_sparse_index(low) == i ? sparse_values_ + low * element_size_ : get_dense_element(i);
}

void GltfAccessor::throw_accessor_error(const std::string& cause) const {
  throw_error("accessor {} {}", index_, cause);
}

}  // namespace orrery::detail::assets
