#include "collision/convex/qhull.hpp"

#include "core/format.hpp"

#include <libqhull_r/libqhull_r.h>

#include <cstdio>
#include <memory>
#include <string>

namespace orrery::detail::collision {

template <int N>
std::vector<HullFacet<N>> compute_hull_facets(std::span<glm::vec<N, double>> points) {
  // Without a file, Qhull prints to standard error. This in-memory file discards its messages.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_file(fmemopen(nullptr, 4096, "w+"), std::fclose);
  const auto destroy_context = [](qhT* qh) {
    int unfreed_blocks = 0;
    int unfreed_bytes = 0;
    qh_freeqhull(qh, False);
    qh_memfreeshort(qh, &unfreed_blocks, &unfreed_bytes);
    delete qh;
  };
  const std::unique_ptr<qhT, decltype(destroy_context)> context(new qhT, destroy_context);
  qh_zero(context.get(), log_file.get());
  std::string command = "qhull QJ Pp";  // QJ joggles the input, and Pp suppresses precision warnings.
  const int exit_code = qh_new_qhull(context.get(), N, static_cast<int>(points.size()), &points[0].x, False,
                                     command.data(), nullptr, log_file.get());
  if (exit_code != 0)
    throw_error("Qhull failed with exit code {} on the convex hull of {} points", exit_code, points.size());

  std::vector<HullFacet<N>> facets;
  // The list ends with a sentinel facet.
  for (const facetT* qhull_facet = context->facet_list; qhull_facet->next != nullptr;
       qhull_facet = qhull_facet->next) {
    HullFacet<N>& facet = facets.emplace_back();
    for (int i = 0; i < N; ++i) {
      facet.normal[i] = qhull_facet->normal[i];
      facet.vertex_indices[i] =
          qh_pointid(context.get(), static_cast<vertexT*>(SETelem_(qhull_facet->vertices, i))->point);
    }
  }
  for (std::size_t i = 0; i < N * points.size(); ++i)
    points[i / N][static_cast<int>(i % N)] = context->first_point[i];
  return facets;
}

template std::vector<HullFacet<3>> compute_hull_facets<3>(std::span<glm::dvec3>);
template std::vector<HullFacet<4>> compute_hull_facets<4>(std::span<glm::dvec4>);

}  // namespace orrery::detail::collision
