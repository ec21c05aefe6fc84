// The glTF 2.0 container: GLB chunks, the version, extensions, buffers and buffer views.
#include "assets/gltf/document.hpp"

#include "assets/gltf/materials.hpp"
#include "assets/gltf/meshopt.hpp"
#include "io/binary_reader.hpp"
#include "io/json_depth.hpp"
#include "io/text_scanner.hpp"
#include "io/uri.hpp"

#include <nlohmann/json.hpp>

namespace orrery::detail::assets {
namespace {

using Json = nlohmann::json;

struct GlbChunks {
  std::string_view json;
  std::string_view binary;
};

[[noreturn]] void throw_unsupported_version(std::string_view version) {
  throw_error("the file is glTF {}, and only version 2 is supported",
              version.find_first_not_of("0123456789.") < version.size() || version.size() > 16
                  ? quote_for_message(version)
                  : std::string(version));
}

/// Returns the first JSON and BIN chunks of a GLB, or all of `bytes` as JSON if it is not a GLB. The 12-byte
/// header is the magic, the version and the length; each chunk starts with a 4-byte length and a 4-byte type.
GlbChunks split_glb(std::string_view bytes) {
  if (!bytes.starts_with("glTF")) return {bytes, {}};
  if (bytes.size() >= 8 && load_number<std::uint32_t>(&bytes[4]) != 2)
    throw_unsupported_version(format_text("{}.0", load_number<std::uint32_t>(&bytes[4])));
  if (bytes.size() < 12) throw Error("the file is truncated");
  if (const auto declared_size = load_number<std::uint32_t>(&bytes[8]); declared_size > bytes.size())
    throw_error("the file is truncated: its header declares {} bytes, but it has {}", declared_size,
                bytes.size());
  bytes = bytes.substr(0, std::max(load_number<std::uint32_t>(&bytes[8]), 12U)).substr(12);
  GlbChunks chunks;
  while (bytes.size() >= 8) {
    const std::size_t length = load_number<std::uint32_t>(&bytes.front());
    if (length > bytes.size() - 8) throw Error("the file is truncated inside a chunk");
    const std::string_view type = bytes.substr(4, 4);
    if (type == "JSON" && chunks.json.empty()) chunks.json = bytes.substr(8, length);
    if (type == std::string_view("BIN\0", 4) && chunks.binary.empty())
      chunks.binary = bytes.substr(8, length);
    bytes.remove_prefix(8 + length);
  }
  return chunks;
}

Json parse_json(std::string_view bytes) {
  const TextScanner text(bytes);
  validate_json_depth(text.remaining(), model_limits::json_depth);
  try {
    return Json::parse(text.remaining());
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Error("the JSON is malformed or truncated: " + std::string(cause.substr(cause.find(' ') + 1, 200)));
  }
}

void validate_version(const GltfValue& root) {
  const GltfValue version = root.is_object() ? root["asset"]["version"] : GltfValue();
  if (!version) {
    // The version is optional in glTF 1.0, whose collections are objects instead of arrays.
    if (root.is_object() && root["meshes"].is_object()) throw_unsupported_version("1.0");
    throw Error(R"(the JSON is not glTF: it has no "asset" with a "version")");
  }
  const std::string text =
      version.is_string() ? std::string(version.text()) : format_text("{:.1f}", version.number_or(0));
  if (!text.starts_with("2.")) throw_unsupported_version(text);
  if (const std::string_view min_version = root["asset"]["minVersion"].text(); min_version > "2.0")
    throw Error("the file needs glTF " + quote_for_message(min_version) + ", and only 2.0 is supported");
}

/// Whether the extension `name` can change what `options` read.
bool is_relevant_extension(std::string_view name, const ReadOptions& options) {
  // An extension is named PREFIX_scope_feature.
  const std::string_view scope = name.substr(name.find('_') + 1);
  if (scope.starts_with("animation_")) return options.animation;
  constexpr std::array appearance_scopes{"materials_", "texture_", "technique",
                                         "lights_",    "packing_", "blend"};
  return options.appearance || std::ranges::none_of(appearance_scopes, [&](const char* prefix) {
           return scope.starts_with(prefix);
         });
}

bool is_supported_extension(std::string_view name) {
  constexpr std::array<std::string_view, 6> geometry_extensions{
      "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "KHR_draco_mesh_compression",
      "KHR_mesh_quantization",   "KHR_meshopt_compression", "KHR_node_visibility"};
  return std::ranges::contains(geometry_extensions, name) || is_known_appearance_extension(name);
}

}  // namespace

GltfDocument::GltfDocument(const ModelFile& file)
    : options_(file.options), directory_(file.path.parent_path()) {
  const GlbChunks chunks = split_glb(file.bytes);
  binary_chunk_ = chunks.binary;
  json_ = std::make_shared<const Json>(parse_json(chunks.json));
  validate_version(root());
  check_extensions();
}

void GltfDocument::check_extensions() {
  const auto is_missing = [&](const GltfValue& name) {
    return !is_supported_extension(name.text()) && is_relevant_extension(name.text(), options_);
  };
  for (const GltfValue& name : root()["extensionsRequired"].items()) {
    if (is_missing(name))
      throw_error("the file requires the extension {}, which is not supported",
                  quote_for_message(name.text()));
  }
  for (const GltfValue& name : root()["extensionsUsed"].items()) {
    if (is_missing(name))
      add_warning("the extension " + quote_for_message(name.text()) + " is ignored: it is not supported");
  }
}

std::vector<std::filesystem::path> GltfDocument::list_buffer_paths() const {
  std::vector<std::filesystem::path> paths;
  for (const GltfValue& buffer : root()["buffers"].items()) {
    if (const std::string_view uri = buffer["uri"].text(); !uri.empty() && !is_data_uri(uri))
      paths.push_back(directory_ / uri_to_path(uri));
  }
  return paths;
}

std::string_view GltfDocument::load_buffer(int index) {
  if (const auto iterator = buffers_.find(index); iterator != buffers_.end()) return iterator->second;
  const GltfValue buffer = root()["buffers"].item(index, "buffer");
  const std::size_t length = buffer["byteLength"].required_count();
  const std::string_view uri = buffer["uri"].text();
  std::string label = format_text("buffer {}", index);
  std::string_view bytes = binary_chunk_;
  if (is_data_uri(uri)) {
    bytes = store_bytes(decode_data_uri(uri));
  } else if (!uri.empty()) {
    label = "the buffer " + quote_for_message(uri_to_path(uri).string());
    try {
      bytes = files_.emplace_back(directory_ / uri_to_path(uri)).bytes();
    } catch (const Error& error) {
      throw Error(label + ": " + error.what());
    }
  } else if (index > 0) {
    return {};  // Only an extension can supply this buffer.
  }
  if (bytes.size() < length)
    throw_error("{} is truncated: it has {} of {} bytes", label, bytes.size(), length);
  max_data_size_ = std::max(max_data_size_, length);
  loaded_size_ += length;
  return buffers_[index] = bytes.substr(0, length);
}

std::optional<std::string_view> GltfDocument::load_range(const GltfValue& range) {
  const std::size_t offset = range["byteOffset"].count_or_zero();
  const std::size_t length = range["byteLength"].required_count();
  const std::string_view buffer = load_buffer(range["buffer"].index());
  if (offset + length > buffer.size()) return std::nullopt;
  return buffer.substr(offset, length);
}

std::optional<std::string_view> GltfDocument::view_bytes(int index) {
  const GltfValue view = root()["bufferViews"].item(index, "buffer view");
  GltfValue compression = view.extension("KHR_meshopt_compression");
  if (!compression) compression = view.extension("EXT_meshopt_compression");
  if (!compression) return load_range(view);

  if (const auto iterator = decompressed_views_.find(index); iterator != decompressed_views_.end())
    return iterator->second;
  const std::optional<std::string_view> compressed = load_range(compression);
  if (!compressed) return std::nullopt;
  try {
    const MeshoptStream stream{*compressed, compression["mode"].text(), compression["filter"].text(),
                               compression["count"].required_count(),
                               compression["byteStride"].required_count()};
    count_decompressed_bytes(validate_meshopt_stream(stream));
    return decompressed_views_[index] = store_bytes(decode_meshopt_stream(stream));
  } catch (const Error& error) {
    throw_error("the meshopt data of buffer view {}: {}", index, std::string(error.what()));
  }
}

std::string_view GltfDocument::store_bytes(std::string bytes) {
  return stored_bytes_.emplace_back(std::move(bytes));
}

void GltfDocument::count_decompressed_bytes(std::size_t byte_count) {
  // Views and primitives can share compressed data, so a limit on each one's ratio would not bound the total.
  constexpr std::size_t base_size = std::size_t{64} << 20U;
  constexpr std::size_t max_ratio = 1024;
  constexpr std::size_t max_size = std::size_t{8} << 30U;
  const std::size_t limit = std::min(base_size + max_ratio * loaded_size_, max_size);
  decompressed_size_ += byte_count;
  max_data_size_ = std::max(max_data_size_, byte_count);
  if (decompressed_size_ > limit) {
    throw_error("the file decompresses to at least {} bytes; the limit is {} for buffers of {} bytes",
                decompressed_size_, limit, loaded_size_);
  }
}

void GltfDocument::add_warning(const std::string& message) {
  if (unique_warnings_.insert(message).second) warnings_.push_back(message);
}

}  // namespace orrery::detail::assets
