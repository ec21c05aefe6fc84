#include "io/parse_number.hpp"
#include "support/random.hpp"

#include <gtest/gtest.h>

#include <bit>

namespace orrery::test {
namespace {

using detail::parse_number;

template <class T>
void expect_matches_from_chars(const std::string& text) {
  // A parse error must leave the value unchanged, so both start at the same sentinel.
  T actual = 7;
  T expected = 7;
  const char* end = text.data() + text.size();
  ASSERT_EQ(parse_number(text.data(), end, actual), std::from_chars(text.data(), end, expected)) << text;
  ASSERT_EQ(std::bit_cast<std::uint64_t>(actual), std::bit_cast<std::uint64_t>(expected)) << text;
}

TEST(ParseNumber, MatchesFromCharsBitwise) {
  Random random(1);
  const auto make_digits = [&](std::size_t max_length) {
    std::string text(random.index(max_length + 1), '0');
    for (char& c : text) c = "00123456789"[random.index(11)];
    return text;
  };
  const auto pick_one = [&](const std::vector<std::string>& choices) {
    return choices[random.index(choices.size())];
  };
  for (int trial = 0; trial < 100'000 && !HasFailure(); ++trial) {
    std::string text = pick_one({"", "", "-"});
    text += make_digits(trial % 8 == 0 ? 25 : 5);
    text += pick_one({".", ".", ""});
    text += make_digits(trial % 4 == 0 ? 22 : 8);
    text += pick_one({"", "", "e", "E-", "e+", "e-"});
    text += make_digits(trial % 16 == 1 ? 22 : 2);
    text += pick_one({"", "", " 1", "x", "e", "inf", "nan"});
    if (text.empty()) continue;
    expect_matches_from_chars<double>(text);
    expect_matches_from_chars<std::int64_t>(text);
  }
}

}  // namespace
}  // namespace orrery::test
