// The set-up of OGRE that its benchmarks share.
#pragma once

#include "peers/render_peers.hpp"
#include "peers/shading.hpp"

#include <GL/glx.h>
// These X11 macros collide with identifiers in OGRE's headers.
#undef Always
#undef Bool
#undef None
#include <Ogre.h>

#include <memory>
#include <string>

namespace orrery::bench {

inline constexpr const char* glsl_version = "#version 410 core\n";

inline constexpr const char* directional_light_fragment_glsl = R"(
uniform vec4 to_light, light_color;
in vec3 world_position, world_normal;
out vec4 fragment_color;

void main() {
  initialize_surface(world_normal, -world_position);  // The camera is at the origin.
  fragment_color = vec4(tone_map(compute_ambient() + compute_reflectance(to_light.xyz) * light_color.rgb), 1.0);
})";

inline Ogre::Vector3 to_ogre(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }

/// Returns the name under which material `material_index` is registered with OGRE.
inline std::string get_material_name(std::size_t material_index) { return std::to_string(material_index); }

/// Registers `mesh` with OGRE under `name`.
inline Ogre::MeshPtr create_mesh(const Mesh& mesh, const std::string& name) {
  Ogre::ManualObject builder(name);
  builder.begin(get_material_name(0));
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    builder.position(to_ogre(mesh.positions[i]));
    builder.normal(to_ogre(mesh.normals[i]));
  }
  for (const glm::uvec3& triangle : mesh.triangles) builder.triangle(triangle.x, triangle.y, triangle.z);
  builder.end();
  return builder.convertToMesh(name);
}

/// An instance of OGRE, with the camera, the render target and the materials of a scene.
class OgreContext {
 public:
  /// Leaves the context current.
  explicit OgreContext(const RenderScene& scene) : scene_(scene) {
    initialize_root();
    scene_manager_ = root_->createSceneManager();
    create_render_target(*scene_manager_);
  }
  OgreContext(const OgreContext&) = delete;
  OgreContext& operator=(const OgreContext&) = delete;
  /// The members' destructors delete OpenGL objects, so they need the context.
  ~OgreContext() { make_current(); }

  [[nodiscard]] Ogre::SceneManager& scene_manager() const { return *scene_manager_; }
  void make_current() const { glXMakeCurrent(display_, drawable_, context_); }
  void release() const { glXMakeCurrent(display_, 0, nullptr); }

  void draw_frame() {
    root_->renderOneFrame();
    glFinish();
  }

  Image read_image() {
    const glm::ivec2 size = scene_.viewport_size;
    Image image{size.x, size.y, std::vector<glm::u8vec4>(static_cast<std::size_t>(size.x) * size.y)};
    make_current();
    color_texture_->getBuffer()->blitToMemory(
        Ogre::PixelBox(image.width, image.height, 1, Ogre::PF_BYTE_RGBA, image.pixels.data()));
    release();
    return image;
  }

  /// Registers the scene's materials, with the vertex shader `vertex_glsl`.
  void create_materials(const std::string& vertex_glsl) const {
    auto& programs = Ogre::HighLevelGpuProgramManager::getSingleton();
    programs.createProgram("vertex", Ogre::RGN_DEFAULT, "glsl", Ogre::GPT_VERTEX_PROGRAM)
        ->setSource(glsl_version + vertex_glsl);
    programs.createProgram("fragment", Ogre::RGN_DEFAULT, "glsl", Ogre::GPT_FRAGMENT_PROGRAM)
        ->setSource(std::string(glsl_version) + shading_glsl + directional_light_fragment_glsl);
    const Light& light = scene_.directional_light;
    for (std::size_t i = 0; i < scene_.materials.size(); ++i) {
      const Ogre::MaterialPtr material =
          Ogre::MaterialManager::getSingleton().create(get_material_name(i), Ogre::RGN_DEFAULT);
      Ogre::Pass* pass = material->getTechnique(0)->getPass(0);
      pass->setLightingEnabled(false);
      pass->setVertexProgram("vertex");
      pass->setFragmentProgram("fragment");
      pass->getVertexProgramParameters()->setNamedAutoConstant(
          "view_projection", Ogre::GpuProgramParameters::ACT_VIEWPROJ_MATRIX);
      const auto set_uniform = [&](const char* name, const glm::vec4& value) {
        pass->getFragmentProgramParameters()->setNamedConstant(name, &value.x, 1);
      };
      set_shading_uniforms(scene_.materials[i], scene_.sky, set_uniform);
      set_uniform("to_light", {-glm::normalize(light.direction), 0});
      set_uniform("light_color", {light.color * light.intensity, 0});
    }
  }

 private:
  /// Starts OGRE without log output, with a hidden window whose only purpose is to provide the GLX context.
  void initialize_root() {
    log_manager_.createLog("", /*defaultLog=*/true, /*debuggerOutput=*/false, /*suppressFileOutput=*/true);
    root_ = std::make_unique<Ogre::Root>("", "", "");
    root_->loadPlugin(ORRERY_OGRE_PLUGIN);
    root_->setRenderSystem(root_->getAvailableRenderers()[0]);
    root_->initialise(/*autoCreateWindow=*/false);
    const Ogre::NameValuePairList window_options{{"hidden", "true"}};
    root_->createRenderWindow("", 16, 16, /*fullScreen=*/false, &window_options)->setAutoUpdated(false);
    display_ = glXGetCurrentDisplay();
    drawable_ = glXGetCurrentDrawable();
    context_ = glXGetCurrentContext();
  }

  /// Creates the camera and the sRGB texture that it renders to.
  void create_render_target(Ogre::SceneManager& scene_manager) {
    Ogre::Camera* camera = scene_manager.createCamera("camera");
    scene_manager.getRootSceneNode()->attachObject(camera);
    camera->setFOVy(Ogre::Radian(static_cast<float>(scene_.camera.field_of_view)));
    camera->setNearClipDistance(static_cast<float>(scene_.camera.z_near));
    camera->setFarClipDistance(static_cast<float>(scene_.camera.z_far));
    camera->setAutoAspectRatio(true);
    color_texture_ = Ogre::TextureManager::getSingleton().createManual(
        "color", Ogre::RGN_DEFAULT, Ogre::TEX_TYPE_2D, scene_.viewport_size.x, scene_.viewport_size.y, 0,
        Ogre::PF_BYTE_RGBA, Ogre::TU_RENDERTARGET, nullptr, /*hwGammaCorrection=*/true);
    Ogre::Viewport* viewport = color_texture_->getBuffer()->getRenderTarget()->addViewport(camera);
    viewport->setBackgroundColour(Ogre::ColourValue::Black);
  }

  const RenderScene& scene_;
  Ogre::LogManager log_manager_;
  std::unique_ptr<Ogre::Root> root_;
  Ogre::SceneManager* scene_manager_ = nullptr;
  Ogre::TexturePtr color_texture_;
  Display* display_ = nullptr;
  GLXDrawable drawable_ = 0;
  GLXContext context_ = nullptr;
};

/// Returns a backend that calls `renderer->update(frame_index)` and then draws, with `renderer->context`.
template <class Renderer>
RenderBackend make_backend(const std::shared_ptr<Renderer>& renderer) {
  const auto draw_frames = [renderer](int frame_count) {
    renderer->context.make_current();
    for (int frame_index = 0; frame_index < frame_count; ++frame_index) {
      renderer->update(frame_index);
      renderer->context.draw_frame();
    }
    renderer->context.release();
  };
  return {draw_frames, [renderer] { return renderer->context.read_image(); }};
}

}  // namespace orrery::bench
