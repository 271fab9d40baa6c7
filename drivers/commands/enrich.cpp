#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "drivers/commands/options.h"
#include "drivers/commands/recorded_run.h"
#include "drivers/results/enrich.h"
#include "drivers/run/in_memory.h"
#include "engine/base/ranking.h"
#include "engine/matrix/fingerprint.h"
#include "engine/methods/catalogue.h"
#include "io/gene_sets/gene_sets.h"
#include "io/names/gene_lists.h"
#include "io/names/gene_names.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;

struct GeneList {
  std::string target;  // The class, for a fit.
  std::string name;    // all, up or down.
  Names genes;
};

struct Query {
  std::vector<GeneList> lists;
  Names measured;
  Names notes = {};
  Names warnings = {};
  std::string doubts = {};  // About names that were too alike to match.

  Names all_listed() const {
    Names all;
    for (const GeneList& list : lists) all = concatenated(std::move(all), list.genes);
    return distinct(all);
  }
};

// A whole ladder gives every class the same genes, and often most of those measured. What tells the
// classes apart is which of them weigh most.
constexpr Index longest_ladder_list = 500;
constexpr Index strongest_listed = 200;

// Of some rows of `chosen`. A fit lists the same rows in `features`; the others' come best first.
Indices strongest_of(const Indices& rows, const Tables& tables) {
  const auto features = tables.find("features");
  if (features == tables.end() || !find_name(features->second.header(), "std_weight"))
    return first_of(rows, strongest_listed);
  std::vector<double> sizes = pick(features->second.numbers("std_weight"), rows);
  for (double& size : sizes) size = std::abs(size);
  return pick(rows, best_of(sizes, strongest_listed));
}

// A joint model gives all classes the same genes. That list is tested once, under no class.
void merge_shared_lists(std::vector<GeneList>& lists) {
  const auto is_whole = [](const GeneList& list) { return list.name == "all"; };
  if (std::ranges::count_if(lists, is_whole) < 2) return;
  const Names first = sorted(lists[0].genes);
  if (std::ranges::any_of(lists, [&](const GeneList& list) {
        return is_whole(list) && sorted(list.genes) != first;
      }))
    return;
  std::erase_if(lists, is_whole);
  lists.insert(lists.begin(), {"", "all", first});
}

Query query_of_run(const Arguments& arguments, const Tables& tables) {
  const std::string& folder = arguments.text("GENES");
  if (!tables.contains("chosen") || !tables.contains("methods") || !tables.contains("measured")) {
    throw input_error(
        "'{}' is a run that chooses no genes. Give the folder of fit, cv, sweep or select.",
        folder);
  }
  const Names methods = tables.at("methods").texts("method");
  const std::string method = methods.at(
      arguments.has("method") ? require_name(methods, arguments.text("method"), "method", folder)
                              : 0);
  const Method* known = find_method(method);
  const bool keeps_all_genes = known != nullptr && known->fits_panels();
  const Table& chosen = tables.at("chosen");
  const Names of_method = chosen.texts("method");
  const Names targets = chosen.texts("class");
  const Names genes = chosen.texts("feature");
  const std::vector<double> weights = chosen.numbers("weight");
  Query query{{}, tables.at("measured").texts("feature")};
  for (const std::string& target : distinct(targets)) {
    Indices own = where(std::ssize(genes),
                        [&](Index i) { return of_method[i] == method && targets[i] == target; });
    if (keeps_all_genes && std::ssize(own) > longest_ladder_list) {
      query.notes = {
          fmt::format("The model has {}, so only the {} with the largest weights{} are tested.",
                      counted(std::ssize(own), "gene"), strongest_listed,
                      targets.front() == targets.back() ? "" : " in each class")};
      own = strongest_of(own, tables);
    }
    for (const auto& [name, sign] : {std::pair("all", 0), {"up", 1}, {"down", -1}}) {
      Indices rows = own;
      std::erase_if(rows, [&, direction = sign](Index i) {
        return direction != 0 && !(direction * weights[i] > 0);
      });
      if (!rows.empty()) query.lists.push_back({target, name, pick(genes, rows)});
    }
  }
  if (query.lists.empty())
    throw input_error("{} chose no gene in '{}', so there is nothing to test.", method, folder);
  merge_shared_lists(query.lists);
  return query;
}

