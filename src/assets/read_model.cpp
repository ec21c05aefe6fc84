#include <orrery/core/error.hpp>

#include "assets/readers.hpp"
#include "core/format.hpp"
#include "io/error_context.hpp"
#include "io/mapped_file.hpp"
#include "io/text_scanner.hpp"

#include <array>
#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::assets;

namespace {

struct Format {
  std::string_view extension;
  Model (*read)(const ModelFile&);
};

constexpr std::array formats{
    Format{".obj", read_obj},     Format{".stl", read_stl},   Format{".ply", read_ply},
    Format{".off", read_off},     Format{".gltf", read_gltf}, Format{".glb", read_gltf},
    Format{".dae", read_collada}, Format{".fbx", read_fbx},
};

const Format& find_format(const std::filesystem::path& file) {
  std::string supported_extensions;
  for (const Format& format : formats) {
    if (equals_ignoring_case(file.extension().string(), format.extension)) return format;
    supported_extensions.append(" ").append(format.extension);
  }
  if (equals_ignoring_case(file.extension().string(), ".urdf") ||
      equals_ignoring_case(file.extension().string(), ".xacro"))
    throw Error("the file describes a robot, not a model: in a program, use read_robot");
  throw_error("unknown model format: the extension must be one of{}", supported_extensions);
}

/// Throws Error if `bytes`, which the reader of `format` has rejected, start like another kind of file.
void report_other_content(std::string_view bytes, const Format& format) {
  if (bytes.starts_with("version https://git-lfs."))
    throw Error("the file is a Git LFS pointer, not the model: run `git lfs pull`");
  struct Signature {
    std::string_view text;
    std::size_t max_offset;
    std::string_view extension;
  };
  constexpr auto signatures = std::to_array<Signature>({{"glTF", 0, ".glb"},
                                                        {"{", 0, ".gltf"},
                                                        {"Kaydara FBX", 0, ".fbx"},
                                                        {"; FBX", 0, ".fbx"},
                                                        {"ply", 0, ".ply"},
                                                        {"<COLLADA", 256, ".dae"}});
  for (const auto& [text, max_offset, extension] : signatures) {
    if (bytes.substr(0, max_offset + text.size()).contains(text) &&
        std::ranges::find(formats, extension, &Format::extension)->read != format.read)
      throw_error("the extension is {}, but the content is that of a {} file", format.extension, extension);
  }
}

/// Assigns a white material to each instance that has vertex colours and no material. The default material is
/// grey, and would darken the colours.
void assign_white_material(Model& model) {
  const auto white_index = static_cast<std::uint32_t>(model.materials.size());
  const auto assign = [&](std::optional<std::uint32_t>& material, const Mesh& mesh) {
    if (material || mesh.colors.empty()) return;
    model.materials.resize(white_index + 1, {.color = glm::vec4(1)});
    material = white_index;
  };
  for (Instance& instance : model.instances) assign(instance.material, model.meshes[instance.mesh]);
  for (Attachment& attachment : model.attachments)
    assign(attachment.material,
           (attachment.is_deformable ? model.bind_meshes : model.meshes)[attachment.mesh]);
}

/// Throws Error for a `model` without instances, unless it has hidden nodes and is read for display or
/// animation.
void report_empty_pose(Model& model, const ReadOptions& options) {
  if (std::ranges::all_of(model.nodes, &ModelNode::visible)) {
    // A warning may name the content that was skipped.
    std::string message = "the file contains no geometry";
    for (const std::string& warning : model.warnings | std::views::take(3)) message += "; " + warning;
    throw Error(message);
  }
  constexpr const char* message = "the file contains no visible geometry: its nodes are hidden";
  if (!options.appearance && !options.animation) throw Error(message);
  model.warnings.emplace_back(message);
}

}  // namespace

Model read_model(const std::filesystem::path& file, const ReadOptions& options) {
  return with_file_context(file, [&] {
    const MappedFile mapped(file);
    const Format& format = find_format(file);
    if (mapped.bytes().empty()) throw Error("the file is empty");
    ReadProgress progress(options.progress, mapped.bytes().size());
    progress.report(0);
    Model model;
    try {
      model = format.read({file, mapped.bytes(), options, progress});
      model.is_y_up = format.read == read_gltf || format.read == read_fbx ||
                      (format.read == read_collada && options.turn_up_axis);
      if (model.instances.empty()) report_empty_pose(model, options);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      report_other_content(mapped.bytes(), format);
      throw;
    }
    if (options.appearance) assign_white_material(model);
    for (std::string& warning : model.warnings) warning.insert(0, file.string() + ": ");
    progress.report(1);
    return model;
  });
}

}  // namespace orrery
