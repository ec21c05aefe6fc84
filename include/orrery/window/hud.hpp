// Text, images and rectangles over a window's frame.
#pragma once

#include <orrery/assets/image.hpp>
#include <orrery/window/font.hpp>

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <optional>

namespace orrery {

/// The position of an item on the screen. +x is right, and +y is down.
struct Placement {
  /// A point of the window, as fractions of its size: (0, 0) is the top left corner, and (1, 1) the bottom
  /// right one.
  glm::dvec2 anchor{0};
  /// The offset of `pivot` from `anchor`, in the Hud's units.
  glm::dvec2 offset{0};
  /// A point of the item, as fractions of its size. By default it equals `anchor`, so an item at a corner is
  /// inside the window, and one at (0.5, 0.5) is centred. Its x also aligns the lines of a text.
  std::optional<glm::dvec2> pivot{};
};

/// A rectangle in pixels, measured from the top left corner of a window or an image.
struct PixelRectangle {
  glm::dvec2 position{0};  ///< The top left corner.
  glm::dvec2 size{0};      ///< The width and the height.

  /// Returns whether `point`, such as `Input::cursor`, is inside.
  [[nodiscard]] bool contains(const glm::dvec2& point) const {
    const glm::dvec2 offset = point - position;
    return offset.x >= 0 && offset.y >= 0 && offset.x < size.x && offset.y < size.y;
  }
};

/// The appearance of a text.
struct TextStyle {
  /// The em size in the Hud's units, which must be positive. In pixels, it is rounded to an integer in
  /// [1, 1024].
  double size = 20;
  /// The sRGB colour and the opacity, each in [0, 1].
  glm::vec4 color{1};
  /// Whether a dark drop shadow keeps the text legible on a bright background.
  bool shadow = false;
  /// The font. A character that it lacks is taken from the built-in font, with the rest of its cluster.
  Font font{};
};

/// The appearance of an image.
struct ImageStyle {
  /// Multiplies the image's sRGB colour and its opacity. Each component must be in [0, 1].
  glm::vec4 tint{1};
  /// The part of the image to draw, such as one cell of a sprite sheet. By default, all of it.
  std::optional<PixelRectangle> region{};
  /// Whether each pixel shows the nearest texel, as pixel art needs, instead of a filtered colour.
  bool pixelated = false;
};

/// The 2D items of one frame, from `Window::hud`. `Window::draw` blends them over the scene, in the order of
/// the calls and at the window's full resolution. `Window::next_frame` clears them.
///
/// Each drawing function returns the pixels that the item occupies. An invalid argument throws Error.
class Hud {
 public:
  /// A Hud is not copyable.
  Hud(const Hud&) = delete;
  /// A Hud is not assignable.
  Hud& operator=(const Hud&) = delete;
  /// Frees the glyphs and the textures.
  ~Hud();

  /// Draws the UTF-8 `text`, of at most 16 MiB, at `placement` with `style`. It is shaped with the font's
  /// OpenType substitutions, kerning and mark positions, and right-to-left scripts are reordered. A line feed
  /// starts a new line, tab stops are 2 em apart, and each invalid byte is drawn as U+FFFD.
  PixelRectangle draw_text(std::string_view text, const Placement& placement, const TextStyle& style = {});
  /// Fills a rectangle of `size` at `placement` with `color`, an sRGB colour and an opacity in [0, 1]. Its
  /// corners are rounded by `corner_radius`, up to half of its shorter side.
  PixelRectangle draw_rectangle(const Placement& placement, const glm::dvec2& size, const glm::vec4& color,
                                double corner_radius = 0);
  /// Draws `image` at `placement` with `style`, stretched to `size`. It is uploaded when first drawn, and
  /// must not change afterwards.
  PixelRectangle draw_image(const std::shared_ptr<const Image>& image, const Placement& placement,
                            const glm::dvec2& size, const ImageStyle& style = {});
  /// Returns the width and the height that `draw_text` gives to `text` with `style`, in the Hud's units.
  [[nodiscard]] glm::dvec2 measure_text(std::string_view text, const TextStyle& style = {});

  /// If positive, the height of the window in the Hud's units, so that items scale with the window. If 0, the
  /// unit is one pixel.
  double reference_height = 0;

 private:
  friend class Window;
  class State;

  Hud();
  /// Removes the items, and sets the window's size for the next ones.
  void begin_frame(const glm::ivec2& framebuffer_size);
  /// Draws the items to the default framebuffer of the current context.
  void submit(const glm::ivec2& framebuffer_size, bool restores_gl_state);
  [[nodiscard]] double get_pixels_per_unit() const;
  /// Returns the pixels of an item that measures `pixel_size`.
  [[nodiscard]] PixelRectangle get_bounds(const Placement& placement, const glm::dvec2& pixel_size) const;

  std::unique_ptr<State> state_;
};

}  // namespace orrery
