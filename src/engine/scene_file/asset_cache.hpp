#pragma once

#include <orrery/engine/scene_file.hpp>

#include "engine/scene_file/toml_table_reader.hpp"

#include <set>

namespace orrery::detail::engine {

/// Resolves the paths in a scene file, loads each image once, and lists the files in `SceneFile::files`.
class AssetCache {
 public:
  /// `scene_file.files[0]` must be the scene file's path. Relative paths start from its directory.
  explicit AssetCache(SceneFile& scene_file)
      : scene_file_(scene_file), base_directory_(scene_file.files.at(0).parent_path()) {}

  /// Returns the path at `key`, and records it as a dependency. Throws LineError if `key` is absent or the
  /// file does not exist.
  std::filesystem::path resolve_file(const TomlTableReader& table, std::string_view key);
  /// Appends `file` to `SceneFile::files`, unless it has been recorded before.
  void record_dependency(const std::filesystem::path& file);
  /// Loads the image at `key` into `texture`, which is unchanged if `key` is absent. `invert` inverts its
  /// colour channels.
  void read_texture(const TomlTableReader& table, std::string_view key, Texture& texture,
                    bool invert = false);
  /// Loads the flipbook that the keys `image`, `sheet` and `frames` describe.
  Flipbook read_flipbook(const TomlTableReader& table);

 private:
  /// A file, and whether it is inverted.
  using TextureKey = std::pair<std::filesystem::path, bool>;
  /// A file or file pattern, and the sheet's column count, row count and frame count.
  using FlipbookKey = std::tuple<std::filesystem::path, int, int, int>;

  /// Returns the path at `key`, which need not exist. Throws LineError if `key` is absent.
  [[nodiscard]] std::filesystem::path read_path(const TomlTableReader& table, std::string_view key) const;

  SceneFile& scene_file_;
  std::filesystem::path base_directory_;
  std::set<std::filesystem::path> recorded_files_;
  std::map<TextureKey, Texture> textures_;
  std::map<FlipbookKey, Flipbook> flipbooks_;
};

}  // namespace orrery::detail::engine
