#include "render/lighting/environment_atlas.hpp"

#include "core/assert.hpp"
#include "geometry/validate.hpp"
#include "render/lighting/lobe_integrals.hpp"

#include <numbers>
#include <span>

namespace orrery::detail::render {
namespace {

std::span<glm::vec3> get_row(HdrImage& image, int y) {
  return std::span(image.pixels).subspan(static_cast<std::size_t>(y) * image.width, image.width);
}

HdrImage make_black_image(int width, int height) {
  return {width, height, std::vector(static_cast<std::size_t>(width) * height, glm::vec3(0))};
}

int get_level_row(int height, int level) { return 2 * (height - (height >> level)) + level; }

void validate_environment(const HdrImage& image) {
  if (image.width < 1 || image.height < 1 ||
      image.pixels.size() != static_cast<std::size_t>(image.width) * image.height) {
    throw_error("Sky::environment must be non-empty, with width * height pixels, got {} x {} with {} pixels",
                image.width, image.height, image.pixels.size());
  }
  for (const glm::vec3& pixel : image.pixels) validate_color("each pixel of Sky::environment", pixel);
}

/// The fraction of a destination cell that a source cell covers.
struct CellOverlap {
  int source;
  int destination;
  float weight;
};

/// Returns the overlaps of two uniform grids on [0, 1]. `measure` maps a position to the cumulative weight.
std::vector<CellOverlap> compute_cell_overlaps(int source_count, int destination_count,
                                               double (*measure)(double)) {
  std::vector<CellOverlap> overlaps;
  for (int destination = 0; destination < destination_count; ++destination) {
    const double start = static_cast<double>(destination) / destination_count;
    const double end = (destination + 1.0) / destination_count;
    for (auto source = static_cast<int>(start * source_count); source < end * source_count; ++source) {
      const double overlap = measure(std::min((source + 1.0) / source_count, end)) -
                             measure(std::max(static_cast<double>(source) / source_count, start));
      overlaps.push_back(
          {source, destination, static_cast<float>(overlap / (measure(end) - measure(start)))});
    }
  }
  return overlaps;
}

/// Returns `image` with `height` rows and twice as many columns. Each pixel is the mean over its solid angle.
HdrImage resample_environment(const HdrImage& image, int height) {
  HdrImage result = make_black_image(2 * height, height);
  const auto columns = compute_cell_overlaps(image.width, result.width, [](double u) { return u; });
  const auto rows =
      compute_cell_overlaps(image.height, height, [](double v) { return -std::cos(std::numbers::pi * v); });
  for (const CellOverlap& row : rows) {
    const glm::vec3* source = &image.pixels[static_cast<std::size_t>(row.source) * image.width];
    const std::span<glm::vec3> destination = get_row(result, row.destination);
    for (const CellOverlap& column : columns)
      destination[column.destination] += row.weight * column.weight * source[column.source];
  }
  return result;
}

/// Convolves an equirectangular image with a GGX lobe. The sum runs over every texel under the lobe, so a
/// small bright sun leaves no sampling noise. The weights depend only on the two rows and the column offset,
/// which makes the inner loop a multiply-add of whole rows.
class LobeConvolution {
 public:
  LobeConvolution(const HdrImage& source, double roughness)
      : width_(source.width), height_(source.height), alpha_squared_(std::pow(roughness, 4)) {
    // Each row is stored twice, so that any rotation of it is contiguous.
    for (int y = 0; y < height_; ++y) {
      const std::span row(&source.pixels[static_cast<std::size_t>(y) * width_].x,
                          3 * static_cast<std::size_t>(width_));
      doubled_rows_.append_range(row);
      doubled_rows_.append_range(row);
    }
    for (int offset = 0; offset <= width_ / 2; ++offset)
      longitude_cosines_.push_back(std::cos(offset * std::numbers::pi / height_));
    for (int y = 0; y < height_; ++y) {
      const double angle = (y + 0.5) * std::numbers::pi / height_;
      row_directions_.emplace_back(std::sin(angle), std::cos(angle));
    }
  }

