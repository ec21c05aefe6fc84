#include "assets/material/material_desc.hpp"

#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets {
namespace {

namespace fs = std::filesystem;

/// Returns the entry of `directory` named `name`, or else one that matches it ignoring case. Returns
/// `directory / name` if there is neither.
fs::path find_entry_ignoring_case(const fs::path& directory, std::string name) {
  std::error_code error;
  fs::path exact_path = directory / name;
  if (fs::exists(exact_path, error)) return exact_path;
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  for (fs::directory_iterator entry(directory / ".", error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (equals_ignoring_case(entry->path().filename().string(), name))
      return directory / entry->path().filename();
  }
  return exact_path;
}

}  // namespace

fs::path resolve_file(const fs::path& directory, std::string name) {
  std::ranges::replace(name, '\\', '/');
  if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  const fs::path input_path = name;
  constexpr std::size_t max_path_length = 4096;  // PATH_MAX on Linux.
  if (name.size() > max_path_length) return directory / input_path;
  for (const fs::path& candidate : {input_path, input_path.parent_path().filename() / input_path.filename(),
                                    input_path.filename(), "textures" / input_path.filename()}) {
    fs::path path = directory;
    for (const fs::path& component : candidate) path = find_entry_ignoring_case(path, component.string());
    if (std::error_code error; fs::is_regular_file(path, error)) return path;
  }
  return directory / input_path;
}

std::uint32_t MaterialSet::add_image_file(const fs::path& file) {
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::absolute(file, error), error);
  return add_image("file " + (error ? file : canonical).string(),
                   [&] { return ImageSource{quote_for_message(file.filename().string()), file.string()}; });
}

float shininess_to_roughness(const glm::vec3& specular, float shininess) {
  // Walter et al., "Microfacet models for refraction through rough surfaces", 2007: the microfacet slope is
  // alpha = sqrt(2 / (shininess + 2)), and glTF's roughness is sqrt(alpha).
  return max_component(specular) > 0 && shininess > 0 ? std::pow(2 / (shininess + 2), 0.25F) : 1;
}

}  // namespace orrery::detail::assets
