// Default lighting and sphere overlays for model previews.
#pragma once

#include <orrery/scene/scene.hpp>

namespace orrery {

/// Returns a generated environment for `Sky::environment`: a grey room with soft boxes, arranged for a camera
/// that looks along -Z. Every call returns the same image.
[[nodiscard]] std::shared_ptr<const HdrImage> get_studio_environment();

/// Adds to `scene` a directional key light from the upper left of `camera`, and a weak fill light from its
/// right.
void add_key_and_fill_lights(Scene& scene, const Camera& camera);

/// Lights the world-space sphere `subject` for viewing from `camera`, and returns the exposure to use.
///
/// If `scene` has no lights and no environment image, this lights it with `get_studio_environment()` and a
/// directional key light from the camera's upper left, in front of the slightly dimmed gradient, and
/// returns 1. If `scene` has lights, it dims the gradient strongly, so that they dominate. The exposure is
/// below 1 only if the lights or the environment image would overexpose `subject`.
float light_subject(Scene& scene, const DSphere& subject, const Camera& camera);

/// Adds `spheres` to `scene` as translucent objects of the linear RGB `color`, and returns the new group that
/// contains them. The group is a child of `parent`, in whose space `spheres` are given. The objects cast no
/// shadows, and empty spheres are skipped.
/// Throws Error if `parent` is stale, `color` is negative or not finite, or a sphere is not finite.
Object show_spheres(Scene& scene, std::span<const DSphere> spheres, const glm::vec3& color = {0.1F, 0.5F, 1},
                    Object parent = {});

}  // namespace orrery
