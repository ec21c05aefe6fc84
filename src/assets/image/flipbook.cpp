#include <orrery/assets/flipbook.hpp>

#include "assets/image/resample.hpp"
#include "assets/image/validate.hpp"
#include "geometry/validate.hpp"

#include <glm/gtc/color_space.hpp>

#include <array>
#include <map>

namespace orrery::detail::assets {

Image resample(const Image& image, const glm::dvec2& min_corner, const glm::dvec2& max_corner,
               const glm::ivec2& size, bool premultiply) {
  static const auto srgb_to_linear_table = [] {
    std::array<float, 256> table{};
    for (std::size_t i = 0; i < table.size(); ++i)
      table[i] = glm::convertSRGBToLinear(glm::vec3(static_cast<float>(i) / 255)).x;
    return table;
  }();
  // The first and last texels that lie entirely inside the rectangle, to within rounding error.
  constexpr double tolerance = 1e-9;
  const glm::ivec2 last = glm::max(glm::floor(max_corner + tolerance) - 1.0, 0.0);
  const glm::ivec2 first = glm::min(glm::ivec2(glm::ceil(min_corner - tolerance)), last);
  const glm::dvec2 footprint_size = (max_corner - min_corner) / glm::dvec2(size);
  Image result{size.x, size.y};
  result.pixels.reserve(static_cast<std::size_t>(size.x) * size.y);
  for (int i = 0; i < size.x * size.y; ++i) {
    const glm::dvec2 footprint_min =
        min_corner + footprint_size * glm::dvec2(glm::ivec2(i % size.x, i / size.x));
    const glm::dvec2 footprint_max = footprint_min + footprint_size;
    glm::vec4 sum(0);
    for (auto y = static_cast<int>(footprint_min.y); y < footprint_max.y; ++y) {
      for (auto x = static_cast<int>(footprint_min.x); x < footprint_max.x; ++x) {
        const glm::dvec2 coverage =
            (glm::min(footprint_max, glm::dvec2(x + 1, y + 1)) - glm::max(footprint_min, glm::dvec2(x, y))) /
            footprint_size;
        const glm::u8vec4 texel = image.at(std::clamp(x, first.x, last.x), std::clamp(y, first.y, last.y));
        sum += static_cast<float>(coverage.x * coverage.y * texel.a / 255) *
               glm::vec4(srgb_to_linear_table[texel.r], srgb_to_linear_table[texel.g],
                         srgb_to_linear_table[texel.b], 1);
      }
    }
    const glm::vec3 color = premultiply || sum.a == 0 ? glm::vec3(sum) : glm::vec3(sum) / sum.a;
    result.pixels.emplace_back(255.0F * glm::vec4(glm::convertLinearToSRGB(color), std::min(sum.a, 1.0F)) +
                               0.5F);
  }
  return result;
}

}  // namespace orrery::detail::assets

namespace orrery {

using namespace detail;
using namespace detail::assets;

Flipbook::Flipbook(std::vector<Image> frames) {
  validate_range("frames.size()", frames.size(), Interval::closed(1, max_frames));
  for (const Image& frame : frames) {
    validate_image("each element of frames", frame);
    if (frame.width != frames[0].width || frame.height != frames[0].height)
      throw_error("frames must all be {} x {} pixels, got {} x {}", frames[0].width, frames[0].height,
                  frame.width, frame.height);
  }
  frames_ = std::make_shared<const std::vector<Image>>(std::move(frames));
}

Flipbook Flipbook::from_sheet(const Image& sheet, int columns, int rows, int count) {
  validate_image("sheet", sheet);
  validate_range("columns", columns, Interval::closed(1, sheet.width));
  validate_range("rows", rows, Interval::closed(1, sheet.height));
  if (count == 0) count = columns * rows;
  validate_range("count", count, Interval::closed(0, std::min<int>(columns * rows, max_frames)));
  const glm::dvec2 cell_size = glm::dvec2(sheet.width, sheet.height) / glm::dvec2(columns, rows);
  std::vector<Image> frames;
  frames.reserve(count);
  for (int i = 0; i < count; ++i) {
    const glm::dvec2 min_corner = cell_size * glm::dvec2(glm::ivec2(i % columns, i / columns));
    frames.push_back(resample(sheet, min_corner, min_corner + cell_size, cell_size, false));
  }
  return Flipbook(std::move(frames));
}

std::vector<std::filesystem::path> Flipbook::numbered_files(const std::filesystem::path& pattern) {
  const std::string name = pattern.filename().string();
  if (!name.contains('#')) throw_error("{}: pattern must contain # for the frame number", pattern.string());
  const std::string prefix = name.substr(0, name.find('#'));
  const std::string suffix = name.substr(name.rfind('#') + 1);
  // Ordering by digit count and then by digits sorts numbers of any length without parsing them.
  std::map<std::pair<std::size_t, std::string>, std::filesystem::path> files_by_number;
  std::error_code ignored_error;
  for (const auto& entry : std::filesystem::directory_iterator(pattern.parent_path() / ".", ignored_error)) {
    const std::string file = entry.path().filename().string();
    if (file.size() <= prefix.size() + suffix.size() || !file.starts_with(prefix) || !file.ends_with(suffix))
      continue;
    std::string digits = file.substr(prefix.size(), file.size() - prefix.size() - suffix.size());
    if (digits.find_first_not_of("0123456789") != std::string::npos) continue;
    digits.erase(0, digits.find_first_not_of('0'));
    if (!files_by_number.try_emplace({digits.size(), digits}, entry.path()).second)
      throw_error("{}: two files have the frame number of {}", pattern.string(), file);
  }
  if (files_by_number.empty() || files_by_number.size() > max_frames)
    throw_error("{}: pattern must match 1 to {} files, got {}", pattern.string(), max_frames,
                files_by_number.size());
  std::vector<std::filesystem::path> files;
  files.reserve(files_by_number.size());
  for (const auto& [number, file] : files_by_number) files.push_back(file);
  return files;
}

Flipbook Flipbook::from_files(const std::filesystem::path& pattern) {
  std::vector<Image> frames;
  for (const std::filesystem::path& file : numbered_files(pattern)) {
    const Image& frame = frames.emplace_back(read_image(file));
    if (frame.width != frames[0].width || frame.height != frames[0].height)
      throw_error("{}: it differs in size from the first frame: expected {} x {} pixels, got {} x {}",
                  file.string(), frames[0].width, frames[0].height, frame.width, frame.height);
  }
  return Flipbook(std::move(frames));
}

}  // namespace orrery
