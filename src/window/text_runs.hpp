#pragma once

#include <fribidi.h>
#include <hb.h>

#include <algorithm>
#include <span>
#include <vector>

namespace orrery::detail::window {

/// The code points [begin, end) of a line, which have one direction and one script.
struct TextRun {
  /// Extends the run to contain [range_begin, range_end).
  void include_range(int range_begin, int range_end) {
    begin = std::min(begin, range_begin);
    end = std::max(end, range_end);
  }

  int begin;
  int end;
  hb_direction_t direction;
  hb_script_t script;
};

/// Splits lines into runs, as HarfBuzz requires. It retains its arrays between calls.
class TextItemizer {
 public:
  /// Returns the runs of `line` from left to right, valid until the next call. Each tab is a separate run.
  std::span<const TextRun> split_into_runs(std::span<const hb_codepoint_t> line);

 private:
  struct OpenBracket {
    FriBidiBracketType id;
    hb_script_t script;
  };

  /// Sets `levels_` and `visual_order_` with the Unicode bidirectional algorithm (UAX #9).
  void resolve_levels(std::span<const hb_codepoint_t> line);
  /// Sets `scripts_`. Marks, and characters that scripts share, take the script of their context (UAX #24).
  void resolve_scripts(std::span<const hb_codepoint_t> line);
  /// Returns the script of the opening bracket that `code_point` closes, or else `script`. An opening bracket
  /// is recorded with `script`.
  hb_script_t match_bracket(hb_codepoint_t code_point, hb_script_t script);

  std::vector<FriBidiCharType> types_;
  std::vector<FriBidiBracketType> brackets_;
  std::vector<FriBidiLevel> levels_;
  /// The indices of the code points from left to right.
  std::vector<FriBidiStrIndex> visual_order_;
  std::vector<hb_script_t> scripts_;
  std::vector<OpenBracket> open_brackets_;
  std::vector<TextRun> runs_;
};

}  // namespace orrery::detail::window
