// The XML of a COLLADA 1.4 or 1.5 file: references between elements, and arrays of numbers and names.
#pragma once

#include "assets/authoring/read_context.hpp"

#include <pugixml.hpp>

#include <map>

namespace orrery::detail::assets::collada {

using Element = pugi::xml_node;

inline bool has_name(const Element& element, std::string_view name) { return element.name() == name; }

/// Returns the first of the attributes name, id and sid that `element` has.
std::string get_display_name(const Element& element);

/// Returns the attribute `name` as a number, or `fallback` if it is absent. Returns NaN if it is invalid.
double get_number_attribute(const Element& element, const char* name, double fallback);

/// Returns the attribute `name`, or `fallback` if it is absent. Throws Error unless it is in [0, 2^32).
std::size_t get_count_attribute(const Element& element, const char* name, std::size_t fallback = 0);

/// The numbers of a <source> that its accessor selects.
struct Source {
  [[nodiscard]] std::size_t get_count() const { return numbers.size() / width; }
  [[nodiscard]] std::span<const double> get_element(std::size_t index) const {
    return std::span(numbers).subspan(index * width, width);
  }

  std::vector<double> numbers;
  /// The number of components in each element, which is at least 1.
  std::size_t width = 1;
};

/// Every function throws Error if the data is malformed, or exceeds the budget of the context.
class Document {
 public:
  Document(std::string_view bytes, ReadContext& context);

  [[nodiscard]] Element get_root() const { return xml_.document_element(); }

  /// Returns the element named `type` that `url` refers to, with or without its '#', or a null element.
  [[nodiscard]] Element find_element(std::string_view type, std::string_view url) const;
  /// As `find_element`, but tries the children of `scope` first, because exporters repeat the ids of sources.
  /// Throws Error if there is no such element.
  [[nodiscard]] Element resolve_url(const Element& scope, std::string_view type, std::string_view url) const;
  /// Returns the <source> of the <input> of `owner` with `semantic`, or a null element if there is no such
  /// input.
  [[nodiscard]] Element find_input_source(const Element& owner, const char* semantic) const;

  /// Parses the text of `element`. A token that is not a number gives NaN.
  [[nodiscard]] std::vector<double> read_numbers(const Element& element) const;
  /// Appends the integers in the text of `element` to `indices`. -1 becomes `no_index`.
  void append_indices(const Element& element, std::vector<std::uint32_t>& indices) const;

  /// Each returns no elements if `source` is null.
  [[nodiscard]] Source read_source(const Element& source) const;
  [[nodiscard]] std::vector<std::string_view> read_names(const Element& source) const;

 private:
  void index_element(const Element& element);

  ReadContext& context_;
  pugi::xml_document xml_;
  /// The key is an element's name and id. Exporters give one id to elements of different types.
  std::map<std::pair<std::string_view, std::string_view>, Element> elements_;
};

}  // namespace orrery::detail::assets::collada
