#pragma once

// What every source of `lakepact._native` starts from.

#include <nanobind/nanobind.h>
#include <string>

namespace nanobind::detail {

/// Takes the place of nanobind/stl/string.h. A file name need not be UTF-8, so stray bytes cross
/// in both directions as `os.fsdecode` spells them.
template <>
struct type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const object encoded =
        steal(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(PyBytes_AsString(encoded.ptr()), PyBytes_Size(encoded.ptr()));
    return true;
  }

  static handle from_cpp(const std::string& text, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  }
};

}  // namespace nanobind::detail

namespace lakepact::python {

namespace nb = nanobind;

// A source for each topic. module.cc calls them in this order.
void BindContracts(nb::module_& module);
void BindRuns(nb::module_& module);
void BindFollow(nb::module_& module);
void BindRows(nb::module_& module);
void BindTables(nb::module_& module);
void BindTableChanges(nb::module_& module);
void BindIcebergSchema(nb::module_& module);
void BindIcebergCodec(nb::module_& module);
void BindIcebergScan(nb::module_& module);

}  // namespace lakepact::python
