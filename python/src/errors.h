#pragma once

#include <string>

#include "lakepact/diagnostic.h"
#include "module.h"
#include "support/base/document.h"

namespace lakepact::python {

/// From now on, an Error that leaves a bound function is raised as `lakepact.Error`.
void TranslateErrors();

/// A JSON array, as `lakepact._errors.parse_diagnostics` reads it. `document` may be null.
std::string DumpFindings(const Diagnostics& findings, const Document* document);

/// Raises `error` with its position in `document`, which may be null, and the findings that came
/// before it. Needs the GIL.
[[noreturn]] void Raise(const Error& error, const Diagnostics& findings, const Document* document);

}  // namespace lakepact::python
