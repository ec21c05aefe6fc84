#pragma once

#include <locale>
#include <string>

namespace orrery::test {

/// For its lifetime, gives the global C++ locale a decimal comma and a period between thousands.
class ScopedDecimalComma {
 public:
  ScopedDecimalComma() : previous_locale_(std::locale::global({std::locale::classic(), new Punctuation})) {}
  ScopedDecimalComma(const ScopedDecimalComma&) = delete;
  ScopedDecimalComma& operator=(const ScopedDecimalComma&) = delete;
  ~ScopedDecimalComma() { std::locale::global(previous_locale_); }

 private:
  struct Punctuation : std::numpunct<char> {
   protected:
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };

  std::locale previous_locale_;
};

}  // namespace orrery::test