// The `known` names help to read lists.
Query read_query(const Context& context, const Names& known) {
  const Arguments& arguments = context.arguments;
  const fs::path genes = arguments.text("GENES");
  const Tables* held = run_in_memory(context.memory);
  const bool is_run = held != nullptr || (list_in_memory(context.memory, "GENES") == nullptr &&
                                          fs::is_directory(genes));
  Query query;
  if (is_run)
    query = query_of_run(arguments, held != nullptr ? *held : read_run_file(genes / "run.h5"));
  const auto names_in = [&](const std::string& option, const Names& among, ListUse use) {
    if (const Names* names = list_in_memory(context.memory, option)) return *names;
    const ListedGenes list = read_gene_list(arguments.text(option), among, use);
    query.notes = concatenated(query.notes, list.notes);
    query.warnings = concatenated(query.warnings, list.warnings);
    return list.names;
  };
  if (arguments.has("background"))
    query.measured = names_in("background", known, ListUse::background);
  if (!is_run)
    query.lists.push_back(
        {"", "all", names_in("GENES", concatenated(query.measured, known), ListUse::chosen)});
  return query;
}

// Gives the genes the names that the sets have for them. A list is matched to its background, and
// that to the sets, so that no name is taken for two measured genes.
void respell(Query& query, const GeneSets& sets) {
  const auto rename = [](Names& names, const GeneMatch& match) {
    for (std::string& name : names) {
      if (match.has(name)) name = match.of(name);
    }
  };
  const Names listed = query.all_listed();
  const GeneMatch to_background(listed, query.measured);
  to_background.report(listed, "the list to the background", query.notes, query.warnings);
  for (GeneList& list : query.lists) rename(list.genes, to_background);
  const Names all = concatenated(query.all_listed(), query.measured);
  const GeneMatch to_sets(all, sets.genes, GeneMatch::Expect::some);
  to_sets.report(all,
                 query.measured.empty() ? "the list to the sets" : "the background to the sets",
                 query.notes, query.warnings);
  query.doubts = to_sets.doubts(query.all_listed());
  for (GeneList& list : query.lists) rename(list.genes, to_sets);
  rename(query.measured, to_sets);
}

GeneSets read_sets(const Arguments& arguments, const Names& known) {
  if (arguments.has("sets") == (arguments.has("ontology") || arguments.has("annotations")) ||
      arguments.has("ontology") != arguments.has("annotations")) {
    throw input_error(
        "give either ⟦sets⟧ FILE.gmt, or both ⟦ontology⟧ FILE.obo and ⟦annotations⟧ FILE.gaf.");
  }
  return arguments.has("sets")
             ? read_gmt(arguments.text("sets"), known)
             : read_annotations(arguments.text("annotations"), arguments.text("ontology"));
}

Indices numbers_of(const Names& names, const GeneSets& sets) {
  Indices numbers;
  for (const std::string& name : names) {
    if (const auto number = sets.find_gene(name)) numbers.push_back(*number);
  }
  return distinct(numbers);
}

Indices within(const Indices& genes, const Indices& background) {
  Indices common;
  std::ranges::set_intersection(genes, background, std::back_inserter(common));
  return common;
}

// Says how many names matched, and refuses if none did.
void record_matches(Record& record, const Query& query, const GeneSets& sets,
                    const Indices& background) {
  const Names all = query.all_listed();
  const Index known = std::ssize(numbers_of(all, sets));
  const Index matched = std::ssize(within(numbers_of(all, sets), background));
  if (known == 0) {
    throw input_error(
        "none of the {} ({}) is in any set; those have names such as {}.{} Use the same kind of "
        "ID, for example through ⟦feature-map⟧ in the run.",
        counted(std::ssize(all), "gene"), list_names(all, 3), list_names(first_of(sets.genes, 3)),
        query.doubts);
  }
  if (matched == 0)
    throw input_error(
        "none of the {} is in the background. Give ⟦background⟧ all measured genes, the listed "
        "ones included.",
        counted(std::ssize(all), "gene"));
  if (matched < known)
    record.console.warn(fmt::format("left out {} of the list that the background lacks.",
                                    counted(known - matched, "gene")));
  record.console.note(fmt::format("{} of {} matched a set. The background is {}.{}", matched,
                                  counted(std::ssize(all), "gene name"),
                                  counted(std::ssize(background), "gene"), query.doubts));
  record.summary.details.update(
      {{"features", all.size()}, {"matched", matched}, {"background", background.size()}});
}

