// NumPy arrays. They use NumPy's C API, which creates or reads one in a tenth of the time of DLPack.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

namespace orrery::python {

namespace nb = nanobind;

/// The element types of arrays.
enum class Dtype : std::uint8_t { boolean, uint8, int32, uint32, int64, float32, float64 };

/// The dimensions or the byte strides of an array.
using Extents = std::span<const std::ptrdiff_t>;

/// In `Array::validate_shape`, a dimension of any size.
inline constexpr std::ptrdiff_t any_size = -1;

/// Loads NumPy. It must precede every other call.
void import_numpy();

inline bool accept_any_object(PyObject* /*object*/) { return true; }

/// An argument that the function converts itself, so that an error can name the parameter.
class ArrayLike : public nb::object {
  NB_OBJECT_DEFAULT(ArrayLike, object, "numpy.typing.ArrayLike", accept_any_object)
};

/// Returns whether `object` is an array, has `__array__`, or is a sequence other than a string.
bool is_array_like(PyObject* object);

/// An array argument that selects an overload, and so does not match a model or a path.
class ArrayOverload : public ArrayLike {
  NB_OBJECT_DEFAULT(ArrayOverload, ArrayLike, "numpy.typing.ArrayLike", is_array_like)
};

/// A reference to a NumPy array. Its methods need the GIL; its data does not.
class Array : public nb::object {
 public:
  using nb::object::object;

  /// Returns `argument`, the parameter `name`, as native float32 if it is float32, and otherwise as float64.
  /// It is copied only to change its type. Raises TypeError unless it has real numbers.
  static Array from_reals(const char* name, nb::handle argument);
  /// Returns `argument`, the parameter `name`, as an aligned, C-contiguous array of `dtype`. It is copied
  /// only if it is not one. Raises TypeError unless it has real numbers, or integers for an integer `dtype`.
  static Array from_contiguous(const char* name, nb::handle argument, Dtype dtype);
  /// Returns an uninitialised, C-contiguous array.
  static Array allocate(Dtype dtype, Extents shape);
  /// Returns an array over `data`, which keeps `owner` alive. Empty `strides` mean C order. The array is
  /// writable if `owner` is an array.
  static Array make_view(Dtype dtype, const void* data, Extents shape, Extents strides, nb::handle owner);

  [[nodiscard]] bool is_float32() const;
  [[nodiscard]] Extents shape() const;
  [[nodiscard]] Extents strides() const;
  [[nodiscard]] std::size_t row_count() const { return static_cast<std::size_t>(shape()[0]); }

  template <class T>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(get_data());
  }

  [[nodiscard]] bool has_shape(std::initializer_list<std::ptrdiff_t> expected) const;
  /// Throws Error with the message "<name> must have shape <expected>, got <shape>".
  [[noreturn]] void throw_invalid_shape(const char* name, std::string_view expected) const;
  /// Throws Error unless this array, the parameter `name`, has the shape `expected`.
  void validate_shape(const char* name, std::initializer_list<std::ptrdiff_t> expected) const;

 private:
  [[nodiscard]] void* get_data() const;
};

/// Returns whether `object` is a NumPy array.
bool is_array(PyObject* object);

/// Returns whether `object` is Python's or NumPy's False.
bool is_false(nb::handle object);

/// Fills `numbers` from a tuple or a list of as many floats and ints, and returns whether `argument` is one.
/// It is several times as fast as NumPy's conversion.
bool try_read_sequence(nb::handle argument, std::span<double> numbers);

/// Fills `numbers` from `argument`, the parameter `name`. Throws Error unless it has exactly that many.
void read_numbers(const char* name, nb::handle argument, std::span<double> numbers);

/// The Dtype of the C++ type `T`, and its annotation in a signature.
template <class T>
struct DtypeOf;

// NOLINTNEXTLINE(*-macro-usage): the annotation must be a concatenated literal.
#define ORRERY_DEFINE_DTYPE(Type, enumerator, numpy_name)                                                    \
  template <>                                                                                                \
  struct DtypeOf<Type> {                                                                                     \
    static constexpr Dtype value = Dtype::enumerator;                                                        \
    static constexpr auto annotation = nb::detail::const_name("numpy.typing.NDArray[numpy." numpy_name "]"); \
  }
ORRERY_DEFINE_DTYPE(bool, boolean, "bool_");
ORRERY_DEFINE_DTYPE(std::uint8_t, uint8, "uint8");
ORRERY_DEFINE_DTYPE(std::int32_t, int32, "int32");
ORRERY_DEFINE_DTYPE(std::uint32_t, uint32, "uint32");
ORRERY_DEFINE_DTYPE(float, float32, "float32");
ORRERY_DEFINE_DTYPE(double, float64, "float64");
#undef ORRERY_DEFINE_DTYPE

/// An array of `T` that a function returns.
template <class T>
class NDArray : public Array {
 public:
  // nanobind requires the names of these two members.
  static constexpr auto Name = DtypeOf<T>::annotation;  // NOLINT(readability-identifier-naming)
  static bool check_(nb::handle object) {
    return is_array(object.ptr());
  }  // NOLINT(readability-identifier-naming)

  using Array::Array;
  NDArray() = default;

  /// Returns an uninitialised, C-contiguous array with `dimensions`.
  static NDArray allocate(std::integral auto... dimensions) {
    const std::array shape{static_cast<std::ptrdiff_t>(dimensions)...};
    return nb::steal<NDArray>(Array::allocate(DtypeOf<T>::value, shape).release());
  }

  /// Returns an array over `data`, as `Array::make_view` does.
  static NDArray make_view(const T* data, Extents shape, Extents strides, nb::handle owner) {
    return nb::steal<NDArray>(Array::make_view(DtypeOf<T>::value, data, shape, strides, owner).release());
  }
};

}  // namespace orrery::python
