#include "run/notify/webhook.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::notify {
namespace {

// Teams refuses a message of more than 28 kB, and the body holds each line twice.
std::vector<std::string> ShownLines(const Alert& alert) {
  constexpr size_t kMostLines = 20;
  constexpr size_t kLongestLine = 400;
  std::vector<std::string> lines;
  for (const std::string& given : alert.lines) {
    if (lines.size() == kMostLines) {
      lines.push_back(fmt::format("and {} more", alert.lines.size() - kMostLines));
      break;
    }
    std::string& line = lines.emplace_back(Printable(given));
    if (line.size() > kLongestLine) line.replace(kLongestLine, std::string::npos, "...");
  }
  lines.at(0).insert(0, "lakepact: ");
  return lines;
}

// Even without its markup, Slack reads `<...>` as a link or a mention.
std::string ForSlack(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&') {
      escaped += "&amp;";
    } else if (c == '<' || c == '>') {
      escaped += c == '<' ? "&lt;" : "&gt;";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

// A TextBlock would be read as Markdown, and a TextRun is not.
Json CardOf(const std::vector<std::string>& lines) {
  Json blocks = Json::array();
  for (const std::string& line : lines) {
    Json run = {{"type", "TextRun"}, {"text", line}};
    if (blocks.empty()) run["weight"] = "Bolder";
    blocks.push_back({{"type", "RichTextBlock"}, {"inlines", Json::array({std::move(run)})}});
  }
  return {{"type", "AdaptiveCard"}, {"version", "1.2"}, {"body", std::move(blocks)}};
}

}  // namespace

std::string WebhookBody(const Alert& alert) {
  const std::vector<std::string> lines = ShownLines(alert);
  const Json attachment = {{"contentType", "application/vnd.microsoft.card.adaptive"},
                           {"content", CardOf(lines)}};
  const Json body = {{"text", ForSlack(fmt::format("{}", fmt::join(lines, "\n")))},
                     {"mrkdwn", false},
                     {"parse", "none"},
                     {"unfurl_links", false},
                     {"type", "message"},
                     {"attachments", Json::array({attachment})}};
  return JsonText(body);
}

}  // namespace lakepact::notify
