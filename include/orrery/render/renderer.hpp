#pragma once

#include <orrery/render/device.hpp>
#include <orrery/scene/scene.hpp>

namespace orrery {

/// A curve that maps radiance to display colours.
enum class ToneMapper : std::uint8_t {
  neutral,  ///< Khronos PBR Neutral, which leaves colours below 0.8 as they were authored.
  agx,      ///< AgX, which has a wider range and lower contrast, and desaturates bright colours as film does.
};

/// The quality and appearance settings of a `Renderer`. `Renderer::draw` throws Error for a value out of
/// range.
struct RenderSettings {
  /// Multiplies all light before tone mapping; finite and at least 0. Unlit materials, backdrops and
  /// `Sky::background` are not affected.
  float exposure = 1;
  /// Whether to apply `tone_mapper`. Without it, each colour channel is clamped to 1.
  bool tone_mapping = true;
  /// Samples per pixel for multisample anti-aliasing; at least 0. 0 selects 4 on a GPU and 1 on a software
  /// driver.
  int samples = 0;
  /// The largest screen-space error of a level of detail, in pixels; finite and at least 0. 0 always draws
  /// the full mesh.
  float detail_error = 0.5F;
  /// Whether to cull objects and sprites against each view's frustum. It changes the speed, but not the
  /// image.
  bool culling = true;
  /// If set, objects and sprites are culled against this camera instead of the one passed to
  /// `Renderer::draw`, to visualise culling.
  std::optional<Camera> cull_for{};

  /// The width and height of each shadow map of a directional light, in texels; at least 0. Point and spot
  /// lights use a quarter of it, and no map is smaller than 32. 0 disables shadows.
  int shadow_size = 2048;
  /// The maximum number of shadow cascades for each directional light, from 1 to 4.
  int cascades = 4;
  /// The distance from the camera, in world units, up to which directional lights must cast shadows; greater
  /// than 0. The cascades are quantised, so shadows may extend farther.
  double shadow_distance = std::numeric_limits<double>::infinity();
  /// The maximum number of lights that cast shadows in a frame; at least 0. Directional lights have priority,
  /// and then the lights that are brightest at the camera.
  int shadowed_lights = 16;
  /// Whether the shadow filter is three texels wide instead of two.
  bool soft_shadows = true;
  /// Whether materials may use `Parallax::occlusion`. If false, every height map uses `Parallax::offset`.
  bool parallax_occlusion = true;

  /// The value of `time` in a `Shader`, in seconds; finite.
  double time = 0;

