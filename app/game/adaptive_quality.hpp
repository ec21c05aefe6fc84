#pragma once

#include <orrery/render/renderer.hpp>

#include <algorithm>

namespace orrery::game {

/// Keeps the game above 30 frames a second: first by reducing effects, then by scaling the resolution.
class AdaptiveQuality {
 public:
  /// With `start_low`, as for a software renderer, effects and resolution start reduced.
  explicit AdaptiveQuality(bool start_low)
      : reduced_effects_(start_low), render_height_(start_low ? low_initial_height : max_initial_height) {}

  [[nodiscard]] RenderSettings get_settings() const {
    if (!reduced_effects_)
      return {.samples = 4,
              .cascades = 2,
              .shadow_distance = 60,
              .bloom = 0.6F,
              .ambient_occlusion = 1.5F,
              .ambient_occlusion_radius = 0.8F};
    return {.samples = 1,
            .detail_error = 1,
            .shadow_size = 512,
            .cascades = 1,
            .shadow_distance = 16,
            .soft_shadows = false,
            .parallax_occlusion = false,
            .transparent_layers = 0,
            .image_based_lighting = false};
  }

  /// Applies the quality to `renderer` and `scene`. Without the sky's image, a solid background replaces the
  /// gradient, which the fog would flatten anyway.
  void apply(Renderer& renderer, Scene& scene) const {
    renderer.settings = get_settings();
    scene.sky.background = reduced_effects_ ? std::optional(glm::vec3(0.62F, 0.29F, 0.22F)) : std::nullopt;
  }

  /// Returns the ratio of the render height to `window_height`, which is at most 1.
  [[nodiscard]] double get_resolution_scale(int window_height) const {
    return std::min(render_height_ / std::max(window_height, 1), 1.0);
  }

  /// Records one frame time, and adjusts the quality after each full batch of them. It uses the batch's
  /// median, which ignores the occasional frame that compiles a shader.
  void record_frame(double seconds, int window_height) {
    frame_times_[frame_count_++ % frame_times_.size()] = seconds;
    if (frame_count_ % frame_times_.size() != 0) return;
    std::ranges::sort(frame_times_);
    const double median = frame_times_[frame_times_.size() / 2];
    const bool is_slow = median > slow_frame_seconds;
    if (is_slow && !reduced_effects_) {
      reduced_effects_ = true;
    } else if (is_slow || median < fast_frame_seconds) {
      render_height_ = std::max(std::min<double>(render_height_, window_height) * (is_slow ? 0.85 : 1.1),
                                min_render_height);
    }
  }

 private:
  static constexpr double min_render_height = 180;
  static constexpr double low_initial_height = 270;
  static constexpr double max_initial_height = 4320;
  // The interval between these two thresholds is a dead band, which prevents oscillation.
  static constexpr double slow_frame_seconds = 1.0 / 32;
  static constexpr double fast_frame_seconds = 1.0 / 42;

  bool reduced_effects_;
  double render_height_;  ///< In pixels.
  std::array<double, 15> frame_times_{};
  std::size_t frame_count_ = 0;
};

}  // namespace orrery::game
