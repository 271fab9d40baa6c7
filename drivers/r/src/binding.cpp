// drivers/package/package.h for R. R/engine.R makes the lists that are read here.
#define CPP11_PARTIAL
#include <algorithm>
#include <array>
#include <cmath>
#include <cpp11/function.hpp>
#include <cpp11/list.hpp>
#include <cpp11/strings.hpp>
#include <utility>

// After cpp11's own headers, which it does not include.
#include <cpp11/declarations.hpp>

#include "drivers/package/package.h"

namespace cosift::package {
namespace {

using cpp11::as_cpp;
using cpp11::list;
using cpp11::safe;
using cpp11::sexp;

// The bytes as they are: R has made text UTF-8, and left paths alone.
Texts texts_of(SEXP strings) {
  Texts texts;
  for (R_xlen_t i = 0; i < Rf_xlength(strings); ++i)
    texts.emplace_back(CHAR(safe[STRING_ELT](strings, i)));
  return texts;
}

std::string text_of(SEXP string) {
  return texts_of(string).at(0);
}

std::string bytes_of(SEXP raw) {
  const Rbyte* first = safe[RAW_RO](raw);
  return {first, first + Rf_xlength(raw)};
}

template <class Convert>
auto map_of(const list& items, Convert convert) {
  std::map<std::string, decltype(convert(R_NilValue))> map;
  const Texts names = texts_of(items.names());
  for (R_xlen_t i = 0; i < items.size(); ++i) map[names.at(i)] = convert(items[i]);
  return map;
}

std::vector<Annotation> annotations_of(const list& columns) {
  std::vector<Annotation> annotations;
  for (const list column : columns) {
    const double* first = safe[REAL_RO](column["numbers"]);
    const std::string kind = text_of(column["kind"]);
    annotations.push_back({text_of(column["name"]),
                           kind == "real"       ? Annotation::Kind::real
                           : kind == "category" ? Annotation::Kind::category
                                                : Annotation::Kind::text,
                           {first, first + Rf_xlength(column["numbers"])},
                           texts_of(column["levels"])});
  }
  return annotations;
}

Matrix matrix_of(const list& given) {
  const std::string layout = text_of(given["layout"]);
  Matrix matrix{safe[REAL_RO](given["values"]), true,
                layout == "by_rows" ? Matrix::Layout::by_rows : Matrix::Layout::by_columns,
                as_cpp<int>(given["rows"]), as_cpp<int>(given["columns"])};
  if (layout != "csr") return matrix;
  matrix.layout = Matrix::Layout::csr;
  matrix.places = safe[INTEGER_RO](given["places"]);
  matrix.stored = std::min(Rf_xlength(given["values"]), Rf_xlength(given["places"]));
  const int* offsets = safe[INTEGER_RO](given["offsets"]);
  matrix.offsets.assign(offsets, offsets + Rf_xlength(given["offsets"]));
  return matrix;
}

Request request_of(const list& given) {
  Request request{text_of(given["command"]), map_of(given["options"], texts_of),
                  map_of(given["words"], text_of)};
  request.earlier = map_of(given["earlier"], bytes_of);
  request.lists = map_of(given["lists"], texts_of);
  request.class_type = text_of(given["time_unit"]);
  request.wants_predictions_only = as_cpp<bool>(given["wants_predictions_only"]);
  request.progress =
      as_cpp<bool>(given["shows_bar"]) ? Request::Progress::bar : Request::Progress::lines;
  if (Rf_isNull(given["data"])) return request;
  const list data(given["data"]);
  request.data = {text_of(data["kind"]),
                  matrix_of(data["matrix"]),
                  texts_of(data["samples"]),
                  texts_of(data["genes"]),
                  annotations_of(data["sample_columns"]),
                  annotations_of(data["gene_columns"]),
                  texts_of(data["text_columns"])};
  return request;
}

sexp to_r(const Texts& texts) {
  const sexp strings = safe[Rf_allocVector](STRSXP, texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i)
    SET_STRING_ELT(strings, i, safe[Rf_mkCharCE](texts[i].c_str(), CE_UTF8));
  return strings;
}

sexp to_r(const std::string& text) {
  return to_r(Texts{text});
}

sexp to_r(const Numbers& numbers) {
  const sexp values = safe[Rf_allocVector](REALSXP, numbers.size());
  std::transform(numbers.begin(), numbers.end(), REAL(values),
                 [](double number) { return std::isnan(number) ? NA_REAL : number; });
  return values;
}

// As R counts, from 1. −1 is missing.
sexp positions_to_r(const std::vector<int>& positions) {
  const sexp values = safe[Rf_allocVector](INTSXP, positions.size());
  std::transform(positions.begin(), positions.end(), INTEGER(values),
                 [](int position) { return position < 0 ? NA_INTEGER : position + 1; });
  return values;
}

sexp bytes_to_r(const std::string& bytes) {
  const sexp raw = safe[Rf_allocVector](RAWSXP, bytes.size());
  std::copy(bytes.begin(), bytes.end(), RAW(raw));
  return raw;
}

using Items = std::vector<std::pair<std::string, sexp>>;

sexp named_list(const Items& items) {
  const sexp values = safe[Rf_allocVector](VECSXP, items.size());
  Texts names;
  for (const auto& [name, value] : items) {
    SET_VECTOR_ELT(values, names.size(), value);
    names.push_back(name);
  }
  safe[Rf_setAttrib](values, R_NamesSymbol, to_r(names));
  return values;
}

template <class Value, class Convert>
sexp named_list(const std::map<std::string, Value>& map, Convert convert) {
  Items items;
  for (const auto& [name, value] : map) items.emplace_back(name, convert(value));
  return named_list(items);
}

sexp frame_to_r(const Frame& frame) {
  Items columns;
  for (const Column& column : frame) {
    sexp values = column.kind == Column::Kind::text ? to_r(column.texts) : to_r(column.numbers);
    if (column.kind == Column::Kind::whole) values = safe[Rf_coerceVector](values, INTSXP);
    columns.emplace_back(column.name, values);
  }
  return named_list(columns);
}

sexp to_r(const Reply& reply) {
  return named_list({{"files", named_list(reply.files, bytes_to_r)},
                     {"tables", named_list(reply.tables, frame_to_r)},
                     {"printed", to_r(reply.printed)},
                     {"warnings", to_r(reply.warnings)},
                     {"predictions", to_r(reply.predictions)},
                     {"survival", to_r(reply.survival)},
                     {"calls", positions_to_r(reply.calls)}});
}

sexp to_r(const Model& model) {
  const auto text_to_r = [](const std::string& text) { return to_r(text); };
  return named_list({{"outcome", to_r(model.outcome)},
                     {"method", to_r(model.method)},
                     {"reading", named_list(model.reading, text_to_r)},
                     {"time_unit", to_r(model.classes.empty() ? model.class_type : "")},
                     {"classes", to_r(model.classes)},
                     {"columns", to_r(Numbers{static_cast<double>(model.columns)})},
                     {"has_own_names", cpp11::as_sexp(model.has_own_names)},
                     {"genes", to_r(model.genes)},
                     {"covariate_columns", to_r(model.covariate_columns)},
                     {"covariate_terms", to_r(model.covariate_terms)},
                     {"sample_columns", named_list(model.sample_columns, text_to_r)},
                     {"targets", positions_to_r(model.targets)},
                     {"intercepts", to_r(model.intercepts)},
                     {"weights", to_r(model.weights)},
                     {"covariate_weights", to_r(model.covariate_weights)},
                     {"terms", frame_to_r(model.terms)}});
}

// Gives R list(value =) or list(failure =). cpp11 turns R's jumps into exceptions, so that every
// destructor has run when R goes on.
template <class Work>
SEXP answer(Work work) {
  BEGIN_CPP11
  try {
    return named_list({{"value", work()}});
  } catch (const Failure& failure) {
    return named_list({{"failure", to_r(failure.what())}});
  }
  END_CPP11
}

// An interrupt leaves the loop, and the Call's destructor stops the engine.
SEXP run_request(SEXP request, SEXP show_progress) {
  return answer([&] {
    const cpp11::function show(show_progress);
    Call call(request_of(request));
    for (bool has_ended = false; !has_ended;) {
      has_ended = call.wait_for(0.05);
      if (const std::string news = call.news(); !news.empty()) show(to_r(news));
      cpp11::check_user_interrupt();
    }
    return to_r(call.reply());
  });
}

SEXP model_in(SEXP bytes, SEXP name, SEXP columns) {
  return answer(
      [&] { return to_r(describe_model(bytes_of(bytes), text_of(name), texts_of(columns))); });
}

SEXP report_of(SEXP files) {
  return answer([&] { return bytes_to_r(report(map_of(files, bytes_of))); });
}

SEXP save_folder(SEXP files, SEXP folder, SEXP force) {
  return answer([&] {
    save(map_of(files, bytes_of), text_of(folder), as_cpp<bool>(force));
    return sexp();
  });
}

template <class... Arguments>
R_CallMethodDef routine(const char* name, SEXP (*function)(Arguments...)) {
  return {name, reinterpret_cast<DL_FUNC>(function), sizeof...(Arguments)};
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): R looks for this name.
extern "C" void R_init_cosift(DllInfo* library) {
  const std::array routines{routine("run_request", run_request), routine("model_in", model_in),
                            routine("report_of", report_of), routine("save_folder", save_folder),
                            R_CallMethodDef{}};
  R_registerRoutines(library, nullptr, routines.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  initialise();
}

}  // namespace cosift::package
