#include "proxies/formats/json_document.hpp"

#include "core/format.hpp"
#include "io/json_depth.hpp"

#include <algorithm>

namespace orrery::detail::proxies {

std::size_t count_json_values(std::string_view text) {
  return std::ranges::count_if(
      text, [](char character) { return character == ',' || character == '[' || character == '{'; });
}

void parse_json_document(const std::string& text, const JsonFormat& format,
                         const std::function<void(const ProxyJson&)>& convert) {
  constexpr std::size_t max_depth = 32;
  validate_json_depth(text, max_depth);
  try {
    const ProxyJson document = ProxyJson::parse(text);
    if (!document.is_object() || document.contains(format.items_key) == document.contains("links"))
      throw_error(R"(the file must be an object with exactly one of "{}" and "links")", format.items_key);
    if (document.value("version", ProxyJson(json_format_version)) != json_format_version) {
      throw_error("the file has version {}, but only version {} is supported", document["version"].dump(),
                  json_format_version);
    }
    convert(document);
  } catch (const ProxyJson::exception& error) {
    // Drop the library's prefix, such as "[json.exception.parse_error.101]".
    const std::string message = error.what();
    throw_error("not a valid {} file:{}", format.item_noun, message.substr(message.find(']') + 1));
  }
}

std::string dump_json_line(const ProxyJson& document) {
  return document.dump(-1, ' ', false, ProxyJson::error_handler_t::replace) + "\n";
}

}  // namespace orrery::detail::proxies
