#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lakepact {

/// The stable name of a kind of finding or failure. Programs branch on it, never on the message.
/// Each layer declares its own codes in namespace `codes`. The comment above each is its entry in
/// the manual, so write it for users.
struct Code {
  std::string_view name;
  friend constexpr bool operator==(Code, Code) = default;
};

namespace codes {
/// A flag, option or argument cannot be used.
inline constexpr Code kInvalidArgument{"invalid-argument"};
/// A file, table, snapshot, tag or other named thing does not exist.
inline constexpr Code kNotFound{"not-found"};
/// A file, table or tag that was to be created exists already.
inline constexpr Code kAlreadyExists{"already-exists"};
/// The file system or an object store failed to do an operation, or memory ran out.
inline constexpr Code kIo{"io"};
/// An object store does not accept the credentials, or they do not permit the operation.
inline constexpr Code kDenied{"denied"};
/// Stored bytes do not follow their format.
inline constexpr Code kCorrupt{"corrupt"};
/// The input is valid, but needs a feature that lakepact lacks.
inline constexpr Code kUnsupported{"unsupported"};
/// Other writers changed the table in a way that retrying did not settle. Nothing was committed.
inline constexpr Code kConflict{"conflict"};
/// A commit may or may not have succeeded. Nothing was cleaned up; look at the table's history
/// before trying again.
inline constexpr Code kCommitUnknown{"commit-unknown"};
/// The command was interrupted, as by Ctrl-C.
inline constexpr Code kCancelled{"cancelled"};
/// lakepact, or a library under it, has a defect. Please report it.
inline constexpr Code kInternal{"internal"};
}  // namespace codes

enum class Severity { kError, kWarning, kInfo };

/// A half-open range of byte offsets into a document's UTF-8 text.
struct Span {
  size_t begin = 0;
  size_t end = 0;
  friend constexpr bool operator==(Span, Span) = default;
};

/// Says where, what, and what to do next.
struct Diagnostic {
  Code code = codes::kInternal;
  Severity severity = Severity::kError;
  std::string message;
  /// The place in the contract's tree, such as `schema[0].properties[2].logicalType`.
  std::string path;
  /// The place in the contract's text.
  std::optional<Span> span;
  std::string hint;
  /// For kIo and kCommitUnknown: this was a refusal and no outage, so waiting would not help.
  bool is_lasting = false;
};

/// Collects findings, so that one pass reports every problem.
class Diagnostics {
 public:
  void Add(Diagnostic finding) {
    errors_ += finding.severity == Severity::kError ? 1 : 0;
    findings_.push_back(std::move(finding));
  }
  bool has_errors() const { return errors_ > 0; }
  size_t error_count() const { return errors_; }
  bool empty() const { return findings_.empty(); }
  const std::vector<Diagnostic>& all() const { return findings_; }

 private:
  std::vector<Diagnostic> findings_;
  size_t errors_ = 0;
};

/// The only exception type that lakepact throws: the operation cannot continue.
class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  Error(Code code, std::string message, std::string hint = {})
      : diagnostic_{.code = code, .message = std::move(message), .hint = std::move(hint)} {}

  const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  Code code() const { return diagnostic_.code; }
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

}  // namespace lakepact
