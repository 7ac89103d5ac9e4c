#include "support/cloud/retry.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "lakepact/diagnostic.h"
#include "support/base/back_off.h"
#include "support/base/text.h"
#include "support/io/credentials.h"

namespace lakepact::cloud {
namespace {

// None of these leaves a Retrier.
constexpr Code kTransientFault{"transient-fault"};
constexpr Code kLastingFault{"lasting-fault"};
constexpr Code kDenial{"denial"};

std::string OneCleanLine(std::string_view cause) {
  const std::string clean = io::WithoutCredentials(std::string(cause));
  const std::string_view line = std::string_view(clean).substr(0, clean.find('\n'));
  return Printable(Trim(line.substr(0, 400)));
}

constexpr BackOff kRequestBackOff = {std::chrono::milliseconds(100), std::chrono::seconds(10)};

}  // namespace

bool IsTransient(int status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 507);
}

void ThrowFault(bool transient, std::string_view cause, std::string hint) {
  throw Error(transient ? kTransientFault : kLastingFault, OneCleanLine(cause), std::move(hint));
}

void ThrowDenied(std::string_view cause, std::string hint) {
  throw Error(kDenial, OneCleanLine(cause), std::move(hint));
}

Retrier::Retrier(const char* sdk_variable, int attempts) {
  if (attempts > 0) attempts_ = attempts;
  for (const char* const name : {sdk_variable, "LAKEPACT_MAX_ATTEMPTS"}) {
    const char* const text = name == nullptr ? nullptr : std::getenv(name);
    if (text == nullptr || *text == '\0') continue;
    const int64_t count = ParseInt64(text).value_or(0);
    if (count < 1 || count > 1000) {
      throw Error(codes::kInvalidArgument, fmt::format("{} must be from 1 to 1000", name));
    }
    attempts_ = static_cast<int>(count);
  }
}

void Retrier::Run(std::string_view action, std::string_view path,
                  const std::function<void()>& attempt) const {
  const int limit = *is_down_ ? std::min(attempts_, 2) : attempts_;
  for (int count = 1;; ++count) {
    try {
      attempt();
      *is_down_ = false;
      return;
    } catch (const Error& error) {
      const bool transient = error.code() == kTransientFault;
      const bool denied = error.code() == kDenial;
      if (!transient && !denied && error.code() != kLastingFault) throw;
      std::string message = fmt::format("cannot {} {}: {}", action, path, error.what());
      if (!transient) {
        throw Error(Diagnostic{.code = denied ? codes::kDenied : codes::kIo,
                               .message = std::move(message),
                               .hint = error.diagnostic().hint,
                               .is_lasting = true});
      }
      if (count >= limit) {
        *is_down_ = true;
        throw Error(codes::kIo, fmt::format("{} (attempt {} of {})", message, count, limit),
                    "check the endpoint and run again, or raise LAKEPACT_MAX_ATTEMPTS");
      }
    }
    kRequestBackOff.Pause(count - 1);
  }
}

}  // namespace lakepact::cloud
