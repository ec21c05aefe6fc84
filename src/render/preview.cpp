#include <orrery/bounds.hpp>
#include <orrery/render/preview.hpp>
#include <orrery/render/renderer.hpp>
#include <orrery/scene.hpp>

#include "core/progress.hpp"
#include "geometry/validate.hpp"
#include "scene/overlay_colors.hpp"

namespace orrery {

using namespace detail;

Preview render_preview(Model model, const PreviewOptions& options) {
  validate_components("PreviewOptions::size", options.size, Interval::closed(1, Image::max_side));
  const glm::dquat up_rotation = make_up_rotation(options.up_axis);
  report_fraction(options.progress, 0);
  Scene scene;
  scene.sky.environment = options.environment;
  const Object root = scene.add_group({.rotation = up_rotation});
  scene.add(make_prefab(std::move(model), /*generate_lods=*/true, LodMethod::clustering), {}, root);
  if (!options.spheres.empty())
    show_spheres(scene, options.spheres, detail::scene::cover_overlay_color, root);

  const DSphere bounds = scene.bounds();
  const glm::dvec3 target = options.target ? up_rotation * *options.target : bounds.center;
  const Camera camera =
      options.eye ? make_close_up_camera(up_rotation * *options.eye, target)
                  : frame({target, bounds.radius}, static_cast<double>(options.size.x) / options.size.y);
  const float exposure = options.exposure * light_subject(scene, bounds, camera);
  scene.sky.background = options.background;

  report_fraction(options.progress, 0.3);
  const HeadlessContext context;
  Renderer renderer({.exposure = exposure, .samples = 4});
  renderer.restores_gl_state = false;
  report_fraction(options.progress, 0.4);
  renderer.draw(scene, camera, options.size);
  Preview preview{renderer.read(), renderer.take_reductions()};
  report_fraction(options.progress, 1);
  return preview;
}

}  // namespace orrery
