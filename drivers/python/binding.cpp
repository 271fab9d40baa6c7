// drivers/package/package.h as the module cosift._engine. _engine.pyi has its types.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "drivers/package/package.h"

namespace cosift::package {
namespace {

namespace py = pybind11;

// Arrays pass as buffers. pybind11's own arrays misread those of a NumPy that is newer than it.
template <class T>
std::vector<T> vector_of(const py::buffer& values) {
  const py::buffer converted = py::module_::import("numpy").attr("ascontiguousarray")(
      values, py::format_descriptor<T>::format());
  const py::buffer_info view = converted.request();
  return {static_cast<const T*>(view.ptr), static_cast<const T*>(view.ptr) + view.size};
}

template <class T>
py::object array_of(const std::vector<T>& values) {
  const py::bytearray bytes(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(T));
  return py::module_::import("numpy").attr("frombuffer")(bytes, py::format_descriptor<T>::format());
}

// A file's text need not be UTF-8.
py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<py::ssize_t>(bytes.size()), "replace"));
}

py::list list_of(const Texts& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(text_of(text));
  return list;
}

py::list columns_of(const Frame& frame) {
  py::list columns;
  for (const Column& column : frame) {
    const py::object values = column.kind == Column::Kind::text ? py::object(list_of(column.texts))
                                                                : array_of(column.numbers);
    columns.append(
        py::make_tuple(text_of(column.name), values, column.kind == Column::Kind::whole));
  }
  return columns;
}

py::dict dict_of(const Reply& reply) {
  using py::literals::operator""_a;
  py::dict files;
  for (const auto& [name, bytes] : reply.files) files[name.c_str()] = py::bytes(bytes);
  py::dict tables;
  for (const auto& [name, frame] : reply.tables) tables[name.c_str()] = columns_of(frame);
  return py::dict("files"_a = files, "tables"_a = tables, "printed"_a = text_of(reply.printed),
                  "warnings"_a = list_of(reply.warnings), "calls"_a = array_of(reply.calls),
                  "predictions"_a = array_of(reply.predictions),
                  "survival"_a = array_of(reply.survival));
}

py::dict dict_of(const Model& model) {
  using py::literals::operator""_a;
  return py::dict(
      "outcome"_a = model.outcome, "method"_a = model.method, "params"_a = model.params,
      "reading"_a = model.reading, "class_type"_a = model.class_type, "columns"_a = model.columns,
      "has_own_names"_a = model.has_own_names, "classes"_a = list_of(model.classes),
      "genes"_a = list_of(model.genes), "targets"_a = model.targets,
      "covariate_columns"_a = list_of(model.covariate_columns),
      "covariate_terms"_a = list_of(model.covariate_terms),
      "intercepts"_a = array_of(model.intercepts), "weights"_a = array_of(model.weights),
      "low"_a = array_of(model.low), "high"_a = array_of(model.high),
      "covariate_weights"_a = array_of(model.covariate_weights),
      "sample_columns"_a = model.sample_columns, "terms"_a = columns_of(model.terms));
}

Matrix dense_matrix(const py::buffer& array) {
  const py::buffer_info values = array.request();
  const bool is_by_rows = PyBuffer_IsContiguous(values.view(), 'C') != 0;
  return {values.ptr, values.itemsize == 8,
          is_by_rows ? Matrix::Layout::by_rows : Matrix::Layout::by_columns, values.shape.at(0),
          values.shape.at(1)};
}

Matrix sparse_matrix(const py::buffer& data, const py::buffer& indices, const py::buffer& offsets,
                     std::int64_t columns) {
  const py::buffer_info values = data.request();
  const py::buffer_info places = indices.request();
  return {values.ptr,
          values.itemsize == 8,
          Matrix::Layout::csr,
          offsets.request().size - 1,
          columns,
          static_cast<const std::int32_t*>(places.ptr),
          std::min(values.size, places.size),
          vector_of<std::int64_t>(offsets)};
}

// Also for short work: h5py can hold HDF5's lock while it waits for the GIL.
template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    py::object type = py::reinterpret_borrow<py::object>(
        failure.kind == Failure::Kind::stopped ? PyExc_KeyboardInterrupt : PyExc_RuntimeError);
    if (failure.kind == Failure::Kind::input)
      type = py::module_::import("cosift._errors").attr("InputError");
    PyErr_SetObject(type.ptr(), text_of(failure.what()).ptr());
  }
}

void define_inputs(py::module_& module) {
  py::enum_<Annotation::Kind>(module, "Kind")
      .value("text", Annotation::Kind::text)
      .value("category", Annotation::Kind::category)
      .value("real", Annotation::Kind::real)
      .value("single", Annotation::Kind::single);
  py::class_<Annotation>(module, "Annotation")
      .def(py::init(
          [](std::string name, Annotation::Kind kind, const py::buffer& numbers, Texts levels) {
            return Annotation{std::move(name), kind, vector_of<double>(numbers), std::move(levels)};
          }));
  py::class_<Matrix>(module, "Matrix")
      .def(py::init(&dense_matrix), py::keep_alive<1, 2>())
      .def(py::init(&sparse_matrix), py::keep_alive<1, 2>(), py::keep_alive<1, 3>());
  using Annotations = std::vector<Annotation>;
  py::class_<Data>(module, "Data")
      .def(py::init<std::string, Matrix, Texts, Texts, Annotations, Annotations, Texts>(),
           py::keep_alive<1, 3>());
}

// A Request empties its Data, and a Call its Request: the annotations of many cells are large.
void define_call(py::module_& module) {
  using Lists = std::map<std::string, Texts>;
  using WithoutGil = py::call_guard<py::gil_scoped_release>;
  py::enum_<Request::Progress>(module, "Progress")
      .value("none", Request::Progress::none)
      .value("lines", Request::Progress::lines)
      .value("bar", Request::Progress::bar);
  py::class_<Request>(module, "Request")
      .def(py::init([](std::string command, Lists options, Words words, Data* data, Files earlier,
                       Lists lists, bool wants_predictions_only, Request::Progress progress,
                       std::optional<int> communicator, std::string class_type) {
             return Request{std::move(command),
                            std::move(options),
                            std::move(words),
                            data == nullptr ? std::nullopt : std::optional(std::move(*data)),
                            std::move(earlier),
                            std::move(lists),
                            wants_predictions_only,
                            progress,
                            communicator,
                            std::move(class_type)};
           }),
           py::keep_alive<1, 5>());
  py::class_<Call>(module, "Call")
      .def(
          py::init([](Request& request, bool at_once) {
            return without_gil([&] { return std::make_unique<Call>(std::move(request), at_once); });
          }),
          py::keep_alive<1, 2>())
      .def("wait_for", &Call::wait_for, WithoutGil())
      .def("stop", &Call::stop)
      .def("news", &Call::news)
      .def("reply", [](Call& call) { return dict_of(call.reply()); });
}

}  // namespace

PYBIND11_MODULE(_engine, module) {
  initialise();
  py::register_local_exception_translator(translate);
  define_inputs(module);
  define_call(module);
  module.def("describe_model",
             [](const std::string& bytes, const std::string& name, const Texts& columns) {
               return dict_of(without_gil([&] { return describe_model(bytes, name, columns); }));
             });
  module.def("report", [](const Files& files) {
    return py::bytes(without_gil([&] { return report(files); }));
  });
  module.def("save", save, py::call_guard<py::gil_scoped_release>());
  module.def("version", version);
  module.def("default_method", default_method);
}

}  // namespace cosift::package
