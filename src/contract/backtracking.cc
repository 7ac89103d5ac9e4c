#include "contract/backtracking.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "contract/codes.h"

namespace lakepact::contract {
namespace {

// A search may take this many steps, and more for each byte of a long value.
constexpr size_t kSteps = 1'000'000;
constexpr size_t kStepsPerByte = 100;
constexpr uint32_t kHeapKibibytes = 64 << 10;

template <auto Free>
struct Freeing {
  void operator()(auto* object) const { Free(object); }
};

using CompiledCode = std::unique_ptr<pcre2_code, Freeing<pcre2_code_free>>;

class BacktrackingPattern final : public Pattern {
 public:
  explicit BacktrackingPattern(CompiledCode code) : code_(std::move(code)) {}

  std::optional<bool> Search(std::string_view text) const override {
    thread_local const std::unique_ptr<pcre2_match_data, Freeing<pcre2_match_data_free>> scratch(
        pcre2_match_data_create(1, nullptr));
    thread_local const std::unique_ptr<pcre2_match_context, Freeing<pcre2_match_context_free>>
        limits(pcre2_match_context_create(nullptr));
    const size_t steps = std::min<size_t>(kSteps + kStepsPerByte * text.size(), UINT32_MAX);
    pcre2_set_match_limit(limits.get(), static_cast<uint32_t>(steps));
    pcre2_set_heap_limit(limits.get(), kHeapKibibytes);
    const int result = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                   text.size(), 0, 0, scratch.get(), limits.get());
    if (result < PCRE2_ERROR_NOMATCH) return std::nullopt;
    return result != PCRE2_ERROR_NOMATCH;
  }

 private:
  CompiledCode code_;
};

[[noreturn]] void ThrowCompileError(int error, std::string_view written) {
  if (error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH ||
      error == PCRE2_ERROR_MAX_VAR_LOOKBEHIND_EXCEEDED) {
    throw Error(codes::kUnsupported,
                "the pattern has a lookbehind that may be longer than 255 characters",
                "limit what repeats in it, such as with {1,50} in place of +");
  }
  std::array<char, 256> reason{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
  throw Error(codes::kInvalidPattern,
              fmt::format("\"{:.60}\" is not a usable pattern: {}", written, reason.data()),
              "put a backslash before each of ( ) [ ] * + ? that stands for itself");
}

CompiledCode CompileCode(const std::string& pattern, std::string_view written) {
  // As in ECMA-262, `$` is the very end, and a reference to a group that did not match is empty.
  constexpr uint32_t kOptions = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF |
                                PCRE2_NEVER_BACKSLASH_C | PCRE2_ANCHORED;
  const std::unique_ptr<pcre2_compile_context, Freeing<pcre2_compile_context_free>> context(
      pcre2_compile_context_create(nullptr));
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  int error = 0;
  PCRE2_SIZE offset = 0;
  CompiledCode code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                  kOptions, &error, &offset, context.get()));
  if (!code) ThrowCompileError(error, written);
  return code;
}

}  // namespace

std::unique_ptr<Pattern> CompileBacktracking(const std::string& pattern, std::string_view written) {
  // Alone first, since the group around it would hide unbalanced parentheses.
  CompiledCode code = CompileCode(pattern, written);
  // PCRE2 counts its steps afresh from each place where a match may start. So the pattern itself
  // moves along the text, and one limit covers the whole search.
  if (!pattern.starts_with('^') || pattern.contains('|')) {
    code = CompileCode(fmt::format("(?s:.*?)(?:{})", pattern), written);
  }
  return std::make_unique<BacktrackingPattern>(std::move(code));
}

}  // namespace lakepact::contract