  /// Writes the mean radiance around each direction at `polar_angle` from +Y to `result`, which must be zero.
  void compute_row(double polar_angle, std::span<glm::vec3> result) const {
    const glm::dvec2 direction(std::sin(polar_angle), std::cos(polar_angle));
    const std::size_t float_count = 3 * static_cast<std::size_t>(width_);
    float* const sums = &result[0].x;
    double total_weight = 0;
    for (int y = 0; y < height_; ++y) {
      const float* row = &doubled_rows_[2 * float_count * y];
      const glm::dvec2 products = direction * row_directions_[y];
      for (std::size_t offset = 0; offset < longitude_cosines_.size(); ++offset) {
        const double lobe = evaluate_lobe(products.x * longitude_cosines_[offset] + products.y);
        if (lobe <= 0) break;
        // At the first and the last offset, the columns to the left and to the right are the same one.
        const bool is_single = offset == 0 || offset + 1 == longitude_cosines_.size();
        const auto weight = static_cast<float>(lobe * row_directions_[y].x * (is_single ? 0.5 : 1));
        const float* right = row + 3 * offset;
        const float* left = row + float_count - 3 * offset;
        for (std::size_t i = 0; i < float_count; ++i) sums[i] += weight * (left[i] + right[i]);
        total_weight += 2.0 * weight;
      }
    }
    for (glm::vec3& sum : result) sum /= static_cast<float>(total_weight);
  }

 private:
  /// Returns the weight, relative to the peak, of light at the angle with `cosine` from the lobe's axis. The
  /// tail is lowered until it ends, so that its truncation leaves no edge around a sun.
  [[nodiscard]] double evaluate_lobe(double cosine) const {
    constexpr double tail_cutoff = 2e-4;
    const double ratio = alpha_squared_ / (0.5 * (1 + cosine) * (alpha_squared_ - 1) + 1);
    return ratio * ratio * cosine - tail_cutoff;
  }

  int width_;
  int height_;
  double alpha_squared_;
  std::vector<float> doubled_rows_;
  std::vector<double> longitude_cosines_;
  /// The sine and cosine of each row's polar angle.
  std::vector<glm::dvec2> row_directions_;
};

/// Divides `image` so that its mean is 1, or by more if its peak would overflow a half float. Returns the
/// divisor.
float normalize_radiance(HdrImage& image) {
  constexpr double max_texel = 3e4;
  double sum = 0;
  double peak = 0;
  for (const glm::vec3& pixel : image.pixels) {
    sum += max_component(pixel);
    peak = std::max<double>(peak, max_component(pixel));
  }
  const auto scale =
      static_cast<float>(std::max({sum / static_cast<double>(image.pixels.size()), peak / max_texel, 1e-30}));
  for (glm::vec3& pixel : image.pixels) pixel /= scale;
  return scale;
}

}  // namespace

glm::ivec2 get_atlas_size(int height) {
  return {2 * height + 1, get_level_row(height, get_last_environment_level(height)) + min_environment_height +
                              1 + lobe_table_size};
}

EnvironmentAtlas make_environment_atlas(const HdrImage& image, int height) {
  ORRERY_ASSERT(std::has_single_bit(static_cast<unsigned>(height)) && height >= min_environment_height);
  validate_environment(image);
  HdrImage source = resample_environment(image, height);
  const glm::ivec2 size = get_atlas_size(height);
  EnvironmentAtlas atlas{make_black_image(size.x, size.y), normalize_radiance(source)};
  for (int y = 0; y < height; ++y) {
    const std::span<glm::vec3> row = get_row(atlas.image, y);
    std::ranges::copy(get_row(source, y), row.begin());
    row.back() = row.front();
  }
  const int last_level = get_last_environment_level(height);
  for (int level = 1; level <= last_level; ++level) {
    source = resample_environment(source, std::max(height >> level, min_environment_height));
    const LobeConvolution convolution(source, std::exp2((level - last_level) / 1.5));
    for (int y = 0; y <= source.height; ++y) {
      const std::span<glm::vec3> row = get_row(atlas.image, get_level_row(height, level) + y);
      convolution.compute_row(y * std::numbers::pi / source.height, row.first(source.width));
      row[source.width] = row.front();
    }
  }
  for (int y = 0; y < lobe_table_size; ++y)
    std::ranges::copy(get_lobe_integrals()[y], get_row(atlas.image, size.y - lobe_table_size + y).begin());
  return atlas;
}

const std::shared_ptr<const HdrImage>& get_gradient_weights() {
  static const auto image = [] {
    // The weights are those of `sample_sky_light` in shaders/common.glsl, without blur.
    HdrImage weights{1, 128};
    for (int row = 0; row < weights.height; ++row) {
      const double y = std::cos(std::numbers::pi * (row + 0.5) / weights.height);
      const double zenith = std::sqrt(std::max(y, 0.0));
      const double above = glm::smoothstep(-0.02, 0.02, y);
      weights.pixels.emplace_back(above * zenith, above * (1 - zenith), 1 - above);
    }
    return std::make_shared<const HdrImage>(std::move(weights));
  }();
  return image;
}

}  // namespace orrery::detail::render
