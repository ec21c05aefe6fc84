// Decoding of the URIs in glTF and URDF files: RFC 3986, and RFC 2397 for data URIs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace orrery::detail {

/// Replaces each %XX in `text` with its byte. Any other '%' is kept, and '+' is not decoded as a space.
std::string decode_percent_escapes(std::string_view text);

/// Converts the relative `uri` to a path: trims whitespace, replaces backslashes with slashes, and decodes
/// percent escapes.
std::filesystem::path uri_to_path(std::string_view uri);

/// Whether `uri` starts with "data:", in any case.
bool is_data_uri(std::string_view uri);

/// Returns the payload of the data URI `uri`, which may be base64 or percent-encoded and of any media type.
std::string decode_data_uri(std::string_view uri);

}  // namespace orrery::detail
