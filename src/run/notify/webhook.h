#pragma once

#include <string>
#include <vector>

namespace lakepact::notify {

/// Its value is a secret.
inline constexpr const char* kWebhookVariable = "LAKEPACT_WEBHOOK_URL";

/// One message for people.
struct Alert {
  /// Plain text. The first line is the headline.
  std::vector<std::string> lines;
};

/// JSON with a `text` for Slack and an Adaptive Card for Teams. Neither takes any of it as markup.
std::string WebhookBody(const Alert& alert);

}  // namespace lakepact::notify
