// Automatic lighting and exposure for model previews.
#include <orrery/scene/studio.hpp>

#include "geometry/numeric.hpp"

#include <numbers>

namespace orrery {

using namespace detail;

namespace {

/// A rectangular area light of the studio. Angles are in radians, and the azimuth goes from +Z toward +X.
struct SoftBox {
  float azimuth;
  float elevation;
  /// The tangents of half the angular width and height.
  glm::vec2 half_extents;
  glm::vec3 radiance;
};

HdrImage make_studio_environment() {
  constexpr int height = 256;
  constexpr float pi = std::numbers::pi_v<float>;
  constexpr std::array<SoftBox, 5> soft_boxes{{{-0.75F, 0.55F, {0.36F, 0.28F}, {3.6F, 3.5F, 3.3F}},
                                               {1.25F, 0.2F, {0.16F, 0.5F}, {2.2F, 2.3F, 2.5F}},
                                               {0.4F, 1.35F, {0.45F, 0.16F}, {2.2F, 2.2F, 2.2F}},
                                               {-2.35F, 0.3F, {0.1F, 0.5F}, {3.2F, 3.3F, 3.5F}},
                                               {2.6F, 0.5F, {0.25F, 0.2F}, {2.6F, 2.5F, 2.3F}}}};
  std::array<glm::mat3, soft_boxes.size()> frames{};
  std::ranges::transform(soft_boxes, frames.begin(), [](const SoftBox& box) {
    return glm::mat3_cast(glm::quat(glm::vec3(-box.elevation, box.azimuth, 0)));
  });
  HdrImage image{2 * height, height};
  image.pixels.reserve(std::size_t{2} * height * height);
  for (int y = 0; y < height; ++y) {
    const float elevation = pi * (0.5F - (static_cast<float>(y) + 0.5F) / height);
    const float up = std::sin(elevation);
    const float horizontal = std::cos(elevation);
    // The walls darken toward the floor, which gives reflections a horizon.
    const float room = glm::mix(0.1F + 0.25F * std::exp(3 * std::min(up, 0.0F)),
                                0.09F + 0.3F * std::max(up, 0.0F), glm::smoothstep(-0.12F, -0.06F, up));
    for (int x = 0; x < image.width; ++x) {
      const float longitude = pi * ((static_cast<float>(x) + 0.5F) / height - 1);
      const glm::vec3 direction(horizontal * std::cos(longitude), up, horizontal * std::sin(longitude));
      glm::vec3& radiance = image.pixels.emplace_back(room);
      for (std::size_t i = 0; i < soft_boxes.size(); ++i) {
        const glm::vec3 local = direction * frames[i];
        if (local.z < 0.6F) continue;
        const glm::vec2 margin = soft_boxes[i].half_extents - glm::abs(glm::vec2(local)) / local.z;
        // A wide falloff gives a mirror's highlights a gradient, instead of a uniform white patch.
        const glm::vec2 falloff = 0.55F * soft_boxes[i].half_extents + 0.05F;
        const glm::vec2 weights = glm::smoothstep(-falloff, falloff, margin);
        radiance += weights.x * weights.y * soft_boxes[i].radiance;
      }
    }
  }
  return image;
}

Light make_key_light(const Camera& camera, float intensity) {
  return {.direction = camera.rotation * glm::dvec3(0.6, -0.65, -0.7),
          .color = {1, 0.96F, 0.9F},
          .intensity = intensity};
}

/// Lights `scene` with the studio environment and a key light, both oriented to `camera`.
void add_studio_lighting(Scene& scene, const Camera& camera) {
  scene.add(make_key_light(camera, 1.4F));
  const glm::dvec3 right = camera.rotation * glm::dvec3(1, 0, 0);
  scene.sky = scene.sky.dimmed(0.7F);
  scene.sky.environment = get_studio_environment();
  scene.sky.environment_intensity = 1;
  scene.sky.environment_rotation = std::atan2(-right.z, right.x);
  scene.sky.shows_environment = false;
}

/// Returns the largest illuminance, in lux, that one of `lights` produces at the centre of `subject`.
double estimate_max_illuminance(std::span<const Light> lights, const DSphere& subject) {
  double max_illuminance = 0;
  for (const Light& light : lights) {
    // The lower bound keeps a light near the centre from dominating the estimate.
    const double distance = std::max(glm::distance(light.position, subject.center), subject.radius / 2);
    const bool is_directional = light.type == Light::Type::directional;
    if (is_directional || distance < light.range + subject.radius) {
      const double illuminance =
          light.intensity * max_component(light.color) / (is_directional ? 1 : distance * distance);
      max_illuminance = std::max(max_illuminance, illuminance);
    }
  }
  return max_illuminance;
}

/// Returns the illuminance, in lux, on a surface that faces the mean direction of the light of `image`.
double estimate_max_illuminance(const HdrImage& image) {
  constexpr double pi = std::numbers::pi;
  // The renderer reports an invalid image.
  if (std::min(image.width, image.height) <= 0 ||
      image.pixels.size() != std::size_t{1} * image.width * image.height)
    return 0;
  // Each pixel is sampled once, or several times if it is too large to have one direction.
  const glm::ivec2 repeats = 1 + 31 / glm::ivec2(image.width, image.height);
  const glm::ivec2 size = repeats * glm::ivec2(image.width, image.height);
  std::vector<glm::dvec2> longitudes(size.x);
  for (int x = 0; x < size.x; ++x)
    longitudes[x] = glm::cos(2 * pi * (x + 0.5) / size.x - glm::dvec2(0, pi / 2));
  // Returns the integral of `weight(direction)` times the radiance over the sphere.
  const auto integrate = [&](const auto& weight) {
    decltype(weight(glm::dvec3())) sum{};
    for (int y = 0; y < size.y; ++y) {
      const double up = std::cos(pi * (y + 0.5) / size.y);
      const double horizontal = std::sqrt(1 - up * up);
      const glm::vec3* row = &image.pixels[static_cast<std::size_t>(y / repeats.y) * image.width];
      for (int x = 0; x < size.x; ++x)
        sum += horizontal * max_component(row[x / repeats.x]) * weight({horizontal * longitudes[x], up});
    }
    return sum * (2 * pi * pi / size.x / size.y);
  };
  const glm::dvec3 moment = integrate([](const glm::dvec3& direction) { return direction; });
  const glm::dvec3 normal = moment == glm::dvec3(0) ? glm::dvec3(0, 0, 1) : glm::normalize(moment);
  return integrate([&](const glm::dvec3& direction) { return std::max(glm::dot(direction, normal), 0.0); });
}

}  // namespace

std::shared_ptr<const HdrImage> get_studio_environment() {
  static const auto image = std::make_shared<const HdrImage>(make_studio_environment());
  return image;
}

void add_key_and_fill_lights(Scene& scene, const Camera& camera) {
  scene.add(make_key_light(camera, 2.4F));
  scene.add(Light{.direction = camera.rotation * glm::dvec3(-1, -0.1, 0.3),
                  .color = {0.8F, 0.88F, 1},
                  .intensity = 0.7F,
                  .shadows = false});
}

float light_subject(Scene& scene, const DSphere& subject, const Camera& camera) {
  if (scene.lights().empty() && !scene.sky.environment) {
    add_studio_lighting(scene, camera);
    return 1;
  }
  // Beyond this illuminance, the tone mapper washes out a saturated colour.
  constexpr double max_environment_lux = 6;
  const double environment_lux = scene.sky.environment ? scene.sky.environment_intensity *
                                                             estimate_max_illuminance(*scene.sky.environment)
                                                       : 0;
  const auto environment_exposure =
      static_cast<float>(max_environment_lux / std::max(max_environment_lux, environment_lux));
  if (scene.lights().empty()) return environment_exposure;
  constexpr double overexposed_lux = 8;
  constexpr double target_lux = 3;
  const double illuminance = estimate_max_illuminance(scene.lights(), subject);
  const auto exposure = static_cast<float>(illuminance > overexposed_lux ? target_lux / illuminance : 1);
  // After exposure, the gradient has a tenth of its original brightness, and an image has all that it may.
  scene.sky = scene.sky.dimmed((scene.sky.environment ? environment_exposure : 0.1F) / exposure);
  return exposure;
}

}  // namespace orrery
