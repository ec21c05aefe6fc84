#include "engine/scene_file/asset_cache.hpp"

#include "assets/cache/shared_assets.hpp"
#include "io/error_context.hpp"
#include "io/mapped_file.hpp"

namespace orrery::detail::engine {

namespace fs = std::filesystem;

namespace {

/// Suggests a correction for the first component of `missing_file` that does not exist, which may be a
/// directory.
std::string suggest_existing_path(const fs::path& missing_file) {
  std::error_code ignored_error;
  fs::path first_missing = missing_file;
  // Appending "." makes an empty parent path mean the working directory.
  while (first_missing.has_relative_path() && !fs::exists(first_missing.parent_path() / ".", ignored_error))
    first_missing = first_missing.parent_path();
  std::vector<std::string> sibling_names;
  for (fs::directory_iterator entry(first_missing.parent_path() / ".", ignored_error);
       entry != fs::directory_iterator(); entry.increment(ignored_error))
    sibling_names.push_back(entry->path().filename().string());
  std::ranges::sort(sibling_names);
  return suggest_alternatives(first_missing.filename().string(), sibling_names);
}

/// Returns the image in `file`, shared with every model and scene that has an equal one.
std::shared_ptr<const Image> read_shared_image(const fs::path& file, bool invert) {
  return with_file_context(file, [&]() -> std::shared_ptr<const Image> {
    const MappedFile mapped(file);
    if (!invert) return assets::decode_shared_image(mapped.bytes());
    return assets::share_asset(assets::AssetKey("inverted image").add(mapped.bytes()), [&] {
      return std::make_shared<Image>(inverted(decode_image(mapped.bytes())));
    });
  });
}

}  // namespace

fs::path AssetCache::read_path(const TomlTableReader& table, std::string_view key) const {
  std::string path;
  table.read(key, path);
  if (path.empty()) table.throw_key_error(key, "is missing; set it to a file path");
  // In double quotes, TOML reads the Windows path "art\tree.png" as containing a tab.
  if (std::ranges::any_of(path, [](unsigned char c) { return c < ' '; }))
    table.throw_key_error(key, "contains a backslash escape; write the path with / instead");
  std::ranges::replace(path, '\\', '/');
  return base_directory_ / path;
}

fs::path AssetCache::resolve_file(const TomlTableReader& table, std::string_view key) {
  fs::path file = read_path(table, key);
  if (std::error_code ignored_error; !fs::exists(file, ignored_error)) {
    table.throw_key_error(
        key, format_text("refers to {}, which does not exist (paths are relative to the scene file){}",
                         file.string(), suggest_existing_path(file)));
  }
  record_dependency(file);
  return file;
}

void AssetCache::record_dependency(const fs::path& file) {
  if (recorded_files_.insert(file).second) scene_file_.files.push_back(file);
}

void AssetCache::read_texture(const TomlTableReader& table, std::string_view key, Texture& texture,
                              bool invert) {
  if (!table.has_key(key)) return;
  const fs::path file = resolve_file(table, key);
  Texture& cached_texture = textures_[{file, invert}];
  if (!cached_texture)
    table.with_line_context(key, [&] { cached_texture.image = read_shared_image(file, invert); });
  texture = cached_texture;
}

Flipbook AssetCache::read_flipbook(const TomlTableReader& table) {
  const fs::path file = read_path(table, "image");
  std::error_code ignored_error;
  // A '#' is a wildcard for the frame number, unless a file has that literal name.
  const bool is_pattern = file.filename().string().contains('#') && !fs::exists(file, ignored_error);
  if (is_pattern) table.warn_if_present("sheet frames", "has no effect on numbered images");
  glm::ivec2 grid_size(1);
  int frame_count = 0;
  table.read("sheet", grid_size);
  table.read("frames", frame_count);

  const FlipbookKey cache_key(file, grid_size.x, grid_size.y, frame_count);
  if (const auto iterator = flipbooks_.find(cache_key); iterator != flipbooks_.end()) return iterator->second;
  if (is_pattern) {
    table.with_line_context("image", [&] {
      for (const fs::path& frame_file : Flipbook::numbered_files(file)) record_dependency(frame_file);
      flipbooks_.emplace(cache_key, Flipbook::from_files(file));
    });
  } else {
    Texture sheet;
    read_texture(table, "image", sheet);
    flipbooks_.emplace(cache_key, Flipbook::from_sheet(*sheet.image, grid_size.x, grid_size.y, frame_count));
  }
  return flipbooks_.at(cache_key);
}

}  // namespace orrery::detail::engine
