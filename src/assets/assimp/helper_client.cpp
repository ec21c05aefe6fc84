#include "assets/assimp/helper_client.hpp"

#include "assets/assimp/protocol.hpp"
#include "assets/authoring/memory_budget.hpp"
#include "io/subprocess.hpp"
#include "io/text_scanner.hpp"

#include <sys/wait.h>
#include <glm/gtc/type_ptr.hpp>

#include <csignal>

/// The path of the helper when the program was linked. CMake defines this function in a user's program.
extern "C" [[gnu::weak]] const char* orrery_get_linked_helper_path();

namespace orrery::detail::assets::assimp {
namespace {

std::filesystem::path find_helper() {
  constexpr const char* variable = "ORRERY_ASSIMP_HELPER";
  constexpr const char* program_name = "orrery-assimp";
  std::vector<std::filesystem::path> candidates;
  // A privileged program does not take the path from its environment.
  if (const char* path = ::secure_getenv(variable); path != nullptr && *path != '\0') {
    candidates.emplace_back(path);
  } else {
    if (const std::filesystem::path directory = find_module_directory(); !directory.empty()) {
      candidates.push_back(directory / program_name);
      candidates.push_back((directory / ORRERY_HELPER_DIRECTORY / program_name).lexically_normal());
    }
    if (orrery_get_linked_helper_path != nullptr) candidates.emplace_back(orrery_get_linked_helper_path());
  }
  std::string searched_paths;
  for (const std::filesystem::path& candidate : candidates) {
    if (std::error_code ignored_error; std::filesystem::is_regular_file(candidate, ignored_error))
      return candidate;
    searched_paths += (searched_paths.empty() ? "" : ", ") + candidate.string();
  }
  throw_error(
      "the helper program {}, which reads COLLADA materials, was not found; it was sought at {}. Install it "
      "there, or set {} to its path",
      program_name, searched_paths, variable);
}

/// Consumes the parts of a reply.
class ReplyReader {
 public:
  explicit ReplyReader(std::string_view bytes) : bytes_(bytes) {}

  std::string_view read_bytes(std::size_t size) {
    if (size > bytes_.size()) throw Error("the reply of the helper program is truncated");
    const std::string_view part = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return part;
  }

  template <class T>
  T read_object() {
    std::array<char, sizeof(T)> bytes{};
    std::ranges::copy(read_bytes(sizeof(T)), bytes.begin());
    return std::bit_cast<T>(bytes);
  }

  std::string_view read_string() { return read_bytes(read_object<std::uint64_t>()); }

 private:
  std::string_view bytes_;
};

TextureDesc convert_texture(const TextureRecord& record, std::span<const std::uint32_t> images,
                            std::set<std::string>& warnings) {
  if (record.image_number == 0) return {};
  if (record.image_number > images.size())
    throw_error("the reply of the helper program refers to image {} of {}", record.image_number,
                images.size());
  const auto to_wrap_mode = [](std::uint32_t mode) {
    if (mode == TextureRecord::repeat) return Sampler::Wrap::repeat;
    return mode == TextureRecord::mirror ? Sampler::Wrap::mirror : Sampler::Wrap::clamp;
  };
  TextureDesc map{images[record.image_number - 1]};
  map.uv_set = record.uv_set == 1 ? 1 : 0;
  map.sampler.wrap_u = to_wrap_mode(record.wrap_modes[0]);
  map.sampler.wrap_v = to_wrap_mode(record.wrap_modes[1]);
  map.set_bottom_left_transform(glm::make_vec2(record.scale.data()), glm::make_vec2(record.offset.data()));
  if (record.rotation != 0) warnings.insert("skipped the rotation of textures");
  return map;
}

MaterialDesc convert_material(const MaterialRecord& record, std::span<const std::uint32_t> images,
                              std::set<std::string>& warnings) {
  MaterialDesc desc;
  desc.color_map = convert_texture(record.color_map, images, warnings);
  desc.emissive_map = convert_texture(record.emissive_map, images, warnings);
  desc.bump_map = convert_texture(record.bump_map, images, warnings);
  desc.opacity_map = convert_texture(record.opacity_map, images, warnings);
  if (record.has_other_maps != 0) warnings.insert("skipped specular, ambient and reflection maps");
  // In COLLADA a colour map replaces the colour factor, and is never tinted by it.
  if (!desc.color_map.image) desc.color = {glm::make_vec3(record.diffuse.data()), 1};
  // An opacity of 0 is ignored: exporters disagree on which end of COLLADA's scale is opaque, and an
  // invisible model is never intended.
  if (record.opacity > 0) desc.color.a = record.opacity;
  desc.emissive = glm::make_vec3(record.emissive.data());
  desc.roughness = shininess_to_roughness(glm::make_vec3(record.specular.data()), record.shininess);
  desc.double_sided = record.is_double_sided != 0;
  return desc;
}

}  // namespace

std::string run_helper(std::string_view request) {
  // The helper limits its own CPU time. A deadlock uses none, so it needs a wall-clock timeout too.
  constexpr std::size_t timeout_factor = 20;
  const std::filesystem::path program = find_helper();
  Subprocess helper(program, {"--serve"},
                    std::chrono::seconds(timeout_factor * get_cpu_seconds_limit(request.size())));
  helper.write_input(request);
  std::string reply = helper.read_output(get_memory_limit(request.size()));
  const std::optional<int> status = helper.wait_for_exit();
  if (status && WIFSIGNALED(*status)) {
    throw Error(
        WTERMSIG(*status) == SIGXCPU
            ? "the materials are malformed: parsing exceeded the time limit for their size"
            : "the materials are malformed: an invalid count, index or reference terminated the parser");
  }
  if (!reply.starts_with(reply_signature)) {
    throw_error(
        "the helper program {} gave no valid reply{}: it crashed, lacks a library, or is from another "
        "version of Orrery",
        program.string(), status ? format_text(" and exited with status {}", WEXITSTATUS(*status)) : "");
  }
  return reply;
}

MaterialSet parse_reply(std::string_view reply, std::size_t material_count,
                        const std::filesystem::path& directory, std::set<std::string>& warnings) {
  ReplyReader reader(reply);
  reader.read_bytes(reply_signature.size());
  if (const std::string_view error = reader.read_string(); !error.empty()) {
    constexpr std::size_t max_cause_length = 300;
    throw_error("not a valid COLLADA file: {}",
                error.substr(0, std::min(error.find('\n'), max_cause_length)));
  }
  MaterialSet material_set;
  std::vector<std::uint32_t> images;
  for (const auto image_count = reader.read_object<std::uint64_t>(); images.size() < image_count;) {
    const std::string name(reader.read_string());
    const std::string_view bytes = reader.read_string();
    const auto make_source = [&] {
      return ImageSource{.label = quote_for_message(name), .bytes = std::string(bytes)};
    };
    images.push_back(bytes.empty() ? material_set.add_image_file(resolve_file(directory, name))
                                   : material_set.add_image("embedded " + name, make_source));
  }
  for (std::size_t i = 0; i < material_count; ++i)
    material_set.add_material(convert_material(reader.read_object<MaterialRecord>(), images, warnings));
  return material_set;
}

}  // namespace orrery::detail::assets::assimp
