// Ramey, Rose and Tyerman, "MTL material format", 1995, and the later statements for physically based
// shading.
#include "assets/obj/mtl.hpp"

#include <orrery/core/error.hpp>

#include "io/mapped_file.hpp"
#include "io/text_scanner.hpp"

#include <algorithm>
#include <utility>

namespace orrery::detail::assets {
namespace {

/// The arguments of one statement. TextScanner is unsuitable, because a file name may contain `#` and
/// backslashes.
class MtlArguments {
 public:
  explicit MtlArguments(std::string_view text) : text_(text) {}

  [[nodiscard]] std::string_view rest() const { return text_; }
  [[nodiscard]] std::string_view peek() const { return text_.substr(0, text_.find_first_of(" \t")); }

  std::string_view read_token() {
    const std::string_view first = peek();
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t", first.size()), text_.size()));
    return first;
  }

  /// Consumes the next token only if it is a number. Accepts a decimal comma, which some exporters take from
  /// their locale.
  std::optional<float> read_number() {
    std::string digits(peek().substr(0, peek().find('#')));
    std::ranges::replace(digits, ',', '.');
    const double value = parse_number_or_nan(digits);
    if (std::isnan(value)) return std::nullopt;
    read_token();
    return static_cast<float>(value);
  }

  /// Returns `values` with its leading components replaced by up to three numbers.
  glm::vec3 read_numbers(glm::vec3 values) {
    for (int i = 0; i < 3; ++i) values[i] = read_number().value_or(values[i]);
    return values;
  }

  /// Reads an RGB colour, where a single number is a grey. Returns `fallback` if there is no number.
  glm::vec3 read_color(const glm::vec3& fallback) {
    const std::optional<float> red = MtlArguments(*this).read_number();
    return red ? read_numbers(glm::vec3(*red)) : fallback;
  }

 private:
  std::string_view text_;
};

/// Accumulates the statements of one material, which may come in any order.
class MtlMaterialBuilder {
 public:
  /// Applies the statement whose keyword is `token`. Returns false if it requires a number and has none.
  bool apply_statement(std::string_view token, MtlArguments arguments, const std::filesystem::path& directory,
                       MaterialSet& material_set) {
    static constexpr auto maps = std::to_array<std::pair<std::string_view, TextureDesc MaterialDesc::*>>(
        {{"map_kd", &MaterialDesc::color_map},
         {"map_d", &MaterialDesc::opacity_map},
         {"map_ke", &MaterialDesc::emissive_map},
         {"map_ns", &MaterialDesc::gloss_map},
         {"map_pr", &MaterialDesc::roughness_map},
         {"map_pm", &MaterialDesc::metallic_map},
         {"norm", &MaterialDesc::normal_map},
         {"map_kn", &MaterialDesc::normal_map},
         {"bump", &MaterialDesc::bump_map},
         {"map_bump", &MaterialDesc::bump_map},
         {"disp", &MaterialDesc::height_map},
         {"map_disp", &MaterialDesc::height_map}});
    const auto is_keyword = [&](std::string_view name) { return equals_ignoring_case(token, name); };
    if (is_keyword("d") && equals_ignoring_case(arguments.peek(), "-halo")) arguments.read_token();
    if (std::ranges::any_of(std::array{"kd", "ke", "ks", "ns", "d", "tr", "pr", "pm"}, is_keyword) &&
        !MtlArguments(arguments).read_number())
      return false;
    if (is_keyword("kd")) desc_.color = {arguments.read_color(desc_.color), 1};
    if (is_keyword("ke")) desc_.emissive = arguments.read_color(desc_.emissive);
    if (is_keyword("ks")) specular_ = arguments.read_color(specular_);
    if (is_keyword("ns")) shininess_ = arguments.read_number();
    if (is_keyword("d")) opacity_ = arguments.read_number();
    if (is_keyword("tr")) transparency_ = arguments.read_number().value_or(0);
    if (is_keyword("pr")) roughness_ = arguments.read_number();
    if (is_keyword("pm")) desc_.metallic = arguments.read_number().value_or(0);
    for (const auto& [name, member] : maps) {
      if (is_keyword(name))
        desc_.*member =
            read_map(arguments, member == &MaterialDesc::bump_map || member == &MaterialDesc::normal_map,
                     directory, material_set);
    }
    return true;
  }

  [[nodiscard]] MaterialDesc finish() const {
    MaterialDesc desc = desc_;
    desc.double_sided = true;  // MTL has no notion of sides.
    // Some exporters write "Tr 1" for opaque, and an invisible model is never intended.
    desc.color.a = opacity_.value_or(transparency_ < 1 ? 1 - transparency_ : 1);
    if (shininess_ || specular_ == glm::vec3(0))
      desc.roughness = shininess_to_roughness(specular_, shininess_.value_or(0));
    desc.roughness = roughness_.value_or(desc.roughness);
    return desc;
  }

