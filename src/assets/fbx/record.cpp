#include "assets/fbx/record.hpp"

#include "core/huge_pages.hpp"
#include "io/text_scanner.hpp"

#include <libdeflate.h>

#include <memory>
#include <utility>

namespace orrery::detail::assets::fbx {
namespace {

[[noreturn]] void throw_invalid_value(const Record& record, std::string_view cause) {
  throw_error("the FBX record {} {}", quote_for_message(record.name), cause);
}

/// Converts `value` to T. Throws Error if T is an integer type whose range does not contain it.
template <class T, class Source>
T convert_number(const Record& record, Source value) {
  if constexpr (std::is_integral_v<T> && std::is_integral_v<Source>) {
    if (!std::in_range<T>(value)) throw_invalid_value(record, "has an integer that is out of range");
  } else if constexpr (std::is_integral_v<T>) {
    if (!(std::abs(value) < static_cast<Source>(std::numeric_limits<T>::max())))
      throw_invalid_value(record, "has an integer that is out of range");
  }
  return static_cast<T>(value);
}

/// Parses all of `word`, which is not empty.
template <class T>
T parse_word(const Record& record, std::string_view word) {
  const char* first = std::to_address(word.begin());
  const char* end = first + word.size();
  if (std::int64_t integer = 0;
      std::is_integral_v<T> && parse_number(first, end, integer) == std::from_chars_result{end, {}})
    return convert_number<T>(record, integer);
  const double number = parse_number_or_nan(word);
  // Microsoft's C library writes an infinity as 1.#INF, and a NaN as -1.#IND or -nan(ind).
  if (std::isnan(number) && word.find_first_of("#nN") == std::string_view::npos)
    throw_invalid_value(record, format_text("has {} where a number is expected", quote_for_message(word)));
  return convert_number<T>(record, number);
}

/// Calls `visit` with a value of the number type for the binary type code `type`, in either case.
template <class Visit>
auto visit_number_type(const Record& record, char type, const Visit& visit) {
  switch (type | ('a' - 'A')) {
    case 'b':
    case 'c':
    case 'z': return visit(std::uint8_t{});
    case 'y': return visit(std::int16_t{});
    case 'i': return visit(std::int32_t{});
    case 'l': return visit(std::int64_t{});
    case 'f': return visit(float{});
    case 'd': return visit(double{});
    default: throw_invalid_value(record, "has a string where a number is expected");
  }
}

template <class T>
T decode_scalar(const Record& record, std::size_t index) {
  if (index >= record.values.size() || record.values[index].type >= 'a')
    throw_invalid_value(record, format_text("has no number at index {}", index));
  const Value& value = record.values[index];
  if (value.type == Value::text_word) return parse_word<T>(record, value.bytes);
  return visit_number_type(record, value.type, [&]<class Source>(Source) {
    return convert_number<T>(record,
                             load_number<Source>(std::to_address(value.bytes.begin()), value.byte_order));
  });
}

template <class T>
std::vector<T> decode_text_array(const Record& record, const Value& array) {
  const auto is_separator = [](char c) { return c == ',' || static_cast<unsigned char>(c) <= ' '; };
  std::vector<T> elements;
  reserve_huge_pages(elements, std::min(array.count, array.bytes.size()));
  const char* end = array.bytes.data() + array.bytes.size();
  for (const char* next = array.bytes.data(); (next = std::find_if_not(next, end, is_separator)) != end;) {
    std::conditional_t<std::is_integral_v<T>, std::int64_t, double> number = 0;
    const auto [last, error] = parse_number(next, end, number);
    if (error == std::errc() && (last == end || is_separator(*last))) [[likely]] {
      elements.push_back(convert_number<T>(record, number));
      next = last;
    } else if (*next == ';') {
      next = std::find_if(next, end, [](char c) { return c == '\n' || c == '\r'; });
    } else {
      const std::string_view word(next, std::find_if(next, end, is_separator));
      elements.push_back(parse_word<T>(record, word));
      next += word.size();
    }
  }
  if (elements.size() != array.count)
    throw_invalid_value(record,
                        format_text("declares {} elements, but has {}", array.count, elements.size()));
  return elements;
}

template <class T>
std::vector<T> decode_binary_array(const Record& record, const Value& array) {
  constexpr std::size_t max_deflate_ratio = 1032;
  const std::size_t size = array.count * sizeof(T);
  if (array.is_compressed ? size > max_deflate_ratio * array.bytes.size() : size != array.bytes.size())
    throw_invalid_value(record,
                        format_text("declares {} elements in {} bytes", array.count, array.bytes.size()));
  std::vector elements = make_huge_page_vector<T>(array.count);
  if (size == 0) return elements;
  if (array.is_compressed) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    if (libdeflate_zlib_decompress(decompressor.get(), array.bytes.data(), array.bytes.size(),
                                   elements.data(), size, nullptr) != LIBDEFLATE_SUCCESS)
      throw_invalid_value(record, "has corrupt compressed data");
  } else {
    array.bytes.copy(reinterpret_cast<char*>(elements.data()), size);
  }
  if (array.byte_order != std::endian::native) {
    for (T& element : elements)
      element = load_number<T>(reinterpret_cast<const char*>(&element), array.byte_order);
  }
  return elements;
}

}  // namespace

const Record& Record::find_child(std::string_view child_name) const {
  static const Record missing_record;
  const auto child = std::ranges::find(children, child_name, &Record::name);
  return child == children.end() ? missing_record : *child;
}

std::int64_t Record::get_integer(std::size_t index) const {
  return decode_scalar<std::int64_t>(*this, index);
}

double Record::get_number(std::size_t index) const { return decode_scalar<double>(*this, index); }

std::string_view Record::get_string(std::size_t index) const {
  if (index >= values.size()) return {};
  const char type = values[index].type;
  if (type != 'S' && type != 'R' && type != Value::text_string)
    throw_invalid_value(*this, format_text("has no string at index {}", index));
  return values[index].bytes;
}

template <class T>
std::vector<T> Record::read_array(MemoryBudget& budget) const {
  if (values.empty() || values[0].type < 'a') {  // A list of scalars.
    budget.consume(values.size(), sizeof(T));
    std::vector<T> elements(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) elements[i] = decode_scalar<T>(*this, i);
    return elements;
  }
  const Value& array = values[0];
  budget.consume(array.bytes.size(), 1);
  budget.consume(array.count, sizeof(double));
  if (array.type == Value::text_array) return decode_text_array<T>(*this, array);
  return visit_number_type(*this, array.type, [&]<class Source>(Source) {
    std::vector<Source> decoded = decode_binary_array<Source>(*this, array);
    if constexpr (std::is_same_v<Source, T>) {
      return decoded;
    } else {
      std::vector<T> elements(decoded.size());
      for (std::size_t i = 0; i < decoded.size(); ++i) elements[i] = convert_number<T>(*this, decoded[i]);
      return elements;
    }
  });
}

template std::vector<double> Record::read_array(MemoryBudget&) const;
template std::vector<std::int32_t> Record::read_array(MemoryBudget&) const;
template std::vector<std::int64_t> Record::read_array(MemoryBudget&) const;

void validate_version(std::int64_t version) {
  if (version < 7000) {
    throw_error("FBX version {}.{} is not supported: export the file as FBX 7 (2011) or later",
                version / 1000, version % 1000 / 100);
  }
}

}  // namespace orrery::detail::assets::fbx
