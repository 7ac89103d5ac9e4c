#include "front/cli/completion.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <ranges>

namespace lakepact::cli {
namespace {

constexpr std::array<std::string_view, 5> kFilePlaceholders = {"FILE", "PATH", "OUT", "DATA",
                                                               "TABLE"};

std::vector<std::string_view> Parts(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  return parts;
}

bool IsPositional(const Option& option) { return !option.names.starts_with('-'); }
bool TakesValue(const Option& option) { return !std::holds_alternative<bool*>(option.target); }
bool IsList(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

const Option* FindFlag(const Command& command, std::string_view name) {
  const auto found = std::ranges::find_if(command.options, [&](const Option& option) {
    return std::ranges::contains(Parts(option.names, ','), name);
  });
  return found == command.options.end() ? nullptr : &*found;
}

const Option* FindPositional(const Command& command, size_t index) {
  for (const Option& option : command.options) {
    if (IsPositional(option) && (IsList(option) || index-- == 0)) return &option;
  }
  return nullptr;
}

// The candidates that start with what was typed.
class Words {
 public:
  explicit Words(std::string_view typed) : typed_(typed) {}
  void Offer(std::string_view word, std::string_view help = {}) {
    if (word.starts_with(typed_)) answer_ += fmt::format("{}\t{}\n", word, help);
  }
  const std::string& answer() const { return answer_; }

 private:
  std::string_view typed_;
  std::string answer_ = "words\n";
};

// `lead` is the `--flag=` that the value is joined to, if any.
std::string CompleteValue(const Option* option, std::string_view typed, std::string_view lead) {
  Words words(typed);
  if (option == nullptr) return words.answer();
  if (option->placeholder == "DIR") return "folders\n";
  if (std::ranges::contains(kFilePlaceholders, option->placeholder)) return "files\n";
  const bool is_spelled_out = option->choices.empty() && option->placeholder.contains('|');
  for (const auto choice : is_spelled_out ? Parts(option->placeholder, '|') : option->choices) {
    words.Offer(fmt::format("{}{}", lead, choice));
  }
  return words.answer();
}

std::string CompleteFlag(const Command& command, std::string_view typed) {
  if (const size_t equals = typed.find('='); equals != std::string_view::npos) {
    return CompleteValue(FindFlag(command, typed.substr(0, equals)), typed,
                         typed.substr(0, equals + 1));
  }
  Words words(typed);
  for (const Option& option : command.options) {
    if (IsPositional(option)) continue;
    for (const auto name : Parts(option.names, ',')) words.Offer(name, option.help);
  }
  words.Offer("--help", "Show the options and an example");
  return words.answer();
}

std::string CompleteArguments(const Command& command, std::span<const std::string> before,
                              std::string_view typed) {
  const Option* open = nullptr;  // The flag that would take the next value.
  bool needs_value = false;
  size_t positionals = 0;
  for (const std::string& word : before) {
    if (!needs_value && word.size() > 1 && word.starts_with('-')) {
      open = FindFlag(command, word);
      needs_value = open != nullptr && TakesValue(*open);
      if (!needs_value) open = nullptr;
    } else if (open == nullptr) {
      ++positionals;
    } else {
      needs_value = false;
      if (!IsList(*open)) open = nullptr;
    }
  }
  if (needs_value) return CompleteValue(open, typed, "");
  const Option* const next = open != nullptr ? open : FindPositional(command, positionals);
  if (typed.starts_with('-') || next == nullptr) return CompleteFlag(command, typed);
  return CompleteValue(next, typed, "");
}

std::string CompleteCommand(const std::vector<Command>& commands,
                            std::span<const std::string> before, std::string_view typed,
                            bool is_root) {
  Words words(typed);
  if (!before.empty()) {
    const auto command = std::ranges::find(commands, before.front(), &Command::name);
    if (command == commands.end()) return words.answer();
    return command->subcommands.empty()
               ? CompleteArguments(*command, before.subspan(1), typed)
               : CompleteCommand(command->subcommands, before.subspan(1), typed, false);
  }
  for (const Command& command : commands) words.Offer(command.name, command.summary);
  if (typed.starts_with('-')) {
    words.Offer("--help", "List the commands");
    if (is_root) words.Offer("--version", "Show the version");
  }
  return words.answer();
}

}  // namespace

std::string Complete(const std::vector<Command>& commands, std::span<const std::string> words) {
  if (words.empty()) return CompleteCommand(commands, {}, "", /*is_root=*/true);
  return CompleteCommand(commands, words.first(words.size() - 1), words.back(), /*is_root=*/true);
}

}  // namespace lakepact::cli
