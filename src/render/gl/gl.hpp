// RAII wrappers and helpers for OpenGL objects.
#pragma once

#include "core/format.hpp"

#include <epoxy/gl.h>

#include <span>
#include <utility>

namespace orrery::detail::render::gl {

/// Owns one OpenGL object name. `Generate` and `Delete` are libepoxy's pointers to a glGen* and a glDelete*
/// function.
template <auto& Generate, auto& Delete>
class Name {
 public:
  Name() { Generate(1, &name_); }
  Name(Name&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Name& operator=(Name&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }
  ~Name() {
    if (name_ != 0) Delete(1, &name_);
  }

  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
};

using Buffer = Name<glGenBuffers, glDeleteBuffers>;
using Framebuffer = Name<glGenFramebuffers, glDeleteFramebuffers>;
using Query = Name<glGenQueries, glDeleteQueries>;
using Renderbuffer = Name<glGenRenderbuffers, glDeleteRenderbuffers>;
using Sampler = Name<glGenSamplers, glDeleteSamplers>;
using Texture = Name<glGenTextures, glDeleteTextures>;
using VertexArray = Name<glGenVertexArrays, glDeleteVertexArrays>;

inline GLint get_integer(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

/// Whether the current context has glClipControl.
inline bool has_clip_control() {
  return epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_ARB_clip_control");
}

inline void enable(GLenum capability, bool on) { on ? glEnable(capability) : glDisable(capability); }

inline void set_viewport(int width, int height) {
  glViewportIndexedf(0, 0, 0, static_cast<float>(width), static_cast<float>(height));
}

/// Clears the depth buffer. The camera's depth is reversed, so its far plane is at 0.
inline void clear_depth(GLfloat far_depth = 0) {
  glDepthMask(GL_TRUE);
  glClearBufferfv(GL_DEPTH, 0, &far_depth);
}

/// Enables the depth test with the comparison `function`, and sets whether it `writes` depth.
inline void set_depth_test(GLenum function, bool writes) {
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(function);
  glDepthMask(writes ? GL_TRUE : GL_FALSE);
}

/// How a colour with premultiplied alpha is combined with the radiance target, whose own alpha is the
/// fraction that bypasses tone mapping. With `transmissive`, the shader's second output multiplies the
/// target.
enum class Blending : std::uint8_t { none, lit, unlit, transmissive };

inline void set_blending(Blending blending) {
  if (blending == Blending::none) return glDisablei(GL_BLEND, 0);
  glEnablei(GL_BLEND, 0);
  if (blending == Blending::transmissive) return glBlendFunci(0, GL_ONE, GL_SRC1_COLOR);
  glBlendFuncSeparatei(0, GL_ONE, GL_ONE_MINUS_SRC_ALPHA, blending == Blending::unlit ? GL_ONE : GL_ZERO,
                       GL_ONE_MINUS_SRC_ALPHA);
}

inline void bind(int unit, GLenum target, GLuint texture, GLuint sampler = 0) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(target, texture);
  glBindSampler(unit, sampler);
}

/// Makes the bound 2D texture bilinear, without mipmaps, and clamps its coordinates to its edges.
inline void set_bilinear_clamped() {
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

/// Uploads `items` to `buffer`. The old storage is orphaned, so the call does not wait for draws that read
/// it.
template <class T>
void stream_buffer(GLenum target, GLuint buffer, std::span<const T> items) {
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(items.size_bytes()), items.data(), GL_STREAM_DRAW);
}

/// A buffer whose whole contents are replaced through a mapping, which saves the copy that `stream_buffer`
/// makes.
class StreamBuffer {
 public:
  /// Binds the buffer to GL_ARRAY_BUFFER, and calls `fill(items)` to write its `count` items, unless there
  /// are none. Throws Error, naming `resource`, if the device is out of memory.
  template <class T, class Fill>
  void write(std::size_t count, const char* resource, const Fill& fill) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer_);
    const auto bytes = static_cast<GLsizeiptr>(count * sizeof(T));
    if (bytes == 0) return;
    if (bytes > capacity_)
      glBufferData(GL_ARRAY_BUFFER, capacity_ = bytes + bytes / 4, nullptr, GL_STREAM_DRAW);
    // Invalidation lets the driver substitute new storage, instead of waiting for commands that read the old.
    void* mapped =
        glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (mapped == nullptr) {
      capacity_ = 0;
      throw_error("the device has no memory left for {}", resource);
    }
    fill(std::span(static_cast<T*>(mapped), count));
    glUnmapBuffer(GL_ARRAY_BUFFER);
  }

  operator GLuint() const { return buffer_; }

 private:
  Buffer buffer_;
  GLsizeiptr capacity_ = 0;
};

/// A buffer that shaders read by index.
struct BufferTexture {
  Buffer buffer;
  Texture texture;

  template <class T>
  void fill(int unit, GLenum format, std::span<const T> texels) const {
    stream_buffer(GL_TEXTURE_BUFFER, buffer, texels);
    bind(unit, GL_TEXTURE_BUFFER, texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
  }
};

/// Records for a scope, in `query`, whether any sample passes the depth test.
class OcclusionScope {
 public:
  explicit OcclusionScope(GLuint query) { glBeginQuery(GL_ANY_SAMPLES_PASSED, query); }
  OcclusionScope(const OcclusionScope&) = delete;
  OcclusionScope& operator=(const OcclusionScope&) = delete;
  ~OcclusionScope() { glEndQuery(GL_ANY_SAMPLES_PASSED); }
};

/// Makes the device skip the draws of a scope if no sample passed in `query`. A `query` of 0 skips nothing.
class ConditionalRender {
 public:
  explicit ConditionalRender(GLuint query) : is_active_(query != 0) {
    if (is_active_) glBeginConditionalRender(query, GL_QUERY_WAIT);
  }
  ConditionalRender(const ConditionalRender&) = delete;
  ConditionalRender& operator=(const ConditionalRender&) = delete;
  ~ConditionalRender() {
    if (is_active_) glEndConditionalRender();
  }

 private:
  bool is_active_;
};

/// OpenGL takes offsets into buffers as pointers.
inline const void* to_buffer_offset(std::size_t bytes) {
  return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

/// Throws Error, naming `resource`, if GL_OUT_OF_MEMORY is set. A driver may keep one flag for each of the
/// eight error codes, and return them in any order.
inline void check_memory(const char* resource) {
  for (int flag = 0; flag < 8; ++flag) {
    const GLenum error = glGetError();
    if (error == GL_NO_ERROR) return;
    if (error == GL_OUT_OF_MEMORY) throw_error("the device has no memory left for {}", resource);
  }
}

}  // namespace orrery::detail::render::gl
