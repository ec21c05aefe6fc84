// The one-pass visibility of many views, against a test of each object in double precision.
#include "scene/visibility/visibility.hpp"

#include <orrery/bounds.hpp>
#include <orrery/scene.hpp>

#include "support/random.hpp"

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

namespace orrery::test {
namespace {

using detail::scene::ViewQuery;
using detail::scene::Visibility;

/// A scene with more than one partition, in which objects have settled, moved and been removed.
class ManyViewsTest : public testing::Test {
 protected:
  struct Reference {
    Object object;
    Pose pose;
    std::size_t geometry_index;
    bool casts_shadows;
  };

  ManyViewsTest() {
    for (int i = 0; i < 22'000; ++i) {
      Reference reference{{}, make_pose(), random.index(2), random.index(4) != 0};
      reference.object = scene.add(geometries[reference.geometry_index],
                                   {.casts_shadows = reference.casts_shadows}, reference.pose);
      references.push_back(reference);
    }
    scene.settle();
    for (std::size_t i = 0; i < 9000; ++i)
      scene.set_pose(references[i].object, references[i].pose = make_pose());
    for (; references.size() > 21'000; references.pop_back()) scene.remove(references.back().object);
    for (int i = 0; i < 5; ++i) {
      const Camera camera{80.0 * random.in_cube(), random.rotation(), 1.2, i == 0 ? 90.0 : 0, 0.5, 120};
      queries.push_back({{.eye = camera.position,
                          .frustum = make_frustum(view_projection(camera, 1.5), camera.position),
                          .error = i == 0 ? 0.3 : 0.01,
                          .error_slope = i == 0 ? 0 : 0.004,
                          .for_shadow = i % 2 == 0}});
    }
    queries[2].view.second_frustum = {{glm::vec4(1, 0, 0, 20), glm::vec4(0, 0, -1, 60)}};
  }

  Pose make_pose() {
    return {100.0 * random.in_cube(), random.rotation(),
            glm::sign(random.in_cube()) * random.log_uniform(0.1, 3)};
  }

  std::vector<std::uint32_t> collect_instances() {
    visibility.collect(*detail::scene::get_updated_state(scene), queries);
    std::vector<std::uint32_t> instances(visibility.instance_count());
    visibility.write_instances(instances);
    return instances;
  }

  /// Returns the LOD of `reference` in `view`, or -1 if it is omitted, after scaling its radius by `factor`.
  [[nodiscard]] int select_reference_lod(const Reference& reference, const View& view, double factor) const {
    const Geometry& geometry = geometries[reference.geometry_index];
    const Pose& pose = reference.pose;
    const double scale = factor * std::abs(pose.scale.x);
    const DSphere sphere{pose.position + pose.rotation * (pose.scale * glm::dvec3(geometry.bounds().center)),
                         scale * geometry.bounds().radius};
    const double tolerance =
        view.error + view.error_slope * std::max(glm::distance(sphere.center, view.eye) - sphere.radius, 0.0);
    if (view.for_shadow && (!reference.casts_shadows || sphere.radius < tolerance)) return -1;
    if (!intersects(view.frustum, to_float(sphere)) || !intersects(view.second_frustum, to_float(sphere)))
      return -1;
    return static_cast<int>(std::ranges::count_if(
        geometry.levels(), [&](const Level& lod) { return scale * lod.error < tolerance; }));
  }

  Random random{7};
  const std::array<Geometry, 2> geometries{Geometry(make_box({1, 1, 1})), Geometry(make_knot(64, 12))};
  Scene scene;
  std::vector<Reference> references;
  std::vector<ViewQuery> queries;
  Visibility visibility;
};

TEST_F(ManyViewsTest, MatchesBruteForce) {
  const std::vector<std::uint32_t> instances = collect_instances();
  const auto& spheres = detail::scene::get_updated_state(scene)->spheres;
  for (std::size_t view_index = 0; view_index < queries.size(); ++view_index) {
    // No object has been added since one was removed, so an index of `references` is a node index.
    std::vector<int> lods(references.size(), -1);
    for (const DrawList::Draw& draw : visibility.get_draws(view_index).opaque) {
      for (const std::uint32_t instance : std::span(instances).subspan(draw.first, draw.count)) {
        const std::uint32_t index = spheres.find_id(instance);
        const Reference& reference = references.at(index);
        ASSERT_EQ(std::exchange(lods[index], draw.level), -1);
        ASSERT_EQ(draw.geometry->mesh(), geometries[reference.geometry_index].mesh());
        ASSERT_EQ((*draw.material)->casts_shadows, reference.casts_shadows);
        ASSERT_EQ(draw.mirrored,
                  reference.pose.scale.x * reference.pose.scale.y * reference.pose.scale.z < 0);
      }
    }
    EXPECT_GT(visibility.get_draws(view_index).instance_count, 50);
    const View& view = queries[view_index].view;
    for (std::size_t i = 0; i < references.size(); ++i) {
      // Rounding may make an object seem slightly larger, but never smaller.
      if (lods[i] == select_reference_lod(references[i], view, 1)) continue;
      ASSERT_EQ(lods[i], select_reference_lod(references[i], view, 1.005)) << view_index << " " << i;
    }
  }
}

TEST_F(ManyViewsTest, IndependentOfThreadCount) {
  const auto expected = tbb::task_arena(1).execute([&] { return collect_instances(); });
  EXPECT_EQ(tbb::task_arena(4).execute([&] { return collect_instances(); }), expected);
}

}  // namespace
}  // namespace orrery::test
