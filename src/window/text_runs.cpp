#include "window/text_runs.hpp"

#include <numeric>

namespace orrery::detail::window {
namespace {

bool is_specific_script(hb_script_t script) {
  return script != HB_SCRIPT_COMMON && script != HB_SCRIPT_INHERITED && script != HB_SCRIPT_UNKNOWN;
}

bool is_combining_mark(hb_unicode_funcs_t* unicode, hb_codepoint_t code_point) {
  constexpr hb_codepoint_t first_mark = 0x300;
  if (code_point < first_mark) return false;
  const hb_unicode_general_category_t category = hb_unicode_general_category(unicode, code_point);
  return category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_ENCLOSING_MARK;
}

/// Returns whether `run`, whose rightmost code point is `last`, must end because of its length. Shaping time
/// is quadratic in the length of a cluster, so a long run ends at a space, or else at `max_length`.
bool is_run_full(const TextRun& run, hb_codepoint_t last) {
  constexpr int max_length = 1024;
  return run.end - run.begin >= (last == ' ' ? max_length / 2 : max_length);
}

}  // namespace

void TextItemizer::resolve_levels(std::span<const hb_codepoint_t> line) {
  const auto length = static_cast<FriBidiStrIndex>(line.size());
  types_.resize(line.size());
  levels_.assign(line.size(), 0);
  visual_order_.resize(line.size());
  std::ranges::iota(visual_order_, 0);
  fribidi_get_bidi_types(line.data(), length, types_.data());
  // The functions below allocate memory, and without these types they would reorder nothing.
  constexpr FriBidiCharType reordering_mask = FRIBIDI_MASK_RTL | FRIBIDI_MASK_ARABIC;
  if (std::ranges::none_of(types_, [](FriBidiCharType type) { return (type & reordering_mask) != 0; }))
    return;

  brackets_.resize(line.size());
  fribidi_get_bracket_types(line.data(), length, types_.data(), brackets_.data());
  FriBidiParType direction = FRIBIDI_PAR_ON;
  if (fribidi_get_par_embedding_levels_ex(types_.data(), brackets_.data(), length, &direction,
                                          levels_.data()) == 0 ||
      fribidi_reorder_line(0, types_.data(), length, 0, direction, levels_.data(), nullptr,
                           visual_order_.data()) == 0)
    throw std::bad_alloc();
}

hb_script_t TextItemizer::match_bracket(hb_codepoint_t code_point, hb_script_t script) {
  const FriBidiBracketType bracket = fribidi_get_bracket(code_point);
  if (bracket == FRIBIDI_NO_BRACKET) return script;
  const FriBidiBracketType id = FRIBIDI_BRACKET_ID(bracket);
  if (FRIBIDI_IS_BRACKET_OPEN(bracket)) {
    open_brackets_.push_back({id, script});
  } else if (!open_brackets_.empty() && open_brackets_.back().id == id) {
    script = open_brackets_.back().script;
    open_brackets_.pop_back();
  }
  return script;
}

void TextItemizer::resolve_scripts(std::span<const hb_codepoint_t> line) {
  hb_unicode_funcs_t* const unicode = hb_unicode_funcs_get_default();
  scripts_.resize(line.size());
  std::ranges::transform(line, scripts_.begin(),
                         [&](hb_codepoint_t code_point) { return hb_unicode_script(unicode, code_point); });
  // Many fonts kern digits and punctuation only for Latin, not for the default script.
  const auto first_specific = std::ranges::find_if(scripts_, is_specific_script);
  hb_script_t script = first_specific == scripts_.end() ? HB_SCRIPT_LATIN : *first_specific;
  open_brackets_.clear();
  for (std::size_t index = 0; index < line.size(); ++index) {
    const std::size_t next = index + 1;
    if (is_specific_script(scripts_[index])) {
      if (scripts_[index] != script && !is_combining_mark(unicode, line[index])) script = scripts_[index];
    } else if (next < line.size() && is_combining_mark(unicode, line[next]) &&
               is_specific_script(scripts_[next])) {
      script = scripts_[next];  // The base is a placeholder, such as U+25CC DOTTED CIRCLE.
    } else {
      script = match_bracket(line[index], script);
    }
    scripts_[index] = script;
  }
}

std::span<const TextRun> TextItemizer::split_into_runs(std::span<const hb_codepoint_t> line) {
  resolve_levels(line);
  resolve_scripts(line);
  runs_.clear();
  int previous = 0;
  for (const int index : visual_order_) {
    // Visually adjacent code points of one level are also logically adjacent.
    if (!runs_.empty() && levels_[index] == levels_[previous] && scripts_[index] == scripts_[previous] &&
        line[index] != '\t' && line[previous] != '\t' && !is_run_full(runs_.back(), line[previous])) {
      runs_.back().include_range(index, index + 1);
    } else {
      const hb_direction_t direction = levels_[index] % 2 == 0 ? HB_DIRECTION_LTR : HB_DIRECTION_RTL;
      runs_.push_back({index, index + 1, direction, scripts_[index]});
    }
    previous = index;
  }
  return runs_;
}

}  // namespace orrery::detail::window
