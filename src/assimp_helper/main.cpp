// orrery-assimp: the helper program that has Assimp read COLLADA materials. assets/assimp/protocol.hpp
// describes its input and output.
#include "assets/assimp/protocol.hpp"
#include "assets/authoring/memory_budget.hpp"
#include "io/file_descriptor.hpp"

#include <assimp/config.h>
#include <assimp/scene.h>
#include <sys/resource.h>
#include <assimp/Importer.hpp>

#include <cstdio>
#include <fstream>
#include <map>
#include <span>
#include <vector>

namespace orrery::detail::assets::assimp {
namespace {

std::string read_standard_input() {
  std::string bytes;
  std::vector<char> buffer(std::size_t{1} << 16U);
  while (const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return bytes;
}

void reduce_resource_limit(decltype(RLIMIT_AS) resource, rlim_t value) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, value);
  ::setrlimit(resource, &limit);
}

/// Limits this process's CPU time and address space for a request of `request_size` bytes.
void set_resource_limits(std::size_t request_size) {
  reduce_resource_limit(RLIMIT_CORE, 0);
  reduce_resource_limit(RLIMIT_CPU, get_cpu_seconds_limit(request_size));
  if (std::size_t page_count = 0; std::ifstream("/proc/self/statm") >> page_count)
    reduce_resource_limit(RLIMIT_AS, page_count * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)) +
                                         get_memory_limit(request_size));
}

template <class T>
void append_object(std::string& reply, const T& object) {
  reply.append(reinterpret_cast<const char*>(&object), sizeof object);
}

void append_string(std::string& reply, std::string_view text) {
  append_object(reply, std::uint64_t{text.size()});
  reply.append(text);
}

/// Returns a property of `material`, or `fallback`. An AI_MATKEY macro expands to `key`, `type` and `index`.
template <class T>
T get_property(const aiMaterial& material, const char* key, unsigned type, unsigned index, T fallback) {
  material.Get(key, type, index, fallback);
  return fallback;
}

std::array<float, 3> get_color_property(const aiMaterial& material, const char* key, unsigned type,
                                        unsigned index) {
  const aiColor3D color = get_property(material, key, type, index, aiColor3D());
  return {color.r, color.g, color.b};
}

/// Converts the materials of one scene.
class MaterialWriter {
 public:
  explicit MaterialWriter(const aiScene& scene) : scene_(scene) {}

  /// Appends the images and the materials to `reply`.
  void write(std::string& reply) && {
    std::vector<MaterialRecord> records(scene_.mNumMaterials);
    for (const aiMaterial* material : std::span(scene_.mMaterials, scene_.mNumMaterials))
      records.at(std::stoul(material->GetName().C_Str())) = read_material(*material);
    append_object(reply, std::uint64_t{image_numbers_.size()});
    reply += images_;
    for (const MaterialRecord& record : records) append_object(reply, record);
  }

 private:
  MaterialRecord read_material(const aiMaterial& material) {
    const unsigned other_map_count = material.GetTextureCount(aiTextureType_SPECULAR) +
                                     material.GetTextureCount(aiTextureType_LIGHTMAP) +
                                     material.GetTextureCount(aiTextureType_REFLECTION);
    return {get_color_property(material, AI_MATKEY_COLOR_DIFFUSE),
            get_color_property(material, AI_MATKEY_COLOR_EMISSIVE),
            get_color_property(material, AI_MATKEY_COLOR_SPECULAR),
            get_property(material, AI_MATKEY_OPACITY, 1.0F),
            get_property(material, AI_MATKEY_SHININESS, 0.0F),
            get_property(material, AI_MATKEY_TWOSIDED, 0) != 0 ? 1U : 0U,
            other_map_count != 0 ? 1U : 0U,
            read_texture(material, aiTextureType_DIFFUSE),
            read_texture(material, aiTextureType_EMISSIVE),
            read_texture(material, aiTextureType_NORMALS),
            read_texture(material, aiTextureType_OPACITY)};
  }

  TextureRecord read_texture(const aiMaterial& material, aiTextureType type) {
    aiString path;
    if (material.GetTexture(type, 0, &path) != AI_SUCCESS || path.length == 0) return {};
    const auto [entry, inserted] =
        image_numbers_.try_emplace(path.C_Str(), static_cast<std::uint32_t>(image_numbers_.size() + 1));
    if (inserted) {
      // A height of 0 marks an encoded image file of mWidth bytes.
      const aiTexture* embedded = scene_.GetEmbeddedTexture(path.C_Str());
      append_string(images_, path.C_Str());
      append_string(
          images_, embedded == nullptr || embedded->mHeight != 0
                       ? std::string_view()
                       : std::string_view(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth));
    }
    const auto to_wrap_mode = [](int mode) {
      if (mode == aiTextureMapMode_Wrap) return TextureRecord::repeat;
      return mode == aiTextureMapMode_Mirror ? TextureRecord::mirror : TextureRecord::clamp;
    };
    const aiUVTransform uv = get_property(material, AI_MATKEY_UVTRANSFORM(type, 0), aiUVTransform());
    return {entry->second,
            static_cast<std::uint32_t>(get_property(material, AI_MATKEY_UVWSRC(type, 0), 0)),
            {to_wrap_mode(get_property(material, AI_MATKEY_MAPPINGMODE_U(type, 0), 0)),
             to_wrap_mode(get_property(material, AI_MATKEY_MAPPINGMODE_V(type, 0), 0))},
            {uv.mScaling.x, uv.mScaling.y},
            {uv.mTranslation.x, uv.mTranslation.y},
            uv.mRotation};
  }

  const aiScene& scene_;
  std::map<std::string, std::uint32_t> image_numbers_;
  std::string images_;
};

std::string make_reply() {
  std::string reply(reply_signature);
  try {
    const std::string request = read_standard_input();
    set_resource_limits(request.size());
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    const aiScene* scene = importer.ReadFileFromMemory(request.data(), request.size(), 0, "dae");
    if (scene == nullptr)
      throw Error(std::string("Assimp rejects its materials: ") + importer.GetErrorString());
    append_string(reply, "");
    MaterialWriter(*scene).write(reply);
  } catch (const std::exception& error) {
    reply = reply_signature;
    append_string(reply, error.what());
  }
  return reply;
}

}  // namespace
}  // namespace orrery::detail::assets::assimp

int main(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "--serve") {
    static_cast<void>(
        std::fputs("orrery-assimp is a helper program that the Orrery libraries start.\n", stderr));
    return 2;
  }
  try {
    orrery::detail::FileDescriptor(STDOUT_FILENO).write_all(orrery::detail::assets::assimp::make_reply());
  } catch (const std::exception&) {
    ::_exit(1);
  }
  ::_exit(0);  // Assimp's exit handlers only cost time.
}
