#include "proxies/link_patterns.hpp"

#include "core/format.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::proxies {

// After a mismatch, only the last `*` needs to match more text, so the cost is at most quadratic.
bool matches_pattern(std::string_view text, std::string_view pattern) {
  std::size_t pattern_index = 0;
  std::size_t after_star = std::string_view::npos;
  std::size_t star_end = 0;
  for (std::size_t text_index = 0; text_index < text.size();) {
    const bool has_pattern = pattern_index < pattern.size();
    if (has_pattern && pattern[pattern_index] == '*') {
      after_star = ++pattern_index;
      star_end = text_index;
    } else if (has_pattern && (pattern[pattern_index] == '?' || pattern[pattern_index] == text[text_index])) {
      ++pattern_index;
      ++text_index;
    } else if (after_star != std::string_view::npos) {
      pattern_index = after_star;
      text_index = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', pattern_index) == std::string_view::npos;
}

std::vector<std::size_t> match_links(const Robot& robot, std::string_view pattern, bool include_visual_only) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const Robot::Link& link = robot.links[i];
    if (link.empty() && !(include_visual_only && link.has_visual)) continue;
    // A name that contains `*` or `?` selects only its own link.
    if (link.name == pattern) return {i};
    if (matches_pattern(link.name, pattern)) indices.push_back(i);
  }
  if (indices.empty())
    throw_error("the robot has no link with geometry named {}", quote_for_message(pattern));
  return indices;
}

}  // namespace orrery::detail::proxies
