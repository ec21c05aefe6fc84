// Generates the SVG chart of docs/performance.md. Its labels are benchmark and peer names, which are literals
// in the suites, so no text needs XML escaping.
#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace orrery::bench {
namespace {

// The layout, in pixels.
constexpr int plot_left = 300;
constexpr int plot_top = 46;
constexpr int row_height = 22;
constexpr int pixels_per_doubling = 64;

// The range of the logarithmic horizontal axis.
constexpr double min_plotted_ratio = 0.5;
constexpr double max_plotted_ratio = 64;

/// Returns the x coordinate of `ratio`, clamped to the axis.
long ratio_to_x(double ratio) {
  const double clamped_ratio = std::clamp(ratio, min_plotted_ratio, max_plotted_ratio);
  return plot_left + std::lround(pixels_per_doubling * std::log2(clamped_ratio / min_plotted_ratio));
}

/// Returns the labelled vertical line at `ratio`, from the top of the plot to `plot_bottom`.
std::string format_grid_line(int ratio, long plot_bottom) {
  return std::format(
      R"(<path d="M{0} {1}V{2}" stroke="#ddd"/><text x="{0}" y="{3}" text-anchor="middle">{4}</text>)"
      "\n",
      ratio_to_x(ratio), plot_top, plot_bottom, plot_top - 5, ratio);
}

/// Returns the labels, bar and target marker of `row`, with their top edge at `row_top`. The bar starts at
/// ratio 1.
std::string format_chart_row(const ResultRow& row, int row_top) {
  constexpr const char* orange = "#e8872b";
  constexpr const char* blue = "#4a8fd0";
  const long ratio_x = ratio_to_x(row.ratio());
  const long target_x = ratio_to_x(row.target_ratio);
  const int text_y = row_top + 15;

  const std::string labels =
      std::format(R"(<text x="10" y="{0}">{1}</text><text x="180" y="{0}" fill="#666">{2}</text>)", text_y,
                  row.name, row.peer);
  const std::string bar =
      std::format(R"(<path d="M{} {}H{}" stroke="{}" stroke-width="14"/>)", ratio_to_x(1),
                  row_top + row_height / 2, ratio_x, row.ratio() < row.target_ratio ? orange : blue);
  const std::string target_marker =
      std::format(R"(<path d="M{} {}v18" stroke="black" stroke-width="2"/>)", target_x, row_top + 2);
  const std::string ratio_label = std::format(R"(<text x="{}" y="{}">{:.1f}</text>)",
                                              std::max(ratio_x, target_x) + 6, text_y, row.ratio());
  return labels + bar + target_marker + ratio_label + '\n';
}

}  // namespace

std::string Report::to_svg_chart() const {
  const long plot_bottom = plot_top + row_height * std::ssize(worst_rows_);
  std::string svg = std::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{0}" font-family="sans-serif" font-size="13">
<rect width="800" height="{0}" fill="white"/>
<text x="10" y="20">Times as fast as the peer, on each row's worst input. A black mark is the target, and an orange bar misses it.</text>
)",
      plot_bottom + 8);
  for (int ratio = 1; ratio <= max_plotted_ratio; ratio *= 2) svg += format_grid_line(ratio, plot_bottom);
  int row_top = plot_top;
  for (const ResultRow& row : worst_rows_) {
    svg += format_chart_row(row, row_top);
    row_top += row_height;
  }
  return svg + "</svg>\n";
}

}  // namespace orrery::bench
