// Headless images of models and robots.
#include <orrery/assets.hpp>
#include <orrery/proxies.hpp>
#include <orrery/render/preview.hpp>

#include "bindings.hpp"
#include "geometry/validate.hpp"

#include <glm/gtc/color_space.hpp>

namespace orrery::python {
namespace {

using RenderSource = std::variant<SharedModel, SharedRobot, std::filesystem::path>;

PosedSubject to_subject(const RenderSource& source, const JointValues& joints, bool has_overlay,
                        const ProgressFunction& progress) {
  if (const auto* model = std::get_if<SharedModel>(&source)) return pose_subject(Model(**model), joints);
  if (const auto* robot = std::get_if<SharedRobot>(&source)) return pose_subject(**robot, joints);
  return read_subject(
      std::get<std::filesystem::path>(source),
      {.robot = select_drawn_geometry({}, has_overlay), .joints = joints, .progress = progress});
}

int to_axis_index(const std::string& axis) {
  const std::size_t index = axis.size() == 1 ? std::string_view("xyz").find(axis) : std::string_view::npos;
  if (index == std::string_view::npos) detail::throw_invalid_argument("up", "x, y or z", axis);
  return static_cast<int>(index);
}

NDArray<std::uint8_t> render_to_array(const RenderSource& source, std::pair<int, int> size,
                                      const std::optional<ArrayLike>& eye,
                                      const std::optional<ArrayLike>& target,
                                      const std::optional<std::string>& up, const JointValues& joints,
                                      const std::shared_ptr<const SphereModel>& spheres,
                                      const std::optional<std::filesystem::path>& environment,
                                      const std::optional<ArrayLike>& background, float exposure,
                                      const Progress& progress) {
  const std::optional<int> up_axis = up.transform(to_axis_index);
  PreviewOptions options{.size = {size.first, size.second},
                         .eye = to_vector("eye", eye),
                         .target = to_vector("target", target),
                         .exposure = exposure};
  if (const std::optional<glm::dvec3> color = to_vector("background", background)) {
    detail::validate_components("background", *color, detail::Interval::closed(0, 255));
    options.background = glm::convertSRGBToLinear(glm::vec3(*color / 255.0));
  }
  // The job's thread has no OpenGL context, and leaves that of the caller current.
  const Preview preview = run_job(progress, [=](const ProgressFunction& report) mutable {
    const bool is_file = std::holds_alternative<std::filesystem::path>(source);
    const double read_fraction = is_file ? 0.3 : 0;
    if (environment) options.environment = std::make_shared<const HdrImage>(read_hdr_image(*environment));
    PosedSubject subject = to_subject(source, joints, /*has_overlay=*/spheres != nullptr,
                                      [&](double fraction) { return report(read_fraction * fraction); });
    options.progress = [&](double fraction) { return report(std::lerp(read_fraction, 1.0, fraction)); };
    options.up_axis = up_axis.value_or(subject.up_axis);
    if (spheres) options.spheres = subject.pose_spheres(*spheres);
    // The warnings of a Model or a Robot were issued when it was read.
    const auto read_warnings = is_file ? subject.model.warnings : std::vector<std::string>();
    Preview result = render_preview(std::move(subject.model), options);
    result.warnings.append_range(read_warnings);
    return result;
  });
  issue_warnings(preview.warnings);
  return copy_to_array<std::uint8_t>(preview.image.pixels.data(), std::ptrdiff_t{preview.image.height},
                                     preview.image.width, 4);
}

}  // namespace

void bind_rendering(nb::module_& module) {
  const PreviewOptions defaults;
  module.def("render", &render_to_array, "source"_a, nb::kw_only(),
             "size"_a = std::pair(defaults.size.x, defaults.size.y), "eye"_a = nb::none(),
             "target"_a = nb::none(), "up"_a = nb::none(), "joints"_a = nb::dict(),
             "spheres"_a.none() = nb::none(), "environment"_a = nb::none(), "background"_a = nb::none(),
             "exposure"_a = defaults.exposure, "progress"_a = nb::none(),
             "Return a lit image of a model or a robot, as (height, width, 4) sRGB and alpha. It needs EGL "
             "but no display.\n\n"
             "A path is drawn with its materials, and a `Model` or a `Robot` as bare geometry. `size` is "
             "(width, height).\n"
             "`eye` and `target` are in the source's coordinates, whose `up` axis is \"y\" for a model and "
             "\"z\" for a robot.\n"
             "`spheres` are drawn over it, or over a robot's collision geometry.\n"
             "`environment` is an .hdr image, and `background` an sRGB colour "
             "from 0 to 255.");
}

}  // namespace orrery::python
