#pragma once

#include <array>
#include <climits>
#include <memory>
#include <string>
#include <vector>

namespace orrery {

/// The OpenGL implementation limits that the renderer respects. Each defaults to INT_MAX, which means no
/// limit.
struct Limits {
  /// Floats passed from the vertex to the fragment shader: GL_MAX_VERTEX_OUTPUT_COMPONENTS.
  int varying_floats = INT_MAX;
  /// Floats in a fragment shader's uniforms, outside blocks: GL_MAX_FRAGMENT_UNIFORM_COMPONENTS.
  int fragment_uniform_floats = INT_MAX;
  /// Bytes in one uniform block: GL_MAX_UNIFORM_BLOCK_SIZE.
  int uniform_block_bytes = INT_MAX;
  /// Textures that one fragment shader can sample: GL_MAX_TEXTURE_IMAGE_UNITS.
  int texture_units = INT_MAX;
  /// Width and height of a texture or of the rendered image, in texels: GL_MAX_TEXTURE_SIZE.
  int texture_size = INT_MAX;
  /// Layers of an array texture, each of which stores one shadow map: GL_MAX_ARRAY_TEXTURE_LAYERS.
  int texture_layers = INT_MAX;
  /// Texels in a buffer texture, such as the list of lights: GL_MAX_TEXTURE_BUFFER_SIZE.
  int buffer_texels = INT_MAX;
  /// Samples per pixel for multisampling: GL_MAX_SAMPLES.
  int samples = INT_MAX;

  /// Describes one member of `Limits`, for code that iterates over them.
  struct Field {
    int Limits::* value;  ///< The member.
    const char* name;     ///< The name of its OpenGL constant, such as "GL_MAX_SAMPLES".
    unsigned constant;    ///< The value of that constant, for `glGetIntegerv`.
  };
  /// One entry for each limit, in declaration order.
  static const std::array<Field, 8> fields;
};

/// The identity and limits of an OpenGL implementation.
struct Device {
  std::string vendor;    ///< The GL_VENDOR string.
  std::string renderer;  ///< The GL_RENDERER string.
  std::string version;   ///< The GL_VERSION string.
  /// Whether `renderer` names a known software rasteriser, such as llvmpipe or SwiftShader.
  bool software = false;
  /// The implementation limits.
  Limits limits;
};

/// Returns the device of the calling thread's current OpenGL context. Throws Error if the OpenGL library is
/// missing, no context is current, or the context is not desktop OpenGL 4.1 or later.
[[nodiscard]] Device current_device();

/// Options for a `HeadlessContext`.
struct HeadlessOptions {
  /// Whether to create a debug context, in which the driver reports errors through OpenGL's debug output.
  bool debug = false;
};

/// An OpenGL 4.1 core context that needs no window or display server, created through EGL.
class HeadlessContext {
 public:
  /// Creates a context on the first EGL device that works, trying GPUs before software drivers, and makes it
  /// current on the calling thread. If no device works, throws Error with the reason for each and the
  /// packages to install. On X11, also throws Error while a window's context is current on this thread; use
  /// that window's renderer instead. It is also an error in a forked child of a process that created one.
  HeadlessContext() : HeadlessContext(HeadlessOptions()) {}
  /// Creates a context as the default constructor does, with `options`.
  explicit HeadlessContext(const HeadlessOptions& options);
  /// A context cannot be copied or moved.
  HeadlessContext(const HeadlessContext&) = delete;
  /// A context cannot be assigned.
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  /// Destroys the context. If it is current, restores the EGL context that was current at its construction.
  ~HeadlessContext();

  /// Makes this context current on the calling thread. Throws Error if it is current on another thread, or,
  /// on X11, if a window's context is current on this one.
  void make_current() const;
  /// Returns "<device>: <reason>" for each device that failed before the constructor found one that works.
  [[nodiscard]] const std::vector<std::string>& skipped() const { return skipped_; }

 private:
  struct Handles;

  std::unique_ptr<Handles> handles_;
  std::vector<std::string> skipped_;
};

}  // namespace orrery
