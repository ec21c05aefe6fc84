#pragma once

#include "assets/gltf/json_value.hpp"
#include "assets/readers.hpp"
#include "io/mapped_file.hpp"

#include <deque>
#include <map>
#include <set>

namespace orrery::detail::assets {

/// A parsed glTF or GLB file. Each buffer is loaded, and each compressed buffer view decoded, on first use.
class GltfDocument {
 public:
  /// Throws Error if `file` is not glTF 2.0, or requires an unsupported extension for what its options read.
  explicit GltfDocument(const ModelFile& file);

  /// The top-level JSON object, whose members are not validated.
  [[nodiscard]] GltfValue root() const { return GltfValue(json_.get()); }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  /// Returns the paths of the buffers that are external files.
  [[nodiscard]] std::vector<std::filesystem::path> list_buffer_paths() const;

  /// Returns the bytes of buffer view `index`, or no value if it extends past the end of its buffer.
  std::optional<std::string_view> view_bytes(int index);
  /// Adds `byte_count` to the total of decompressed data, before it is allocated. Throws Error if the total
  /// is out of proportion to the buffers that have been loaded.
  void count_decompressed_bytes(std::size_t byte_count);
  /// The size of the largest buffer or decompressed array so far.
  [[nodiscard]] std::size_t max_data_size() const { return max_data_size_; }

  /// Records that the file has content that is not read. A repeated `message` is recorded once.
  void add_warning(const std::string& message);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void check_extensions();
  /// Keeps `bytes` for the lifetime of the document, and returns them.
  std::string_view store_bytes(std::string bytes);
  std::string_view load_buffer(int index);
  /// Returns the range that the members buffer, byteOffset and byteLength of `range` give.
  std::optional<std::string_view> load_range(const GltfValue& range);

  const ReadOptions& options_;
  std::filesystem::path directory_;
  std::shared_ptr<const nlohmann::json> json_;
  std::string_view binary_chunk_;
  std::vector<MappedFile> files_;
  std::deque<std::string> stored_bytes_;
  std::map<int, std::string_view> buffers_;
  std::map<int, std::string_view> decompressed_views_;
  std::size_t max_data_size_ = 0;
  std::size_t decompressed_size_ = 0;
  std::size_t loaded_size_ = 0;
  std::set<std::string> unique_warnings_;
  std::vector<std::string> warnings_;
};

}  // namespace orrery::detail::assets
