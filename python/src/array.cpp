#include "array.hpp"

#include "buffer_cache.hpp"
#include "core/format.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_1_25_API_VERSION
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

namespace orrery::python {
namespace {

using detail::format_text;

/// Indexed by Dtype.
constexpr std::array<int, 7> type_numbers{NPY_BOOL,  NPY_UINT8,   NPY_INT32,  NPY_UINT32,
                                          NPY_INT64, NPY_FLOAT32, NPY_FLOAT64};

/// The bytes of one element, indexed by Dtype.
constexpr std::array<std::size_t, 7> element_sizes{1, 1, 4, 4, 8, 4, 8};

PyArray_Descr* make_descriptor(Dtype dtype) {
  return PyArray_DescrFromType(type_numbers[std::to_underlying(dtype)]);
}

PyArrayObject* to_numpy(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

/// Takes the result of a NumPy function, or throws its error.
Array steal_array(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal<Array>(result);
}

/// Returns `argument`, the parameter `name`, as NumPy converts it. Throws Error if its rows differ in length.
Array convert_to_array(const char* name, nb::handle argument) {
  try {
    return steal_array(PyArray_FROM_O(argument.ptr()));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    detail::throw_error("{} must be a rectangular array: {}", name, nb::str(error.value()).c_str());
  }
}

/// Returns `argument` as an array of its natural type, which must be real or, with `needs_integers`, integer.
Array to_numeric_array(const char* name, nb::handle argument, bool needs_integers) {
  Array array = is_array(argument.ptr()) ? nb::borrow<Array>(argument) : convert_to_array(name, argument);
  const PyArrayObject* const numpy_array = to_numpy(array);
  if (!PyArray_CheckExact(array.ptr()) && nb::hasattr(array, "mask") &&
      nb::bool_(nb::module_::import_("numpy.ma").attr("is_masked")(array)))
    throw nb::type_error(format_text("{} must have no masked elements; select the valid rows", name).c_str());
  // NumPy makes an empty list an array of floats.
  const bool accepts_floats = !needs_integers || std::ranges::contains(array.shape(), 0);
  if (PyArray_ISINTEGER(numpy_array) || (accepts_floats && PyArray_ISFLOAT(numpy_array))) return array;
  const std::string message = format_text(
      "{} must be an array of {}, got {} with dtype {}", name, needs_integers ? "integers" : "real numbers",
      nb::inst_name(argument).c_str(), nb::str(nb::getattr(array, "dtype")).c_str());
  throw nb::type_error(message.c_str());
}

/// Returns `array` with native elements of `dtype` and with NumPy's `flags`.
Array require_layout(Array array, Dtype dtype, int flags) {
  const PyArrayObject* const numpy_array = to_numpy(array);
  // PyArray_FromArray would return the same array, but takes longer than a scalar query does.
  if (PyArray_TYPE(numpy_array) == type_numbers[std::to_underlying(dtype)] &&
      PyArray_ISNOTSWAPPED(numpy_array) && PyArray_CHKFLAGS(numpy_array, flags) != 0)
    return array;
  return steal_array(PyArray_FromArray(to_numpy(array), make_descriptor(dtype),
                                       flags | NPY_ARRAY_FORCECAST | NPY_ARRAY_ENSUREARRAY));
}

/// Returns `shape` as Python prints a tuple, with "n" for `any_size`.
std::string format_shape(Extents shape) {
  std::string text;
  for (const std::ptrdiff_t size : shape)
    text += (text.empty() ? "" : ", ") + (size == any_size ? "n" : std::to_string(size));
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

/// Makes NumPy allocate from the buffer cache in this context, for its lifetime. Such an array owns its data,
/// and releases it to the cache.
class CachedAllocationScope {
 public:
  CachedAllocationScope() : previous_handler_(nb::steal(PyDataMem_SetHandler(get_handler_capsule()))) {
    if (!previous_handler_.is_valid()) throw nb::python_error();
  }
  CachedAllocationScope(const CachedAllocationScope&) = delete;
  CachedAllocationScope& operator=(const CachedAllocationScope&) = delete;
  ~CachedAllocationScope() { Py_XDECREF(PyDataMem_SetHandler(previous_handler_.ptr())); }

 private:
  static PyObject* get_handler_capsule() {
    static PyDataMem_Handler handler{
        "orrery_buffer_cache",
        /*version=*/1,
        {.ctx = nullptr,
         .malloc = [](void* /*context*/, std::size_t size) { return allocate_buffer(size); },
         .calloc = [](void* /*context*/, std::size_t count,
                      std::size_t size) { return std::calloc(count, size); },
         .realloc = [](void* /*context*/, void* buffer,
                       std::size_t size) { return std::realloc(buffer, size); },
         .free = [](void* /*context*/, void* buffer, std::size_t /*size*/) { release_buffer(buffer); }}};
    static PyObject* const capsule = PyCapsule_New(&handler, "mem_handler", nullptr);
    return capsule;
  }

  nb::object previous_handler_;
};

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

bool is_array(PyObject* object) { return PyArray_Check(object); }

bool is_array_like(PyObject* object) {
  return is_array(object) || nb::hasattr(object, "__array__") ||
         (PySequence_Check(object) != 0 && !PyUnicode_Check(object));
}

bool is_false(nb::handle object) { return object.ptr() == Py_False || object.ptr() == PyArrayScalar_False; }

Array Array::from_reals(const char* name, nb::handle argument) {
  Array array = to_numeric_array(name, argument, /*needs_integers=*/false);
  const Dtype dtype = PyArray_TYPE(to_numpy(array)) == NPY_FLOAT32 ? Dtype::float32 : Dtype::float64;
  return require_layout(std::move(array), dtype, 0);
}

Array Array::from_contiguous(const char* name, nb::handle argument, Dtype dtype) {
  return require_layout(to_numeric_array(name, argument, dtype < Dtype::float32), dtype, NPY_ARRAY_CARRAY_RO);
}

Array Array::allocate(Dtype dtype, Extents shape) {
  const std::size_t byte_count =
      std::ranges::fold_left(shape, element_sizes[std::to_underlying(dtype)], std::multiplies());
  std::optional<CachedAllocationScope> scope;
  if (byte_count >= min_cached_buffer_size) scope.emplace();
  return steal_array(PyArray_NewFromDescr(&PyArray_Type, make_descriptor(dtype),
                                          static_cast<int>(shape.size()), shape.data(), nullptr, nullptr, 0,
                                          nullptr));
}

Array Array::make_view(Dtype dtype, const void* data, Extents shape, Extents strides, nb::handle owner) {
  // NumPy would allocate for a null pointer, which an empty vector has.
  if (data == nullptr) return allocate(dtype, shape);
  Array array = steal_array(
      PyArray_NewFromDescr(&PyArray_Type, make_descriptor(dtype), static_cast<int>(shape.size()),
                           shape.data(), strides.empty() ? nullptr : strides.data(), const_cast<void*>(data),
                           is_array(owner.ptr()) ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  if (PyArray_SetBaseObject(to_numpy(array), owner.inc_ref().ptr()) < 0) throw nb::python_error();
  return array;
}

bool Array::is_float32() const { return PyArray_TYPE(to_numpy(*this)) == NPY_FLOAT32; }

Extents Array::shape() const {
  return {PyArray_DIMS(to_numpy(*this)), static_cast<std::size_t>(PyArray_NDIM(to_numpy(*this)))};
}

Extents Array::strides() const { return {PyArray_STRIDES(to_numpy(*this)), shape().size()}; }

void* Array::get_data() const { return PyArray_DATA(to_numpy(*this)); }

bool Array::has_shape(std::initializer_list<std::ptrdiff_t> expected) const {
  return std::ranges::equal(shape(), expected, [](std::ptrdiff_t size, std::ptrdiff_t expected_size) {
    return expected_size == any_size || size == expected_size;
  });
}

void Array::throw_invalid_shape(const char* name, std::string_view expected) const {
  detail::throw_error("{} must have shape {}, got {}", name, expected, format_shape(shape()));
}

void Array::validate_shape(const char* name, std::initializer_list<std::ptrdiff_t> expected) const {
  if (!has_shape(expected)) throw_invalid_shape(name, format_shape(expected));
}

bool try_read_sequence(nb::handle argument, std::span<double> numbers) {
  PyObject* const sequence = argument.ptr();
  const bool is_tuple = PyTuple_CheckExact(sequence);
  if ((!is_tuple && !PyList_CheckExact(sequence)) || std::cmp_not_equal(Py_SIZE(sequence), numbers.size()))
    return false;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    PyObject* const item = is_tuple ? PyTuple_GetItem(sequence, i) : PyList_GetItem(sequence, i);
    if (!PyFloat_CheckExact(item) && !PyLong_CheckExact(item)) return false;
    numbers[i] = PyFloat_CheckExact(item) ? PyFloat_AsDouble(item) : PyLong_AsDouble(item);
    if (numbers[i] == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  return true;
}

void read_numbers(const char* name, nb::handle argument, std::span<double> numbers) {
  if (try_read_sequence(argument, numbers)) return;
  const Array array = Array::from_contiguous(name, argument, Dtype::float64);
  array.validate_shape(name, {std::ssize(numbers)});
  std::copy_n(array.data<double>(), numbers.size(), numbers.begin());
}

}  // namespace orrery::python
