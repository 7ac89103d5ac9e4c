#include "errors.h"

#include <exception>
#include <nlohmann/json.hpp>

#include "support/base/json.h"

namespace lakepact::python {
namespace {

void SetError(const Error& error, Diagnostics findings, const Document* document) {
  findings.Add(error.diagnostic());
  const nb::object exception =
      nb::module_::import_("lakepact._errors").attr("failure")(DumpFindings(findings, document));
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

}  // namespace

void TranslateErrors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      SetError(error, {}, nullptr);
    }
  });
}

std::string DumpFindings(const Diagnostics& findings, const Document* document) {
  Json list = Json::array();
  for (const Diagnostic& finding : findings.all()) list.push_back(RenderJson(finding, document));
  return JsonText(list);
}

void Raise(const Error& error, const Diagnostics& findings, const Document* document) {
  SetError(error, findings, document);
  throw nb::python_error();
}

}  // namespace lakepact::python
