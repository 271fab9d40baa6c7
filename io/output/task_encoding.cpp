#include "io/output/task_encoding.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "io/output/task_version2.h"

namespace cosift {

using nlohmann::json;

// The members' names are part of the checkpoint format.

namespace {

// Long lists go as they lie in memory: little-endian IEEE 754 on every supported processor.
template <class T>
json as_binary(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return json::binary(Bytes(first, first + values.size() * sizeof(T)));
}

template <class T>
std::vector<T> from_binary(const json& binary) {
  const Bytes& bytes = binary.get_binary();
  std::vector<T> values(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), values.size() * sizeof(T),
              reinterpret_cast<std::uint8_t*>(values.data()));
  return values;
}

}  // namespace

// A model can have a term for every gene and class.
static_assert(sizeof(Term) == 40, "a Term's layout is part of the checkpoint format");

void to_json(json& binary, const std::vector<Term>& terms) {
  binary = as_binary(terms);
}

void from_json(const json& binary, std::vector<Term>& terms) {
  terms = from_binary<Term>(binary);
}

static_assert(sizeof(Limits) == 24, "the layout of Limits is part of the checkpoint format");

void to_json(json& binary, const std::vector<Limits>& limits) {
  binary = as_binary(limits);
}

void from_json(const json& binary, std::vector<Limits>& limits) {
  limits = from_binary<Limits>(binary);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calibration, slope, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinearPredictor, target, intercept, terms, covariate_weights,
                                   calibration, lambda)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BaselineHazard, times, cumulative)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calling, threshold, least_probability)
// Version 2 has no limits.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LinearModel, classes, parts, link, baseline,
                                                calling, limits, panel_total, by_stratum, risk_cuts)
// Earlier releases saved no typicality.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PredictionTable, classes, values, calls, typicality)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NumberTable, header, values)

void to_json(json& object, const Fit& fit) {
  object = {{"model", fit.model},     {"converged", fit.converged}, {"order", fit.order},
            {"figures", fit.figures}, {"tables", fit.tables},       {"not_found", fit.not_found}};
}

void from_json(const json& object, Fit& fit) {
  fit = {object.at("model"), object.at("converged"), object.at("order")};
  if (object.contains("details")) return add_details_of_version2(object.at("details"), fit);
  object.at("figures").get_to(fit.figures);
  object.at("tables").get_to(fit.tables);
  object.at("not_found").get_to(fit.not_found);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FoldResult, fit, held_out, panel_hits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NestedFold, outer, inner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScoredTrial, metrics, converged, top, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ranking, order, scores, converged, series, plane)
// Earlier releases saved no score by neighbours.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ClusterScore, accuracy, deviation, best, nmi,
                                                by_neighbours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Selection, ranking, plane_labels, sizes, curve)

namespace {

// The first kind, no value, is stored as null.
template <std::size_t Kind = std::variant_size_v<TaskValue> - 1>
TaskValue value_of_kind(std::size_t kind, const json& value) {
  if constexpr (Kind == 0) {
    return {};
  } else {
    return kind == Kind ? TaskValue(value.get<std::variant_alternative_t<Kind, TaskValue>>())
                        : value_of_kind<Kind - 1>(kind, value);
  }
}

json packed_state(const SavedState& state) {
  json object = json::object();
  for (const auto& [name, values] : state) object[name] = as_binary(values);
  return object;
}

}  // namespace

SavedState unpacked_state(const json& object) {
  SavedState state;
  for (const auto& [name, value] : object.items()) state[name] = from_binary<double>(value);
  return state;
}

json packed(const TaskResult& result) {
  json object{{"kind", result.value.index()}, {"value", nullptr}, {"failure", result.failure}};
  std::visit(
      [&]<class Value>(const Value& value) {
        if constexpr (!std::is_same_v<Value, std::monostate>) object["value"] = value;
      },
      result.value);
  return object;
}

TaskResult unpacked_result(const json& object) {
  return {value_of_kind(object.at("kind"), object.at("value")), object.at("failure")};
}

json packed(const SavedSteps& places) {
  json object = json::object();
  for (const auto& [step, state] : places) object[step] = packed_state(state);
  return object;
}

SavedSteps unpacked_places(const json& object) {
  SavedSteps places;
  for (const auto& [step, state] : object.items()) places[step] = unpacked_state(state);
  return places;
}

Bytes encode(const TaskResult& result) {
  return json::to_cbor(packed(result));
}

TaskResult decode(std::span<const std::uint8_t> bytes) {
  return unpacked_result(json::from_cbor(bytes.begin(), bytes.end()));
}

SavedSteps places_from_root(const Communicator& comm, const SavedSteps& places) {
  return unpacked_places(json::from_cbor(comm.from_root(json::to_cbor(packed(places)))));
}

}  // namespace cosift
