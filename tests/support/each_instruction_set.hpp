#pragma once

#include <orrery/bounds/instruction_set.hpp>

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace orrery::test {

/// Restricts run-time dispatch to the Highway target given as the test parameter.
class InstructionSetTest : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    ASSERT_EQ(instruction_set(), hwy::TargetName(GetParam()));
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace orrery::test

/// Declares a suite whose TEST_Ps run once on each instruction set that this processor supports.
#define ON_EACH_INSTRUCTION_SET(Suite)                                                      \
  using Suite = orrery::test::InstructionSetTest; /* NOLINT(*-parentheses) */               \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& target) { return std::string(hwy::TargetName(target.param)); })