 private:
  TextureDesc read_map(MtlArguments arguments, bool is_bump_map, const std::filesystem::path& directory,
                       MaterialSet& material_set) {
    const std::string_view line = arguments.rest();
    TextureDesc map = read_options(arguments, is_bump_map);
    const std::string_view name = arguments.rest();
    if (name.empty()) return map;
    std::filesystem::path file = resolve_file(directory, std::string(name));
    // Options or a comment may follow the file name. A name may also contain " -" or " #", so split it only
    // if no file has the full name.
    const std::size_t end = std::min(name.rfind(" #"), name.find(" -", name.find('.')));
    if (std::error_code error; end != std::string_view::npos && !std::filesystem::exists(file, error)) {
      file = resolve_file(directory, std::string(name.substr(0, name.find_last_not_of(" \t", end) + 1)));
      const std::string options =
          std::string(line.substr(0, line.size() - name.size())).append(name.substr(end + 1));
      MtlArguments combined_arguments(options);
      map = read_options(combined_arguments, is_bump_map);
    }
    map.image = material_set.add_image_file(file);
    return map;
  }

  /// Consumes the texture options, and leaves the file name in `arguments`.
  TextureDesc read_options(MtlArguments& arguments, bool is_bump_map) {
    static constexpr auto ignored_options = std::to_array<std::string_view>(
        {"-blendu", "-blendv", "-boost", "-cc", "-colorspace", "-imfchan", "-texres", "-type"});
    TextureDesc map;
    glm::vec3 scale(1);
    glm::vec3 offset(0);
    const auto accept_option = [&](std::string_view option) {
      return equals_ignoring_case(arguments.peek(), option) && !arguments.read_token().empty();
    };
    for (;;) {
      if (accept_option("-s")) {
        scale = arguments.read_numbers(scale);
      } else if (accept_option("-o")) {
        offset = arguments.read_numbers(offset);
      } else if (accept_option("-bm")) {
        const float strength = arguments.read_number().value_or(1);
        if (is_bump_map) desc_.normal_scale = strength;
      } else if (accept_option("-clamp")) {
        if (equals_ignoring_case(arguments.read_token(), "on"))
          map.sampler.wrap_u = map.sampler.wrap_v = Sampler::Wrap::clamp;
      } else if (accept_option("-t") || accept_option("-mm")) {
        arguments.read_numbers({});
      } else if (std::ranges::any_of(ignored_options, accept_option)) {
        arguments.read_token();
      } else {
        map.set_bottom_left_transform(scale, offset);
        return map;
      }
    }
  }

  MaterialDesc desc_;
  glm::vec3 specular_{1};
  std::optional<float> shininess_;
  std::optional<float> roughness_;
  std::optional<float> opacity_;
  float transparency_ = 0;
};

}  // namespace

bool MtlLibrary::read(const std::filesystem::path& directory, const std::string& name) {
  const std::filesystem::path file = resolve_file(directory, name);
  if (std::error_code error; !std::filesystem::is_regular_file(file, error)) return false;
  if (!files_.insert(file).second) return true;
  std::map<std::string, MtlMaterialBuilder> definitions;
  try {
    const MappedFile mapped(file);
    MtlMaterialBuilder* current = nullptr;
    bool has_warned = false;
    for (TextScanner scanner(mapped.bytes()); scanner.seek_token();) {
      const std::string_view keyword = scanner.read_token();
      const std::string_view rest = scanner.read_rest_of_line();
      if (equals_ignoring_case(keyword, "newmtl")) {
        current = &(definitions[std::string(rest)] = MtlMaterialBuilder());
      } else if (current != nullptr &&
                 !current->apply_statement(keyword, MtlArguments(rest), file.parent_path(), material_set_) &&
                 !std::exchange(has_warned, true)) {
        warnings_.push_back("the material file " + quote_for_message(name) +
                            " has non-numeric values, which are ignored; the first is " +
                            quote_for_message(std::string(keyword).append(" ").append(rest)));
      }
    }
  } catch (const Error& error) {
    warnings_.push_back("the material file " + quote_for_message(name) +
                        " cannot be read completely: " + error.what());
    suppress_undefined_warning();
  }
  for (const auto& [material, definition] : definitions) entries_.insert({material, {definition.finish()}});
  return true;
}

std::optional<std::uint32_t> MtlLibrary::use_material(const std::string& name) {
  if (const auto iterator = entries_.find(name); iterator != entries_.end()) {
    Entry& entry = iterator->second;
    if (!entry.index) entry.index = material_set_.add_material(entry.desc);
    return entry.index;
  }
  // Blender writes "None" and "(null)" for faces without a material.
  if (!name.empty() && name != "None" && name != "(null)" &&
      !std::exchange(is_undefined_warning_suppressed_, true))
    warnings_.push_back("some materials are not defined; the first is " + quote_for_message(name));
  return std::nullopt;
}

void MtlLibrary::finish(Model& model) {
  model.warnings.insert(model.warnings.end(), warnings_.begin(), warnings_.end());
  model.auxiliary_files.assign(files_.begin(), files_.end());
  convert_materials(material_set_, model);
}

}  // namespace orrery::detail::assets
