#include "assets/collada/document.hpp"

#include "core/huge_pages.hpp"
#include "core/index.hpp"
#include "io/text_scanner.hpp"
#include "io/uri.hpp"

namespace orrery::detail::assets::collada {
namespace {

bool is_whitespace(char c) { return static_cast<unsigned char>(c) <= ' '; }

/// Parses `token`. Exporters that use the locale of their host write a decimal comma.
double parse_decimal(std::string_view token) {
  std::string text(token);
  std::ranges::replace(text, ',', '.');
  return parse_number_or_nan(text);
}

std::string_view trim_whitespace(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

/// Calls `read_token(first, end)` at the start of each token in the text of `element`, which comments may
/// split. It must return the end of the token.
template <class ReadToken>
void for_each_token(const Element& element, MemoryBudget& budget, const ReadToken& read_token) {
  for (const Element& child : element.children()) {
    const std::string_view text = child.value();
    budget.consume(text.size() + 1, sizeof(float));
    const char* end = text.data() + text.size();
    for (const char* next = text.data(); next != end;)
      next = is_whitespace(*next) ? next + 1 : read_token(next, end);
  }
}

/// Returns the index in an array element of each component that `accessor` reads. A <param> without a name is
/// skipped.
std::vector<std::size_t> find_components(const Element& accessor, std::size_t stride) {
  std::vector<std::size_t> components;
  std::size_t offset = 0;
  constexpr std::size_t matrix_size = 16;
  for (const Element& parameter : accessor.children("param")) {
    const std::size_t size =
        std::string_view(parameter.attribute("type").value()).ends_with("4x4") ? matrix_size : 1;
    for (const std::size_t end = offset + size; offset < end; ++offset) {
      if (!parameter.attribute("name").empty() && offset < stride) components.push_back(offset);
    }
  }
  // Exporters also omit every name, or describe a whole matrix or tangent by one parameter.
  if (components.empty() || (offset == 1 && stride > 1)) {
    components.clear();
    for (std::size_t i = 0; i < std::min(stride, 2 * matrix_size); ++i) components.push_back(i);
  }
  return components;
}

}  // namespace

std::string get_display_name(const Element& element) {
  for (const char* attribute : {"name", "id", "sid"}) {
    if (const char* value = element.attribute(attribute).value(); *value != '\0') return value;
  }
  return {};
}

double get_number_attribute(const Element& element, const char* name, double fallback) {
  const pugi::xml_attribute attribute = element.attribute(name);
  return attribute.empty() ? fallback : parse_decimal(trim_whitespace(attribute.value()));
}

std::size_t get_count_attribute(const Element& element, const char* name, std::size_t fallback) {
  const double value = get_number_attribute(element, name, static_cast<double>(fallback));
  if (!(value >= 0 && value < 0x1p32)) {
    throw_error("the {} of a <{}> must be an integer in [0, 2^32), got {}", name, element.name(),
                quote_for_message(element.attribute(name).value()));
  }
  return static_cast<std::size_t>(value);
}

Document::Document(std::string_view bytes, ReadContext& context) : context_(context) {
  const pugi::xml_parse_result result =
      xml_.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!result && bytes.contains("<COLLADA") && !bytes.contains("</COLLADA"))
    throw Error("the file is truncated: it has no closing COLLADA tag");
  if (!result) throw_error("not a valid COLLADA file: at byte {}: {}", result.offset, result.description());
  if (!has_name(get_root(), "COLLADA"))
    throw_error("not a valid COLLADA file: its root element is {}", quote_for_message(get_root().name()));
  if (const std::string_view version = get_root().attribute("version").value();
      !version.empty() && version < "1.4")
    throw_error("COLLADA version {} is not supported: export the file as 1.4 or 1.5",
                quote_for_message(version));
  // Unlike recursion, this traversal has no limit on the depth.
  get_root().find_node([&](const Element& element) {
    index_element(element);
    return false;
  });
}

void Document::index_element(const Element& element) {
  if (const pugi::xml_attribute id = element.attribute("id"))
    elements_.try_emplace({element.name(), id.value()}, element);
  if (!has_name(element, "asset") || element.parent() == get_root()) return;
  const Element asset = get_root().child("asset");
  context_.budget.consume(std::distance(asset.begin(), asset.end()), sizeof(Element));
  const double unit = get_number_attribute(asset.child("unit"), "meter", 1);
  const std::string_view up_axis = asset.child("up_axis").text().as_string("Y_UP");
  if (get_number_attribute(element.child("unit"), "meter", unit) != unit ||
      (!element.child("up_axis").empty() && element.child_value("up_axis") != up_axis))
    context_.warnings.insert("skipped the units and up axes of single elements; those of the file apply");
}

Element Document::find_element(std::string_view type, std::string_view url) const {
  url = trim_whitespace(url);
  if (url.starts_with('#')) url.remove_prefix(1);
  auto entry = elements_.find({type, url});
  if (entry == elements_.end()) entry = elements_.find({type, decode_percent_escapes(url)});
  return entry == elements_.end() ? Element() : entry->second;
}

Element Document::resolve_url(const Element& scope, std::string_view type, std::string_view url) const {
  for (const Element& child : scope.children()) {
    context_.budget.consume(1, sizeof(Element));
    if (has_name(child, type) && url.starts_with('#') && url.substr(1) == child.attribute("id").value())
      return child;
  }
  const Element element = find_element(type, url);
  if (element.empty()) throw_error("the reference {} has no <{}> in this file", quote_for_message(url), type);
  return element;
}

Element Document::find_input_source(const Element& owner, const char* semantic) const {
  context_.budget.consume(std::distance(owner.begin(), owner.end()), sizeof(Element));
  const Element input = owner.find_child_by_attribute("input", "semantic", semantic);
  return input.empty() ? Element() : resolve_url(owner.parent(), "source", input.attribute("source").value());
}

std::vector<double> Document::read_numbers(const Element& element) const {
  std::vector<double> numbers;
  for_each_token(element, context_.budget, [&](const char* first, const char* end) {
    double number = 0;
    auto [last, error] = parse_number(first, end, number);
    if (error != std::errc() || (last != end && !is_whitespace(*last))) [[unlikely]] {
      last = std::find_if(first, end, is_whitespace);
      number = parse_decimal({first, last});
    }
    push_back_huge_pages(numbers, number);
    return last;
  });
  return numbers;
}

void Document::append_indices(const Element& element, std::vector<std::uint32_t>& indices) const {
  for_each_token(element, context_.budget, [&](const char* first, const char* end) {
    std::int64_t index = 0;
    const auto [last, error] = parse_number(first, end, index);
    if (error != std::errc() || (last != end && !is_whitespace(*last)) || index < -1 || index >= no_index)
        [[unlikely]] {
      throw_error("a <{}> has the invalid index {}", element.name(),
                  quote_for_message({first, std::find_if(first, end, is_whitespace)}));
    }
    push_back_huge_pages(indices, static_cast<std::uint32_t>(index));
    return last;
  });
}

Source Document::read_source(const Element& source) const {
  if (source.empty()) return {};
  const Element accessor = source.child("technique_common").child("accessor");
  if (accessor.empty())
    throw_error("the source {} has no accessor", quote_for_message(get_display_name(source)));
  context_.budget.consume(std::distance(accessor.begin(), accessor.end()), sizeof(glm::dmat4));
  Element array = source.child("float_array");
  if (array.empty()) array = source.child("int_array");
  if (array.empty()) array = resolve_url({}, "float_array", accessor.attribute("source").value());
  std::vector<double> numbers = read_numbers(array);
  if (const std::size_t count = get_count_attribute(array, "count"); count > numbers.size()) {
    throw_error("the array {} declares {} numbers, but has {}", quote_for_message(get_display_name(array)),
                count, numbers.size());
  }

  const std::size_t offset = get_count_attribute(accessor, "offset");
  const std::size_t stride = std::max<std::size_t>(get_count_attribute(accessor, "stride", 1), 1);
  const std::vector components = find_components(accessor, stride);
  // Elements past the end of the array are an error only if an index refers to them.
  std::size_t count = 0;
  if (numbers.size() > offset + components.back())
    count = std::min(get_count_attribute(accessor, "count", no_index),
                     (numbers.size() - offset - components.back() - 1) / stride + 1);
  // The compaction is in place, because no number moves toward the end.
  std::size_t size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::size_t component : components) numbers[size++] = numbers[offset + i * stride + component];
  }
  numbers.resize(size);
  return {std::move(numbers), components.size()};
}

std::vector<std::string_view> Document::read_names(const Element& source) const {
  std::vector<std::string_view> names;
  for (const char* array : {"Name_array", "IDREF_array", "SIDREF_array"}) {
    for_each_token(source.child(array), context_.budget, [&](const char* first, const char* end) {
      return first + names.emplace_back(first, std::find_if(first, end, is_whitespace)).size();
    });
  }
  return names;
}

}  // namespace orrery::detail::assets::collada
