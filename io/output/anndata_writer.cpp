#include "io/output/anndata_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "io/source/labels.h"

namespace cosift {

namespace {

hdf5::Output encoded(hdf5::Output node, const std::string& type,
                     const std::string& version = "0.2.0") {
  node.attribute("encoding-type", type).attribute("encoding-version", version);
  return node;
}

Names made_unique(Names names) {
  std::unordered_set<std::string> taken(names.begin(), names.end());
  if (taken.size() == names.size()) return names;
  std::unordered_map<std::string, Index> seen;
  for (std::string& name : names) {
    Index& count = seen[name];
    if (count++ == 0) continue;
    while (!taken.insert(fmt::format("{}-{}", name, count - 1)).second) ++count;
    name = fmt::format("{}-{}", name, count - 1);
  }
  return names;
}

hdf5::Output data_frame(const hdf5::Output& root, const std::string& name, const Names& index) {
  hdf5::Output frame = encoded(root.group(name), "dataframe");
  frame.attribute("_index", "_index");
  encoded(frame.array("_index", made_unique(index)), "string-array");
  return frame;
}

// An ID such as 007 is text.
bool is_plain_number(const std::string& text) {
  return text.empty() || (std::abs(parse_number(text).value_or(INFINITY)) < 1e15 &&
                          (text.size() < 2 || text[0] != '0' || text[1] == '.'));
}

// A covariate's reference is its first level, so the order must last.
Labels in_declared_order(Labels labels, const Annotation& annotation) {
  if (!annotation.levels) return labels;
  std::map<std::string, Index> places;
  for (const std::string& level : concatenated(annotation.levels(), labels.classes))
    places.try_emplace(level, std::ssize(places));
  Indices order = sequence(std::ssize(labels.classes));
  std::ranges::sort(order, {}, [&](Index c) { return places.at(labels.classes[c]); });
  const std::vector<std::int32_t> new_code = places_among(order, std::ssize(order));
  for (int& code : labels.codes) code = code == Labels::none ? code : new_code[code];
  labels.classes = pick(labels.classes, order);
  return labels;
}

}  // namespace

AnnDataWriter::AnnDataWriter(const StagedFile& file, const Names& samples, const Names& features)
    : writer_(file.path, file.shown_name),
      shape_{std::ssize(samples), std::ssize(features)},
      obs_{data_frame(writer_.root(), "obs", samples)},
      var_{data_frame(writer_.root(), "var", features)} {
  encoded(writer_.root(), "anndata", "0.1.0");
  if (repeated_names(features).empty()) return;
  encoded(var_.group.array(original_names, features), "string-array");
  var_.columns.emplace_back(original_names);
}

template <class T>
void AnnDataWriter::append_as(const RowMatrix& block) {
  const std::span<const T> values = block.values<T>();
  if (!block.is_sparse()) {
    if (arrays_.empty()) arrays_ = {encoded(writer_.root().create<T>("X", shape_), "array")};
    arrays_[0].write_rows(rows_, values);
    return;
  }
  if (arrays_.empty()) {
    const hdf5::Output group = encoded(writer_.root().group("X"), "csr_matrix", "0.1.0");
    group.attribute("shape", shape_);
    arrays_ = {group.create_growing<T>("data"), group.create_growing<int>("indices"), group};
  }
  const kernels::Rows stored = block.view({});
  const Index first = offsets_.back();
  arrays_[0].write_rows(first, values);
  std::vector<std::int32_t> buffer;
  arrays_[1].write_rows(
      first, std::span(stored.indices.widened(std::ssize(values), buffer), values.size()));
  for (Index i = 1; i <= block.rows(); ++i) offsets_.push_back(first + stored.offsets[i]);
}

void AnnDataWriter::append(const RowMatrix& block) {
  block.is_double() ? append_as<double>(block) : append_as<float>(block);
  rows_ += block.rows();
}

std::string AnnDataWriter::Frame::claim(std::string name) {
  std::ranges::replace(name, '/', '_');  // HDF5 would take it for a path.
  while (name.empty() || name == "." || name == "_index" || std::ranges::count(columns, name) > 0)
    name += '_';
  return columns.emplace_back(name);
}

void AnnDataWriter::add_column(Axis axis, const Annotation& annotation) {
  const Names values = annotation.values();
  if (annotation.is_categorical || !std::ranges::all_of(values, is_plain_number)) {
    add_labels(axis, annotation.name, in_declared_order(Labels::from_values(values), annotation));
    return;
  }
  std::vector<double> numbers;
  for (const std::string& text : values) numbers.push_back(parse_number(text).value_or(NAN));
  if (std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); })) {
    encoded(frame_of(axis).group.array(frame_of(axis).claim(annotation.name),
                                       converted<Index>(numbers)),
            "array");
  } else {
    add_numbers(axis, annotation.name, numbers);
  }
}

void AnnDataWriter::add_numbers(Axis axis, const std::string& name,
                                const std::vector<double>& numbers) {
  encoded(frame_of(axis).group.array(frame_of(axis).claim(name), numbers), "array");
}

void AnnDataWriter::add_labels(Axis axis, const std::string& name, const Labels& labels) {
  const hdf5::Output column =
      encoded(frame_of(axis).group.group(frame_of(axis).claim(name)), "categorical");
  column.flag("ordered", false);
  encoded(column.array("categories", labels.classes), "string-array");
  encoded(column.array("codes", labels.codes), "array");
}

void AnnDataWriter::finish() const {
  // SciPy cannot take columns of a matrix whose offsets are wider than its indices.
  if (arrays_.size() > 1) {
    offsets_.back() <= INT32_MAX ? arrays_[2].array("indptr", converted<int>(offsets_))
                                 : arrays_[2].array("indptr", offsets_);
  }
  for (const Frame* frame : {&obs_, &var_}) frame->group.attribute("column-order", frame->columns);
  writer_.finish();
}

}  // namespace cosift
