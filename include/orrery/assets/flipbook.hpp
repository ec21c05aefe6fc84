#pragma once

#include <orrery/assets/image.hpp>

#include <memory>

namespace orrery {

/// The frames of a sprite animation: sRGB images of equal size. It is immutable, and copies share the images.
class Flipbook {
 public:
  /// The maximum number of frames in a flipbook.
  static constexpr std::size_t max_frames = 10'000;

  /// Takes ownership of `frames`. Throws Error unless there are 1 to `max_frames` of them, each satisfies
  /// `Image::whole`, and all have the same size.
  explicit Flipbook(std::vector<Image> frames);

  /// Splits the sprite sheet `sheet` into a grid of `columns` by `rows` cells, and returns the first `count`
  /// in row-major order from the top left. A `count` of 0 selects every cell. A cell whose size is not an
  /// integer number of pixels is resampled.
  ///
  /// Throws Error if `sheet` is invalid, a cell is smaller than one pixel, or the frame count is negative or
  /// exceeds the cell count or `max_frames`.
  [[nodiscard]] static Flipbook from_sheet(const Image& sheet, int columns, int rows, int count = 0);
  /// Returns the files that match `pattern`, such as "fire_#.png", in numerical order. `#` matches one or
  /// more digits. Throws Error if the file name has no `#`, two files have the same number, or the number of
  /// matches is not from 1 to `max_frames`.
  [[nodiscard]] static std::vector<std::filesystem::path> numbered_files(
      const std::filesystem::path& pattern);
  /// Reads one frame from each file of `numbered_files(pattern)`. Throws Error if that function does, if a
  /// file cannot be read, or if the images differ in size.
  [[nodiscard]] static Flipbook from_files(const std::filesystem::path& pattern);

  /// The frames, in playback order.
  [[nodiscard]] const std::shared_ptr<const std::vector<Image>>& frames() const { return frames_; }

 private:
  std::shared_ptr<const std::vector<Image>> frames_;
};

}  // namespace orrery