void enrich(const Context& context, Record& record, const Query& query, const GeneSets& sets) {
  const Arguments& arguments = context.arguments;
  const Index least = arguments.integer("min-size", {1, 1'000'000});
  const Range sizes{least, arguments.integer("max-size", {least, 1'000'000'000}) + 1};
  const Indices background = numbers_of(query.measured.empty() ? sets.genes : query.measured, sets);
  record_matches(record, query, sets, background);
  if (query.measured.empty())
    context.console.warn(
        "the background is every gene in the sets. Give the measured genes with ⟦background⟧, or "
        "p-values may be too small.");
  std::vector<TestedList> tested;
  Names untested;
  for (const GeneList& list : query.lists) {
    const Indices genes = within(numbers_of(list.genes, sets), background);
    if (genes.empty() && list.name == "all" && !list.target.empty())
      untested.push_back(list.target);
    if (genes.empty()) continue;
    std::vector<Enrichment> tests = test_enrichment(sets.members, genes, background, sizes);
    if (tests.empty())
      throw input_error(
          "no set has {} to {} genes in the background. Change ⟦min-size⟧ or ⟦max-size⟧.",
          sizes.begin, sizes.end - 1);
    if (list.name == "all" && 2 * genes.size() > background.size() && !query.measured.empty())
      context.console.warn(
          "the list holds most of the background, so few sets can stand out. List only the genes "
          "of interest, or fit with a smaller ⟦top⟧.");
    tested.push_back({list.target, list.name, std::ssize(genes), std::move(tests)});
  }
  if (!untested.empty())
    context.console.note(
        fmt::format("Classes that were not tested, since no set holds a gene of theirs: {}.",
                    list_names(untested, 1000)));
  write_enrich(record, tested, sets, arguments.has("ontology"));
}

void execute_enrich(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::string& genes = arguments.text("GENES");
  RecordedRun recorded(context, {genes + "/run.h5"});
  Query query;
  GeneSets sets;
  std::uint64_t print = 0;
  context.comm.on_root([&] {
    // The sets and the lists each help to read the other.
    query = read_query(context, {});
    sets = read_sets(arguments, concatenated(query.all_listed(), query.measured));
    query = read_query(context, sets.genes);
    respell(query, sets);
    context.console.tell(sets.notes, sets.warnings);
    context.console.tell(query.notes, query.warnings);
    for (const Names* names :
         {&query.lists[0].genes, &query.measured, &sets.genes, &sets.terms.ids})
      print = fingerprint(*names, print);
  });
  recorded.begin_work(print);
  recorded.finish([&](Record& record) { enrich(context, record, query, sets); });
}

}  // namespace

Command enrich_command() {
  return {
      {"enrich",
       {"GENES"},
       options::join(
           {{{"sets", "FILE.gmt", "Gene sets"},
             {"ontology", "FILE.obo", "An ontology, in place of --sets"},
             {"annotations", "FILE.gaf", "Its annotations"},
             {"background", "FILE",
              "The genes that could have been chosen (default: those that the run measured)"},
             {"method", "NAME",
              "Of a run with several methods, the one whose genes are tested (default: the first)"},
             {"min-size", "N", "The fewest background genes in a tested set", "5"},
             {"max-size", "N", "The most", "500"}},
            options::result_folder(),
            options::general()})},
      "Test which gene sets or GO terms the chosen genes favour",
      "GENES is the DIR of a run, or a list with one name a line. Writes enrichment.tsv, "
      "summary.json,\nreport.html and, for an ontology, ontology.dot.",
      {"cosift enrich model --sets reactome.gmt -o pathways",
       "cosift enrich genes.txt --background measured.txt --ontology go-basic.obo --annotations "
       "goa_human.gaf.gz -o go"},
      execute_enrich};
}

}  // namespace cosift