  /// The curve for `tone_mapping`.
  ToneMapper tone_mapper = ToneMapper::neutral;
  /// The fraction of the radiance above 1 that is also spread over the surrounding pixels; finite and at
  /// least 0. 0 disables bloom.
  float bloom = 0;
  /// The strength of screen-space ambient occlusion, as an exponent on the visible fraction of the sky;
  /// finite and at least 0. 0 disables it, and 1 is physically based.
  float ambient_occlusion = 0;
  /// The distance, in world units, within which surfaces occlude each other; finite and greater than 0.
  float ambient_occlusion_radius = 0.5F;
  /// The largest degree of anisotropic texture filtering, from 0 to 16. 1 disables it, and 0 selects 8 on a
  /// GPU and 1 on a software driver.
  int anisotropy = 0;
  /// The maximum number of transparent surfaces that are ordered exactly at each pixel, from 0 to 256. Any
  /// behind them are ordered by their objects' centres. A frame uses only the layers that can change a pixel,
  /// and each draws the transparent objects twice and the sprites once. Above 4, a frame that has transparent
  /// meshes waits for a GPU to count its layers.
  int transparent_layers = 64;
  /// Whether the sky lights surfaces through a prefiltered image. If false, a cheaper approximation of the
  /// gradient does, and `Sky::environment` is ignored.
  bool image_based_lighting = true;
  /// The width of a mesh's points, in pixels; from 1 to 64.
  float point_size = 3;
  /// Shaders that modify the tone-mapped image, in order; see docs/shaders.md. None may be null.
  std::vector<std::shared_ptr<const Shader>> post_processing{};
  /// Whether `culling` also skips the objects that large opaque objects hide from the camera, in frames in
  /// which that saves time. It changes the speed and `FrameStats`, but not the image.
  bool occlusion_culling = true;
};

/// Counts for one frame, returned by `Renderer::draw`.
struct FrameStats {
  /// The drawable objects in the scene.
  std::size_t objects = 0;
  /// The objects drawn for the camera, after culling.
  std::size_t visible = 0;
  /// The lights used for shading: those with nonzero intensity whose range intersects the view.
  std::size_t lights = 0;
  /// The sprites and particles drawn, after culling.
  std::size_t sprites = 0;
  /// The draw calls for meshes and sprites, excluding those for shadow maps.
  std::size_t draw_calls = 0;
  /// The mesh triangles drawn at the selected levels of detail, excluding those for shadow maps.
  std::size_t triangles = 0;
  /// The shadow maps rendered. Each cascade and each cube face counts as one.
  std::size_t shadow_maps = 0;
  /// The draw calls for all shadow maps.
  std::size_t shadow_draw_calls = 0;
};

/// Draws scenes into an off-screen render target that it owns. It uses the OpenGL context that was current at
/// its construction: a `HeadlessContext`, a `Window`'s or the caller's own. That context must be current for
/// every call and for the destructor.
///
/// Each call works in any OpenGL state and by default restores that state, except for the bindings of
/// textures, samplers and uniform buffers. Meshes, images and programs are uploaded when first drawn, and are
/// freed within 16 frames after the application releases its last reference to them.
class Renderer {
 public:
  /// Creates a renderer whose `settings` are `initial`. Each limit is the smaller of its value in `limits`
  /// and the device's. Throws Error if no context of OpenGL 4.1 or later is current.
  explicit Renderer(const RenderSettings& initial = {}, const Limits& limits = {});
  /// Takes over the resources of `other`, which may then only be assigned to or destroyed.
  Renderer(Renderer&& other) noexcept;
  /// Frees this renderer's resources and takes over those of `other`, which may then only be assigned to or
  /// destroyed.
  Renderer& operator=(Renderer&& other) noexcept;
  /// Frees the renderer's OpenGL objects.
  ~Renderer();

  /// Draws `scene` from `camera` into a render target of `size` pixels, and returns the frame's counts. It
  /// calls `Scene::settle`, and does not wait for the device to finish.
  ///
  /// Throws Error if `camera`, `size`, `settings`, the sky, a backdrop or a debug line is invalid, if a
  /// `Shader` does not compile, or if the device is out of memory. Also throws Error if a limit is exceeded
  /// even after all fallbacks; that message gives the limit's name, its value and the amount needed.
  FrameStats draw(Scene& scene, const Camera& camera, const glm::ivec2& size);

  /// Blocks until the device has executed all commands of the current context.
  static void wait();
  /// Waits for the last frame, and returns it as an sRGB image with the top row first. Throws Error before
  /// the first `draw`.
  [[nodiscard]] Image read() const;
  /// Copies the last frame to the OpenGL framebuffer named `framebuffer` (0 for the default one), scaled to
  /// `size` pixels. Throws Error if `framebuffer` is multisampled, or before the first `draw`.
  void present(unsigned framebuffer, const glm::ivec2& size) const;
  /// Returns the OpenGL name of the sRGB texture that contains the last frame. It is valid until a `draw`
  /// with another size. Throws Error before the first `draw`.
  [[nodiscard]] unsigned texture() const;

  /// Returns a message for each fallback since the last call, such as a dropped map or a downsampled texture.
  /// Each distinct message is returned once in the renderer's lifetime.
  [[nodiscard]] std::vector<std::string> take_reductions();
  /// Returns the device, with its limits lowered to those passed to the constructor.
  [[nodiscard]] const Device& device() const;

  /// The settings for the next `draw`. They may be changed between frames.
  RenderSettings settings;
  /// Whether each call queries the OpenGL state and restores it. If false, calls leave OpenGL's initial state
  /// instead, and avoid about 70 queries, each of which can stall a threaded driver. It is false for a
  /// `Window`'s renderer.
  bool restores_gl_state = true;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
