#include "support/columnar/status.h"

#include <memory>
#include <string>

namespace lakepact::columnar {
namespace {

class ErrorDetail final : public arrow::StatusDetail {
 public:
  explicit ErrorDetail(Error error) : error_(std::move(error)) {}
  const char* type_id() const override { return "lakepact::Error"; }
  std::string ToString() const override { return std::string(error_.code().name); }
  const Error& error() const { return error_; }

 private:
  Error error_;
};

}  // namespace

arrow::Status ToStatus(const Error& error) {
  return {arrow::StatusCode::IOError, error.what(), std::make_shared<ErrorDetail>(error)};
}

void Throw(const arrow::Status& status, Code code, std::string_view context) {
  if (const auto* detail = dynamic_cast<const ErrorDetail*>(status.detail().get())) {
    throw Error(detail->error().diagnostic());
  }
  throw Error(code, std::string(context) + (context.empty() ? "" : ": ") + status.message());
}

}  // namespace lakepact::columnar
