#pragma once

#include <orrery/core/error.hpp>

#include <gmock/gmock.h>

/// Expects `expression` to throw orrery::Error with a message that contains `text`.
#define EXPECT_ERROR(expression, text)                \
  EXPECT_THAT([&] { static_cast<void>(expression); }, \
              testing::ThrowsMessage<orrery::Error>(testing::HasSubstr(text)))
