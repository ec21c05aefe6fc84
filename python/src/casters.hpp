// nanobind's conversions of strings, vectors and matrices. Every binding includes this header, in place of
// nanobind's own casters, so that all translation units agree.
#pragma once

#include <orrery/geometry/sphere.hpp>

#include "array.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <glm/gtc/quaternion.hpp>

#include <cstring>

namespace orrery::python {

using namespace nb::literals;

using LinkNames = std::array<std::string, 2>;

/// Describes a type that is stored as `size` consecutive scalars, and so is one row of an array.
template <class Row>
struct RowLayout;

template <glm::length_t N, class T>
struct RowLayout<glm::vec<N, T>> {
  using Scalar = T;
  static constexpr std::ptrdiff_t size = N;
};
template <>
struct RowLayout<glm::dquat> : RowLayout<glm::dvec4> {
  static_assert(offsetof(glm::dquat, w) == 3 * sizeof(double));
};
template <>
struct RowLayout<DSphere> : RowLayout<glm::dvec4> {};

template <class T>
concept Row = sizeof(T) == RowLayout<T>::size * sizeof(typename RowLayout<T>::Scalar);

/// Returns a copy of `argument`, the parameter `name`, which must have one row for each element.
template <Row T>
std::vector<T> to_rows(const char* name, nb::handle argument) {
  const Array array = Array::from_contiguous(name, argument, DtypeOf<typename RowLayout<T>::Scalar>::value);
  array.validate_shape(name, {any_size, RowLayout<T>::size});
  return {array.data<T>(), array.data<T>() + array.row_count()};
}

/// Returns a C-contiguous array with a copy of `data`.
template <class Scalar>
NDArray<Scalar> copy_to_array(const void* data, std::integral auto... dimensions) {
  auto array = NDArray<Scalar>::allocate(dimensions...);
  std::copy_n(static_cast<const Scalar*>(data), (dimensions * ...), array.template data<Scalar>());
  return array;
}

}  // namespace orrery::python

namespace nanobind::detail {

namespace python = orrery::python;

/// Returns `function()`, or `failure` if it throws, with the exception as the pending Python error.
template <class Result, class Function>
Result call_without_throwing(Result failure, const Function& function) noexcept {
  try {
    return function();
  } catch (python_error& error) {
    error.restore();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return failure;
}

/// The base of a caster that converts with `Derived::load` and `Derived::store`, which may throw.
template <class Derived, class T, class Scalar>
struct ArrayCaster {  // NOLINT(bugprone-crtp-constructor-accessibility): nanobind value-initialises casters
  NB_TYPE_CASTER(T, python::DtypeOf<Scalar>::annotation)

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const bool is_loaded = call_without_throwing(false, [&] {
      value = Derived::load(source);
      return true;
    });
    PyErr_Clear();
    return is_loaded;
  }

  /// With the policy `reference_internal`, `source` is a field of an immutable object, which may be shared.
  static handle from_cpp(const T& source, rv_policy policy, cleanup_list* cleanup) noexcept {
    const handle owner = policy == rv_policy::reference_internal ? cleanup->self() : nullptr;
    return call_without_throwing(handle(), [&] { return Derived::store(source, owner).release(); });
  }
};

/// A vector or a quaternion is a new array.
template <python::Row T>
  requires(!std::same_as<T, orrery::DSphere>)
struct type_caster<T> : ArrayCaster<type_caster<T>, T, double> {
  static T load(handle source) {
    std::array<double, python::RowLayout<T>::size> numbers{};
    python::read_numbers("a vector", source, numbers);
    return std::bit_cast<T>(numbers);
  }
  static object store(const T& source, handle /*owner*/) {
    return python::copy_to_array<double>(&source, python::RowLayout<T>::size);
  }
};

/// A matrix is a new array that is indexed by row and then by column, unlike GLM's.
template <glm::length_t N>
struct type_caster<glm::mat<N, N, double>>
    : ArrayCaster<type_caster<glm::mat<N, N, double>>, glm::mat<N, N, double>, double> {
  using Matrix = glm::mat<N, N, double>;

  static Matrix load(handle source) {
    const auto array = python::Array::from_contiguous("a matrix", source, python::Dtype::float64);
    array.validate_shape("a matrix", {N, N});
    return glm::transpose(*array.template data<Matrix>());
  }
  static object store(const Matrix& source, handle /*owner*/) {
    const Matrix rows = glm::transpose(source);
    return python::copy_to_array<double>(&rows, N, N);
  }
};

/// A vector of rows is a two-dimensional array: a read-only view of a field, and otherwise a copy.
template <python::Row T>
struct type_caster<std::vector<T>>
    : ArrayCaster<type_caster<std::vector<T>>, std::vector<T>, typename python::RowLayout<T>::Scalar> {
  using Scalar = python::RowLayout<T>::Scalar;

  static std::vector<T> load(handle source) { return python::to_rows<T>("an array", source); }
  static object store(const std::vector<T>& source, handle owner) {
    const std::array shape{std::ssize(source), python::RowLayout<T>::size};
    if (!owner) return python::copy_to_array<Scalar>(source.data(), shape[0], shape[1]);
    return python::NDArray<Scalar>::make_view(reinterpret_cast<const Scalar*>(source.data()), shape, {},
                                              owner);
  }
};

/// A configuration is a new one-dimensional array.
template <>
struct type_caster<std::vector<double>>
    : ArrayCaster<type_caster<std::vector<double>>, std::vector<double>, double> {
  static std::vector<double> load(handle source) {
    std::vector<double> values(len(source));
    python::read_numbers("an array", source, values);
    return values;
  }
  static object store(const std::vector<double>& source, handle /*owner*/) {
    return python::copy_to_array<double>(source.data(), source.size());
  }
};

/// A name from a file need not be UTF-8. Its other bytes become lone surrogates, as in a Python path, and so
/// convert back unchanged.
template <>
struct type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const auto encoded = steal<bytes>(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    PyErr_Clear();
    if (encoded.is_valid()) value.assign(encoded.c_str(), encoded.size());
    return encoded.is_valid();
  }
  static handle from_cpp(const std::string& source, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(source.data(), std::ssize(source), "surrogateescape");
  }
};

/// The names of two links are a tuple.
template <>
struct type_caster<python::LinkNames> {
  using Pair = std::pair<std::string, std::string>;
  NB_TYPE_CASTER(python::LinkNames, make_caster<Pair>::Name)

  bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
    make_caster<Pair> caster;
    if (!caster.from_python(source, flags, cleanup)) return false;
    std::tie(value[0], value[1]) = static_cast<Pair>(caster);
    return true;
  }
  static handle from_cpp(const python::LinkNames& source, rv_policy policy, cleanup_list* cleanup) noexcept {
    return make_caster<Pair>::from_cpp(Pair(source[0], source[1]), policy, cleanup);
  }
};

}  // namespace nanobind::detail
